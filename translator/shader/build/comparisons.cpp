#include <algorithm>

#include "translator/shader/build/halves.h"
#include "translator/shader/ir/floats.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

struct Comparison {
  Modifier modifier;
  Op op;
  /// An unordered comparison is the negation of an ordered one.
  bool isNegated = false;
  bool isUnsigned = false;
};

constexpr Comparison kComparisons[] = {
    {Modifier::Eq, Op::Eq, false, true},
    {Modifier::Ne, Op::Ne, false, true},
    {Modifier::Lt, Op::Lt},
    {Modifier::Le, Op::Le},
    {Modifier::Gt, Op::Gt},
    {Modifier::Ge, Op::Ge},
    {Modifier::Lo, Op::Lt, false, true},
    {Modifier::Ls, Op::Le, false, true},
    {Modifier::Hi, Op::Gt, false, true},
    {Modifier::Hs, Op::Ge, false, true},
    {Modifier::Equ, Op::Ne, true},
    {Modifier::Neu, Op::Eq, true},
    {Modifier::Ltu, Op::Ge, true},
    {Modifier::Leu, Op::Gt, true},
    {Modifier::Gtu, Op::Le, true},
    {Modifier::Geu, Op::Lt, true},
};

const Comparison& rowOf(const ir::Instruction& instruction) {
  return *std::ranges::find_if(kComparisons,
                               [&](const Comparison& c) { return instruction.has(c.modifier); });
}

bool testsForNan(const Operands& in) { return in.has(Modifier::Num) || in.has(Modifier::Nan); }

Value isNan(Value real) { return real.builder->add(Op::IsNan, kBool, {real}); }

Value compareHalves(const Operands& in, size_t lane) {
  Builder& out = in.out;
  const Value format = formatOf(out, in.operand(1).type);
  const Value a = readHalf(in, 1, lane);
  const Value b = readHalf(in, 2, lane);
  const auto isNanHalf = [&](Value x) { return out.intrinsic("ptxIsNanHalf", kBool, {format, x}); };
  const auto order = [&](Value x) { return out.intrinsic("ptxOrderHalf", kS32, {x}); };
  const Value eitherIsNan = isNanHalf(a) | isNanHalf(b);
  if (testsForNan(in)) return negatedIf(in.has(Modifier::Num), eitherIsNan);
  const Comparison& comparison = rowOf(in.instruction);
  return negatedIf(comparison.isNegated, ~eitherIsNan & binary(comparison.op, order(a), order(b)));
}

Value compare(const Operands& in, size_t lane = 0) {
  const ir::Type type = in.operand(1).type;
  if (ir::isHalf(type)) return compareHalves(in, lane);
  if (testsForNan(in))
    return negatedIf(in.has(Modifier::Num), isNan(in.value(1)) | isNan(in.value(2)));
  const Comparison& comparison = rowOf(in.instruction);
  if (ir::isFloat(type)) {
    return negatedIf(
        comparison.isNegated,
        in.out.add(comparison.op, kBool, {in.value(1), in.value(2)}, floatFlagsOf(in, type)));
  }
  const auto read = [&](size_t i) { return comparison.isUnsigned ? in.bits(i) : in.value(i); };
  return in.out.add(comparison.op, kBool, {read(1), read(2)});
}

/// Applies `.and`, `.or` or `.xor` and the last operand.
Value combine(const Operands& in, Value condition) {
  if (in.count() < 4) return condition;
  const Op op = in.has(Modifier::And) ? Op::And : in.has(Modifier::Or) ? Op::Or : Op::Xor;
  return binary(op, condition, in.value(3));
}

void buildSetPredicate(const Operands& in) {
  const Value holds = compare(in);
  const Value first = combine(in, holds);
  const ir::Operand& result = in.operand(0);
  if (!result.is(ir::Operand::Kind::Pair)) return in.result(first);
  const Value second = combine(in, ir::isPair(in.type()) ? compare(in, 1) : ~holds);
  in.write(result.elements[0], first);
  in.write(result.elements[1], second);
}

void buildSet(const Operands& in) {
  const ir::Type type = ir::laneOf(in.type());
  const size_t lanes = laneCount(in.operand(1).type);
  const uint64_t whenTrue = type == ir::Type::F32   ? 0x3f800000
                            : type == ir::Type::F16 ? 0x3c00
                            : type == ir::Type::BF16
                                ? 0x3f80
                                : ir::lowBits(in.width() / static_cast<uint32_t>(lanes));
  const Value one = in.out.constant(type == ir::Type::F32 ? kF32 : kU32, whenTrue);
  Values results;
  for (size_t lane = 0; lane < lanes; ++lane)
    results.push_back(select(combine(in, compare(in, lane)), one, 0));
  in.result(joinLanes(results), Operands::Excess::Clear);
}

void buildSelect(const Operands& in, Value condition) {
  const Type type = in.cheapestType(in.operand(0));
  const Value chosen = in.read(in.operand(1), type);
  in.result(select(condition, chosen, in.read(in.operand(2), type)), Operands::Excess::Clear);
}

Value classify(const Operands& in) {
  const Value a = in.value(1);
  const Value isInfinite = in.out.add(Op::IsInfinite, kBool, {a});
  const Value isSubnormal = in.out.intrinsic(functionFor("ptxIsSubnormal", a.type()), kBool, {a});
  if (in.has(Modifier::Infinite)) return isInfinite;
  if (in.has(Modifier::Subnormal)) return isSubnormal;
  if (in.has(Modifier::NotANumber) || in.has(Modifier::Number))
    return negatedIf(in.has(Modifier::Number), isNan(a));
  const Value isFinite = ~(isInfinite | isNan(a));
  return in.has(Modifier::Normal) ? isFinite & ~isSubnormal : isFinite;
}

Value isNotNegative(const Operands& in) {
  const Value sign = in.value(3);
  return in.out.add(Op::Ge, kBool, {sign, in.out.constant(sign.type(), 0)},
                    floatFlagsOf(in, in.operand(3).type));
}

}  // namespace

Op comparisonOf(const ir::Instruction& instruction) { return rowOf(instruction).op; }

void buildCompare(const Operands& in) {
  switch (in.instruction.opcode()) {
    case Opcode::Setp: return buildSetPredicate(in);
    case Opcode::Selp: return buildSelect(in, in.value(3));
    case Opcode::Slct: return buildSelect(in, isNotNegative(in));
    case Opcode::Testp: return in.result(classify(in));
    default: return buildSet(in);
  }
}

}  // namespace ptxvk::shader
