#include "runtime/core/status.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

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
  uint32_t isAssertion;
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
      return "a kernel's recursion overflowed its stack; raise --stack-size";
    case Fault::BadFunctionPointer:
      return "a kernel called a pointer that is no function of its module with those parameters";
    case Fault::Deadlock:
      return "a kernel deadlocked: all its warps wait at barriers that can never fill";
    case Fault::StrayPointer:
      return "a kernel accessed global memory through a null pointer, or outside the pool";
    default: return "a kernel executed 'trap'";
  }
}

/// Reads what the pointers of messages point to, each only once.
class PoolReader {
 public:
  PoolReader(Pool& pool, const Pool* pinned) : pool_(pool), pinned_(pinned) {}

  const Bytes& bytesAt(const Message& message, uint64_t pointer) {
    const uint64_t offset = pointer - pool_.start(message.addressSize);
    const auto [entry, isNew] = cache_.try_emplace(offset);
    if (isNew && offset < pool_.size()) {
      entry->second = pool_.read(offset, std::min(kLongestString, pool_.size() - offset));
    } else if (isNew && pinned_ != nullptr) {
      const uint64_t first =
          std::min(pointer - pinned_->start(message.addressSize), pinned_->size());
      const uint8_t* bytes = pinned_->buffer().mapped().data();
      entry->second.assign(bytes + first,
                           bytes + std::min(first + kLongestString, pinned_->size()));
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
  const Pool* pinned_;
  std::map<uint64_t, Bytes> cache_;
};

std::string textOf(const Message& message, PoolReader& reader) {
  const auto stringAt = [&](uint64_t pointer) { return reader.stringAt(message, pointer); };
  const auto& [first, second, third] = message.pointers;
  const auto& words = message.words;
  if (message.isAssertion != 0) {
    return fmt::format("\n{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.",
                       stringAt(second), words[0], stringAt(third), words[1], words[2], words[3],
                       words[4], words[5], words[6], stringAt(first));
  }
  const bool areLocal =
      second - abi::windowOf(ir::Space::Local, message.addressSize) < abi::kWindowBytes;
  return formatLikePrintf(stringAt(first),
                          areLocal ? bytesOf<uint32_t>(words) : reader.bytesAt(message, second),
                          message.addressSize, stringAt);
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

std::string Status::collect(Pool& pool, const Pool* pinned, const Printer& print) {
  uint8_t* block = buffer_.mapped().data();
  Header header{};
  std::memcpy(&header, block, sizeof(header));
  std::memset(block, 0, sizeof(header));

  std::string error(describe(header.fault));
  PoolReader reader(pool, pinned);
  size_t assertions = 0;
  for (uint32_t i = 0; i < std::min(header.messageCount, kCapacity); ++i) {
    Message message{};
    std::memcpy(&message, block + sizeof(Header) + i * sizeof(Message), sizeof(message));
    if (message.isAssertion == 0) print(textOf(message, reader));
    if (message.isAssertion != 0 && assertions++ < kMostAssertionsShown)
      error += textOf(message, reader);
  }
  if (header.messageCount > kCapacity) {
    fmt::print(stderr,
               "ptxvk: {} messages of kernels were dropped; at most {} are kept between waits\n",
               header.messageCount - kCapacity, kCapacity);
  }
  return error;
}

}  // namespace ptxvk::runtime
