#include "runtime/core/status.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "runtime/core/device_printf.h"
#include "translator/abi/manifest.h"
#include "translator/abi/windows.h"

namespace ptxvk::runtime {
namespace {

struct Header {
  Fault fault;
  uint32_t messageCount;
};

struct Message {
  enum class Kind : uint32_t { Print, Assertion, MoreText };

  Kind kind;
  uint32_t addressSize;
  std::array<uint64_t, 3> pointers;
  std::array<uint32_t, 64> words;
};

constexpr uint32_t kCapacity = 8192;
static_assert(kStatusBytes == sizeof(Header) + (kCapacity + 1) * sizeof(Message));
constexpr size_t kMostAssertionsShown = 8;
constexpr uint64_t kLongestString = 4096;

std::string_view describe(Fault fault) {
  switch (fault) {
    case Fault::None: return "";
    case Fault::SurfaceOutOfRange: return "a kernel accessed a surface out of range, in .trap mode";
    case Fault::Assertion: return "an assertion failed in a kernel";
    case Fault::StackOverflow:
      return "a kernel's recursion or 'alloca' overflowed its stack; raise --stack-size";
    case Fault::BadFunctionPointer:
      return "a kernel called a pointer that is no function of its module with those parameters";
    case Fault::Deadlock:
      return "a kernel deadlocked: all its warps wait at barriers that can never fill";
    case Fault::StrayPointer:
      return "a kernel accessed global memory through a null pointer, or outside the pool";
    case Fault::MissedMeeting:
      return "the lanes of a very large kernel had to meet at .sync operations in different "
             "places, which only exact math supports there; use --math exact or PTXVK_MATH=exact";
    default: return "a kernel executed 'trap'";
  }
}

/// Reads what the pointers of messages point to, each only once.
class PoolReader {
 public:
  PoolReader(Pool& pool, const ExtraPools& extra) : pool_(pool), extra_(extra) {}

  const Bytes& bytesAt(const Message& message, uint64_t pointer) {
    const uint32_t width = message.addressSize;
    const auto [entry, isNew] = cache_.try_emplace(pointer);
    Pool* const pool = pool_.holds(pointer, width) ? &pool_ : extra_.holding(pointer, width);
    if (isNew && pool != nullptr) {
      const uint64_t offset = pointer - pool->start(width);
      entry->second = pool->read(offset, std::min(kLongestString, pool->limit() - offset));
    }
    return entry->second;
  }

  std::string stringAt(const Message& message, uint64_t pointer) {
    if (pointer == 0) return "(null)";
    const Bytes& bytes = bytesAt(message, pointer);
    return bytes.empty() ? "(not in global memory)"
                         : std::string(bytes.begin(), std::ranges::find(bytes, 0));
  }

 private:
  Pool& pool_;
  const ExtraPools& extra_;
  std::map<uint64_t, Bytes> cache_;
};

std::string describeAssertion(const Message& message, PoolReader& reader) {
  const auto stringAt = [&](size_t index) {
    return reader.stringAt(message, message.pointers[index]);
  };
  const auto& words = message.words;
  return fmt::format("\n{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.",
                     stringAt(1), words[0], stringAt(2), words[1], words[2], words[3], words[4],
                     words[5], words[6], stringAt(0));
}

/// `contents` are the words of the message, and of those that continue it.
std::string textOf(const Message& message, std::span<const uint8_t> contents, PoolReader& reader) {
  const auto argumentBytes =
      static_cast<size_t>(std::min<uint64_t>(message.pointers[2], message.words.size()) * 4);
  auto next = contents.begin() + static_cast<ptrdiff_t>(argumentBytes);
  const auto takeString = [&](uint64_t pointer) {
    const auto end = std::find(next, contents.end(), 0);
    const std::string text(std::exchange(next, end == contents.end() ? end : end + 1), end);
    return pointer == 0 ? "(null)" : text;
  };
  const uint64_t formatAt = message.pointers[0];
  const auto isIn = [&](ir::Space space) {
    return formatAt - abi::windowOf(space, message.addressSize) < abi::kWindowBytes;
  };
  std::string format = takeString(formatAt);
  if (!isIn(ir::Space::Local) && !isIn(ir::Space::Shared))
    format = reader.stringAt(message, formatAt);
  return formatLikePrintf(format, contents.first(argumentBytes), message.addressSize, takeString);
}

}  // namespace

Status::Status(const vulkan::Device& device)
    : buffer_(device, kStatusBytes, vulkan::Memory::Shared) {
  std::memset(buffer_.mapped().data(), 0, sizeof(Header));
}

bool Status::hasNews() const {
  return *reinterpret_cast<const volatile uint64_t*>(buffer_.mapped().data()) != 0;
}

Fault Status::fault() const {
  return *reinterpret_cast<const volatile Fault*>(buffer_.mapped().data());
}

std::string Status::collect(Pool& pool, const ExtraPools& extra, const Printer& print) {
  uint8_t* block = buffer_.mapped().data();
  Header header{};
  std::memcpy(&header, block, sizeof(header));
  std::memset(block, 0, sizeof(header));

  std::string error(describe(header.fault));
  PoolReader reader(pool, extra);
  std::vector<Message> messages(std::min(header.messageCount, kCapacity));
  std::vector<Bytes> contents(messages.size());
  for (size_t i = 0; i < messages.size(); ++i) {
    Message& message = messages[i];
    std::memcpy(&message, block + sizeof(Header) + i * sizeof(Message), sizeof(message));
    const uint64_t owner = message.kind == Message::Kind::MoreText ? message.pointers[0] : i;
    if (owner <= i)
      std::ranges::copy(bytesOf<uint32_t>(message.words),
                        std::back_inserter(contents[static_cast<size_t>(owner)]));
  }
  size_t assertions = 0;
  for (size_t i = 0; i < messages.size(); ++i) {
    if (messages[i].kind == Message::Kind::Print) print(textOf(messages[i], contents[i], reader));
    if (messages[i].kind == Message::Kind::Assertion && assertions++ < kMostAssertionsShown)
      error += describeAssertion(messages[i], reader);
  }
  if (header.messageCount > kCapacity) {
    fmt::print(stderr,
               "ptxvk: {} messages of kernels were dropped; at most {} are kept between waits\n",
               header.messageCount - kCapacity, kCapacity);
  }
  return error;
}

}  // namespace ptxvk::runtime
