#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "translator/ptx/ir/types.h"

namespace ptxvk::glsl {

/// The GLSL types that hold PTX values. Narrower integers are held in 32 bits, and an `F16`
/// converts to and from the low half of those.
enum class Scalar : uint8_t { Bool, U32, S32, F32, F16, F16x2, U64, S64, F64 };

/// A GLSL expression.
struct Value {
  std::string text;
  Scalar type = Scalar::U32;
};

std::string_view nameOf(Scalar type);
/// `uint`, `uvec2`, `vec4` and so on.
std::string vectorName(Scalar type, size_t length);
inline bool isWide(Scalar type) { return type >= Scalar::U64; }

/// The type in which GLSL computes with a PTX type.
Scalar naturalScalar(ir::Type type);
/// The unsigned type that holds its bits.
Scalar bitsScalar(ir::Type type);

/// The same bits as another type of the same width.
Value reinterpret(Value value, Scalar type);

Value literal(uint64_t bits, Scalar type);
inline std::string uintLiteral(uint64_t value) { return literal(value, Scalar::U32).text; }

/// Puts parentheses around an expression, unless it is safe as an operand.
std::string group(std::string text);
std::string negate(const std::string& condition);
/// `text + 4u`, or `text - 4u` for a constant that wraps around.
std::string plusConstant(const Value& value, uint64_t constant);

std::string call(std::string_view function, const std::vector<std::string>& arguments);
std::string join(const std::vector<std::string>& parts, std::string_view separator);

}  // namespace ptxvk::glsl
