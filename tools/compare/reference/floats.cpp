#include <algorithm>
#include <cmath>
#include <limits>

#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/operation.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// The operations that the host rounds correctly.
template <typename Real>
Real basic(Opcode opcode, Real a, Real b, Real c) {
  switch (opcode) {
    case Opcode::Add: return a + b;
    case Opcode::Sub: return a - b;
    case Opcode::Mul: return a * b;
    case Opcode::Fma: return std::fma(a, b, c);
    case Opcode::Div: return a / b;
    case Opcode::Rcp: return 1 / a;
    default: return std::sqrt(a);
  }
}

template <typename Real>
double basicIn(const Operation& operation, double a, double b, double c) {
  const auto compute = [&](Real x, Real y, Real z) { return basic(operation.opcode, x, y, z); };
  return computeRounding(roundingOf(operation.modifiers), compute, static_cast<Real>(a),
                         static_cast<Real>(b), static_cast<Real>(c));
}

double extreme(const Operation& operation, double a, double b) {
  const bool signsDiffer = std::signbit(a) != std::signbit(b);
  if (operation.has(Modifier::Abs)) {
    a = std::fabs(a);
    b = std::fabs(b);
  }
  if ((std::isnan(a) || std::isnan(b)) && operation.has(Modifier::KeepNan)) return kNan;
  const bool isLess = a < b || (a == b && std::signbit(a));
  const double result = std::isnan(a)                         ? b
                        : std::isnan(b)                       ? a
                        : isLess == operation.is(Opcode::Min) ? a
                                                              : b;
  return operation.has(Modifier::XorSign) ? std::copysign(result, signsDiffer ? -1 : 1) : result;
}

double compute(const Operation& operation, Type type, double a, double b, double c) {
  switch (operation.opcode) {
    case Opcode::Min:
    case Opcode::Max:
      return operation.sourceCount == 2 ? extreme(operation, a, b)
                                        : extreme(operation, extreme(operation, a, b), c);
    case Opcode::Rsqrt: return 1 / std::sqrt(a);
    case Opcode::Sin: return std::sin(a);
    case Opcode::Cos: return std::cos(a);
    case Opcode::Lg2: return std::log2(a);
    case Opcode::Ex2: return std::exp2(a);
    case Opcode::Tanh: return std::tanh(a);
    case Opcode::Div:
      // The ISA says that the reciprocal of so large a divisor is taken as zero.
      if (operation.has(Modifier::Approx) && std::fabs(b) > 0x1p126) return a * std::copysign(0, b);
      break;
    default: break;
  }
  if (type == Type::F32) return basicIn<float>(operation, a, b, c);
  if (type == Type::F64) return basicIn<double>(operation, a, b, c);
  // A double has more than twice a half's digits, so only a fused result could round wrongly.
  return operation.is(Opcode::Fma) ? fusedToOdd(a, b, c) : basic(operation.opcode, a, b, c);
}

uint64_t evaluateLane(const Operation& operation, Type type, const Values& in, uint32_t lane) {
  const uint32_t width = ir::widthOf(type);
  const bool flushes = operation.has(Modifier::Ftz);
  const auto bitsOf = [&](uint32_t index) {
    const uint64_t bits = index < operation.sourceCount ? fieldOf(in[index], lane, width) : 0;
    return flushes ? flush(bits, type) : bits;
  };
  const uint64_t sign = uint64_t{1} << (width - 1);
  if (operation.is(Opcode::Abs)) return bitsOf(0) & ~sign;
  if (operation.is(Opcode::Neg)) return bitsOf(0) ^ sign;
  if (operation.is(Opcode::Copysign)) return (bitsOf(0) & sign) | (bitsOf(1) & ~sign);

  double result = compute(operation, type, decode(bitsOf(0), type), decode(bitsOf(1), type),
                          decode(bitsOf(2), type));
  if (operation.has(Modifier::Sat)) result = clampToUnit(result);
  if (operation.has(Modifier::Relu) && result <= 0) result = 0;
  const uint64_t bits = encode(result, type);
  return flushes ? flush(bits, type) : bits;
}

}  // namespace

void evaluateFloat(const Operation& operation, const Values& in, Values& out) {
  const Type type = ir::laneOf(operation.types[0]);
  out[0] = evaluateLane(operation, type, in, 0);
  if (type != operation.types[0]) out[0] |= evaluateLane(operation, type, in, 1) << 16;
}

}  // namespace ptxvk::reference
