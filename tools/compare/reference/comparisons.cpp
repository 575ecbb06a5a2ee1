#include <cmath>

#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/operation.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;

bool compareLane(const Operation& operation, Type type, const Values& in, uint32_t lane) {
  const uint32_t width = ir::widthOf(type);
  const uint64_t a = fieldOf(in[0], lane, width);
  const uint64_t b = fieldOf(in[1], lane, width);
  if (!ir::isFloat(type)) {
    constexpr ir::ModifierSet kUnsigned{Modifier::Lo, Modifier::Ls, Modifier::Hi, Modifier::Hs};
    const bool isSigned = ir::isSigned(type) && !operation.modifiers.hasAny(kUnsigned);
    const Int128 difference = integerOf(a, width, isSigned) - integerOf(b, width, isSigned);
    return holds(operation, (difference < 0), (difference > 0));
  }
  const bool flushes = operation.has(Modifier::Ftz);
  const double x = decode(flushes ? flush(a, type) : a, type);
  const double y = decode(flushes ? flush(b, type) : b, type);
  return holds(operation, (x < y), (x > y), std::isunordered(x, y));
}

uint64_t withPredicate(const Operation& operation, bool outcome, const Values& in) {
  const uint64_t bit = outcome ? 1 : 0;
  return operation.sourceCount == 3 ? combineIntegers(operation, false, bit, in[2]) : bit;
}

uint64_t set(const Operation& operation, const Values& in) {
  const Type compared = ir::laneOf(operation.types[1]);
  const Type result = ir::laneOf(operation.types[0]);
  const uint32_t lanes = compared == operation.types[1] ? 1 : 2;
  const uint64_t truth =
      ir::isFloat(result) ? encode(1, result) : ir::lowBits(operation.width / lanes);
  uint64_t bits = 0;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    bits |= truth * withPredicate(operation, compareLane(operation, compared, in, lane), in)
            << (16 * lane);
  }
  return bits;
}

bool isNotNegative(const Operation& operation, uint64_t bits) {
  if (operation.types[1] == Type::S32) return ir::signExtend(bits, 32) >= 0;
  return decode(operation.has(Modifier::Ftz) ? flush(bits, Type::F32) : bits, Type::F32) >= 0;
}

bool isInClass(const Operation& operation, uint64_t bits) {
  const double value = decode(bits, operation.types[0]);
  const bool isSubnormal = flush(bits, operation.types[0]) != bits;
  if (operation.has(Modifier::Finite)) return std::isfinite(value);
  if (operation.has(Modifier::Infinite)) return std::isinf(value);
  if (operation.has(Modifier::Number)) return !std::isnan(value);
  if (operation.has(Modifier::NotANumber)) return std::isnan(value);
  // The ISA counts zero as normal.
  return operation.has(Modifier::Normal) ? std::isfinite(value) && !isSubnormal : isSubnormal;
}

}  // namespace

bool holds(const Operation& operation, bool isLess, bool isGreater, bool isUnordered) {
  using enum Modifier;
  constexpr ir::ModifierSet kIfUnordered{Equ, Neu, Ltu, Leu, Gtu, Geu, Nan};
  constexpr ir::ModifierSet kIfLess{Ne, Lt, Le, Lo, Ls, Neu, Ltu, Leu, Num};
  constexpr ir::ModifierSet kIfGreater{Ne, Gt, Ge, Hi, Hs, Neu, Gtu, Geu, Num};
  constexpr ir::ModifierSet kIfEqual{Eq, Le, Ge, Ls, Hs, Equ, Leu, Geu, Num};
  return operation.modifiers.hasAny(isUnordered ? kIfUnordered
                                    : isLess    ? kIfLess
                                    : isGreater ? kIfGreater
                                                : kIfEqual);
}

void evaluateCompare(const Operation& operation, const Values& in, Values& out) {
  switch (operation.opcode) {
    case Opcode::Selp: out[0] = in[2] != 0 ? in[0] : in[1]; return;
    case Opcode::Slct: out[0] = isNotNegative(operation, in[2]) ? in[0] : in[1]; return;
    case Opcode::Testp: out[0] = isInClass(operation, in[0]) ? 1 : 0; return;
    case Opcode::Set: out[0] = set(operation, in); return;
    default: break;
  }
  const Type type = ir::laneOf(operation.types[0]);
  const bool first = compareLane(operation, type, in, 0);
  const bool second = type == operation.types[0] ? !first : compareLane(operation, type, in, 1);
  out[0] = withPredicate(operation, first, in);
  out[1] = withPredicate(operation, second, in);
}

}  // namespace ptxvk::reference
