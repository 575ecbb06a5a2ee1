#include "translator/glsl/spelling.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>

#include "translator/glsl/identifiers.h"

namespace ptxvk::glsl {
namespace {

using namespace shader;

std::string camelCase(std::string_view lowerCaseWords) {
  std::string name;
  forEachIdentifier(lowerCaseWords, [&](std::string_view word) {
    if (word.ends_with("_t")) word.remove_suffix(2);
    (name += static_cast<char>(word[0] - 'a' + 'A')) += word.substr(1);
  });
  return name;
}

std::string unsignedLiteral(uint64_t value, std::string_view suffix) {
  // Masks read best in hexadecimal.
  const bool isMask =
      value >= 0xff && (std::popcount(value) == std::countr_one(value >> std::countr_zero(value)));
  if ((isMask && value > 0x1000) || value == 0xff || value > 0x7fffffff)
    return fmt::format("{:#x}{}", value, suffix);
  return fmt::format("{}{}", value, suffix);
}

/// Decimal text if that reads back as the same bits.
template <typename Real>
std::optional<std::string> decimal(Real value) {
  if (!std::isnormal(value) && value != 0) return std::nullopt;
  // glslang reads every literal as a double and then narrows it.
  std::string text = fmt::format("{}", value);
  double read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  if (static_cast<Real>(read) != value) return std::nullopt;
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::optional<std::string> plainLiteral(uint64_t bits, Type type) {
  const auto low = static_cast<uint32_t>(bits);
  if (type.length != 1 || type == kF16) {
    return bits == 0 ? std::optional(fmt::format("{}(0)", nameOf(type))) : std::nullopt;
  }
  switch (type.scalar) {
    case Scalar::Bool: return bits != 0 ? "true" : "false";
    case Scalar::U32: return unsignedLiteral(low, "u");
    case Scalar::U64: return unsignedLiteral(bits, "ul");
    case Scalar::S32:
      return low == 0x80000000 ? std::nullopt
                               : std::optional(std::to_string(static_cast<int32_t>(low)));
    case Scalar::S64:
      return bits == uint64_t{1} << 63
                 ? std::nullopt
                 : std::optional(std::to_string(static_cast<int64_t>(bits)) + "l");
    case Scalar::F32: return decimal(std::bit_cast<float>(low));
    case Scalar::F64: {
      // glslang flushes decimal literals near the ends of the range.
      const auto value = std::bit_cast<double>(bits);
      const bool isSafe = (bits << 1) == 0 || (std::abs(value) > 1e-300 && std::abs(value) < 1e300);
      const std::optional<std::string> text = isSafe ? decimal(value) : std::nullopt;
      return text ? std::optional(*text + "lf") : std::nullopt;
    }
    default: return fmt::format("{}({})", nameOf(type), bits);
  }
}

}  // namespace

std::string_view nameOf(Type type) {
  constexpr std::string_view kNames[][4] = {{"void"},
                                            {"bool"},
                                            {"uint8_t"},
                                            {"uint16_t"},
                                            {"uint", "uvec2", "uvec3", "uvec4"},
                                            {"int", "ivec2", "ivec3", "ivec4"},
                                            {"uint64_t", "u64vec2", "u64vec3", "u64vec4"},
                                            {"int64_t"},
                                            {"float16_t", "f16vec2"},
                                            {"float", "vec2", "vec3", "vec4"},
                                            {"double"},
                                            {"PtxReal"},
                                            {"PtxFormat"}};
  return kNames[static_cast<size_t>(type.scalar)][type.length - 1];
}

std::string_view qualifiersOf(const Instruction& reference) {
  if (reference.has(Flag::ReadOnly)) return "readonly restrict ";
  return reference.has(Flag::Volatile)   ? "volatile "
         : reference.has(Flag::Coherent) ? "coherent "
                                         : "";
}

std::string containerOf(const Instruction& reference) {
  if (reference.has(Flag::Local)) return "ptxLocal";
  const std::string element = camelCase(nameOf(reference.type));
  if (reference.has(Flag::Shared)) return "ptxShared" + element;
  return "Ptx" + (reference.has(Flag::ReadOnly) ? "Const" : camelCase(qualifiersOf(reference))) +
         element;
}

std::pair<std::string, std::string> bitcast(Type from, Type to) {
  if (from == to) return {};
  const bool isDirect = (from.isInteger() && from.length == 1 && to.scalar != Scalar::F16) ||
                        (to.isInteger() && from.length == 1 && from != kF16) || from == kU32 ||
                        to == unsignedOf(to);
  if (!isDirect) {
    const auto [innerBefore, innerAfter] = bitcast(from, unsignedOf(to));
    const auto [before, after] = bitcast(unsignedOf(to), to);
    return {before + innerBefore, innerAfter + after};
  }
  if (from == kF16) return {"packFloat2x16(f16vec2(", ", 0.0hf))"};
  if (to.scalar == Scalar::F16) return {"unpackFloat2x16(", to == kF16 ? ").x" : ")"};
  std::string_view function = nameOf(to);
  if (from.length == 2) function = to == kU64 ? "packUint2x32" : "packFloat2x16";
  if (from == kF32) function = to == kU32 ? "floatBitsToUint" : "floatBitsToInt";
  if (from == kF64) function = to == kU64 ? "doubleBitsToUint64" : "doubleBitsToInt64";
  if (to == kF32) function = from == kU32 ? "uintBitsToFloat" : "intBitsToFloat";
  if (to == kF64) function = from == kU64 ? "uint64BitsToDouble" : "int64BitsToDouble";
  return {std::string(function) + '(', ")"};
}

std::string literal(uint64_t bits, Type type) {
  if (std::optional<std::string> text = plainLiteral(bits, type)) return std::move(*text);
  const auto [before, after] = bitcast(unsignedOf(type), type);
  return fmt::format("{}{:#x}{}{}", before, bits, type.isWide() ? "ul" : "u", after);
}

}  // namespace ptxvk::glsl
