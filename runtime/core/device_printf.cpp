#include "runtime/core/device_printf.h"

#include <fmt/printf.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>

#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime {
namespace {

/// Keeps a wild width or precision from taking all memory.
constexpr int64_t kWidestField = 4096;

class Formatter {
 public:
  Formatter(std::span<const uint8_t> arguments, uint32_t addressSize,
            const std::function<std::string(uint64_t)>& stringAt)
      : arguments_(arguments), pointerBytes_(addressSize / 8), stringAt_(stringAt) {}

  /// `conversion` runs from `%` to its letter.
  std::optional<std::string> convert(std::string_view conversion) {
    const char letter = conversion.back();
    const size_t longs = static_cast<size_t>(std::ranges::count(conversion, 'l'));
    const size_t shorts = static_cast<size_t>(std::ranges::count(conversion, 'h'));
    std::string spec;
    for (const char c : conversion.substr(0, conversion.size() - 1)) {
      if (c == '*') {
        const int64_t amount =
            std::clamp(ir::signExtend(next(4).value_or(0), 32), -kWidestField, kWidestField);
        // A negative precision counts as none.
        amount < 0 && spec.ends_with('.') ? spec.pop_back() : void(spec += std::to_string(amount));
      } else if (c != 'l' && c != 'h') {
        spec += c;
      }
    }
    const auto isOneOf = [&](std::string_view letters) {
      return letters.find(letter) != std::string_view::npos;
    };
    const bool isReal = isOneOf("fFeEgGaA");
    const uint32_t size = isReal || longs > 1 ? 8 : longs == 1 || isOneOf("sp") ? pointerBytes_ : 4;
    const std::optional<uint64_t> bits = isReal || isOneOf("diuxXocsp") ? next(size) : std::nullopt;
    if (!bits) return std::nullopt;

    const uint32_t width = 8 * size >> std::min<size_t>(shorts, 2);
    if (isReal) return fmt::sprintf(spec + letter, std::bit_cast<double>(*bits));
    if (letter == 's') return fmt::sprintf(spec + letter, stringAt_(*bits));
    if (letter == 'p')
      return fmt::sprintf(spec + 's', *bits == 0 ? "(nil)" : fmt::format("{:#x}", *bits));
    if (letter == 'c') return fmt::sprintf(spec + letter, static_cast<char>(*bits));
    if (isOneOf("di")) return fmt::sprintf(spec + "ll" + letter, ir::signExtend(*bits, width));
    return fmt::sprintf(spec + "ll" + letter, *bits & ir::lowBits(width));
  }

 private:
  std::optional<uint64_t> next(uint32_t size) {
    at_ = ir::alignUp(at_, size) + size;
    if (at_ > arguments_.size()) return std::nullopt;
    uint64_t bits = 0;
    std::memcpy(&bits, &arguments_[at_ - size], size);
    return bits;
  }

  std::span<const uint8_t> arguments_;
  uint32_t pointerBytes_;
  const std::function<std::string(uint64_t)>& stringAt_;
  size_t at_ = 0;
};

}  // namespace

std::string formatLikePrintf(std::string_view format, std::span<const uint8_t> arguments,
                             uint32_t addressSize,
                             const std::function<std::string(uint64_t)>& stringAt) {
  Formatter formatter(arguments, addressSize, stringAt);
  std::string text;
  while (true) {
    const size_t start = format.find('%');
    const size_t end = start == std::string_view::npos
                           ? start
                           : format.find_first_not_of("#0- +.*123456789hl", start + 1);
    if (end == std::string_view::npos) return text += format;
    const std::string_view conversion = format.substr(start, end + 1 - start);
    text += format.substr(0, start);
    try {
      text += conversion == "%%" ? "%"
                                 : formatter.convert(conversion).value_or(std::string(conversion));
    } catch (const fmt::format_error&) {
      text += conversion;
    }
    format.remove_prefix(end + 1);
  }
}

}  // namespace ptxvk::runtime
