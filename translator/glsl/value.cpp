#include "translator/glsl/value.h"

#include <fmt/format.h>

#include <bit>
#include <cassert>
#include <charconv>
#include <cmath>

namespace ptxvk::glsl {
namespace {

std::string unsignedLiteral(uint64_t value, std::string_view suffix) {
  // Masks read best in hexadecimal.
  const bool isMask =
      value >= 0xff && (std::popcount(value) == std::countr_one(value >> std::countr_zero(value)));
  if ((isMask && value > 0x1000) || value == 0xff || value > 0x7fffffff) {
    return fmt::format("{:#x}{}", value, suffix);
  }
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

}  // namespace

std::string_view nameOf(Scalar type) {
  constexpr std::string_view kNames[] = {"bool",    "uint",     "int",     "float", "float16_t",
                                         "f16vec2", "uint64_t", "int64_t", "double"};
  return kNames[static_cast<size_t>(type)];
}

std::string vectorName(Scalar type, size_t length) {
  constexpr std::string_view kPrefixes[] = {"b", "u", "i", "", "f16", "", "u64", "i64", "d"};
  if (length == 1) return std::string(nameOf(type));
  return fmt::format("{}vec{}", kPrefixes[static_cast<size_t>(type)], length);
}

Scalar naturalScalar(ir::Type type) {
  if (type == ir::Type::F32) return Scalar::F32;
  if (type == ir::Type::F64) return Scalar::F64;
  if (ir::isSigned(type)) return ir::widthOf(type) == 64 ? Scalar::S64 : Scalar::S32;
  return bitsScalar(type);
}

Scalar bitsScalar(ir::Type type) {
  if (type == ir::Type::Pred) return Scalar::Bool;
  return ir::widthOf(type) == 64 ? Scalar::U64 : Scalar::U32;
}

Value reinterpret(Value value, Scalar type) {
  if (value.type == type) return value;
  assert(isWide(value.type) == isWide(type) && value.type != Scalar::Bool && type != Scalar::Bool);
  using enum Scalar;
  if (value.type == F16) value = {fmt::format("f16vec2({}, 0.0hf)", value.text), F16x2};
  if (value.type == F16x2) return reinterpret({call("packFloat2x16", {value.text}), U32}, type);
  if (type == F16 || type == F16x2) {
    return {call("unpackFloat2x16", {reinterpret(value, U32).text}) + (type == F16 ? ".x" : ""),
            type};
  }
  std::string_view function = nameOf(type);
  if (value.type == F32) function = type == U32 ? "floatBitsToUint" : "floatBitsToInt";
  if (value.type == F64) function = type == U64 ? "doubleBitsToUint64" : "doubleBitsToInt64";
  if (type == F32) function = value.type == U32 ? "uintBitsToFloat" : "intBitsToFloat";
  if (type == F64) function = value.type == U64 ? "uint64BitsToDouble" : "int64BitsToDouble";
  return {call(function, {value.text}), type};
}

Value literal(uint64_t bits, Scalar type) {
  const auto low = static_cast<uint32_t>(bits);
  switch (type) {
    case Scalar::Bool: return {bits != 0 ? "true" : "false", type};
    case Scalar::U32: return {unsignedLiteral(low, "u"), type};
    case Scalar::U64: return {unsignedLiteral(bits, "ul"), type};
    case Scalar::S32:
      if (low != 0x80000000) return {std::to_string(static_cast<int32_t>(low)), type};
      break;
    case Scalar::S64:
      if (bits != uint64_t{1} << 63)
        return {std::to_string(static_cast<int64_t>(bits)) + "l", type};
      break;
    case Scalar::F16:
    case Scalar::F16x2:
      if (low == 0) return {call(nameOf(type), {"0.0hf"}), type};
      break;
    case Scalar::F32:
      if (auto text = decimal(std::bit_cast<float>(low))) return {*text, type};
      break;
    case Scalar::F64:
      // glslang flushes decimal literals near the ends of the range.
      if (const auto value = std::bit_cast<double>(bits);
          value == 0 || (std::abs(value) > 1e-300 && std::abs(value) < 1e300)) {
        if (auto text = decimal(value)) return {*text + "lf", type};
      }
      break;
  }
  return reinterpret(isWide(type) ? Value{fmt::format("{:#x}ul", bits), Scalar::U64}
                                  : Value{fmt::format("{:#x}u", low), Scalar::U32},
                     type);
}

std::string group(std::string text) {
  int depth = 0;
  for (const char c : text) {
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    if (c == ' ' && depth == 0) return '(' + text + ')';
  }
  return text;
}

std::string negate(const std::string& condition) {
  const std::string operand = group(condition);
  return operand.starts_with('!') ? operand.substr(1) : '!' + operand;
}

std::string plusConstant(const Value& value, uint64_t constant) {
  const int64_t amount = ir::signExtend(constant, isWide(value.type) ? 64 : 32);
  if (amount == 0) return value.text;
  const bool subtracts = amount < 0 && amount > -(int64_t{1} << 24);
  return fmt::format("{} {} {}", value.text, subtracts ? '-' : '+',
                     literal(subtracts ? 0 - constant : constant, value.type).text);
}

std::string call(std::string_view function, const std::vector<std::string>& arguments) {
  return std::string(function) + '(' + join(arguments, ", ") + ')';
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

}  // namespace ptxvk::glsl
