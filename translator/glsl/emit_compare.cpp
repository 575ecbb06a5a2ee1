#include <algorithm>

#include "translator/glsl/floats.h"
#include "translator/glsl/halves.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;

struct Comparison {
  Modifier modifier;
  std::string_view op;
  /// An unordered comparison is the negation of an ordered one.
  bool isNegated = false;
  bool isUnsigned = false;
};

constexpr Comparison kComparisons[] = {
    {Modifier::Eq, "=="},
    {Modifier::Ne, "!="},
    {Modifier::Lt, "<"},
    {Modifier::Le, "<="},
    {Modifier::Gt, ">"},
    {Modifier::Ge, ">="},
    {Modifier::Lo, "<", false, true},
    {Modifier::Ls, "<=", false, true},
    {Modifier::Hi, ">", false, true},
    {Modifier::Hs, ">=", false, true},
    {Modifier::Equ, "!=", true},
    {Modifier::Neu, "==", true},
    {Modifier::Ltu, ">=", true},
    {Modifier::Leu, ">", true},
    {Modifier::Gtu, "<=", true},
    {Modifier::Geu, "<", true},
};

const Comparison& comparisonOf(const ir::Instruction& instruction) {
  return *std::ranges::find_if(kComparisons,
                               [&](const Comparison& c) { return instruction.has(c.modifier); });
}

std::string compareHalves(Thread& thread, size_t lane) {
  const std::string a = readHalf(thread, 1, lane);
  const std::string b = readHalf(thread, 2, lane);
  const std::string eitherIsNan = fmt::format("ptxIsNanHalf({0}, {1}) || ptxIsNanHalf({0}, {2})",
                                              formatOf(thread.operand(1).type), a, b);
  if (thread.has(Modifier::Num) || thread.has(Modifier::Nan))
    return thread.has(Modifier::Nan) ? eitherIsNan : negate(eitherIsNan);
  const Comparison& comparison = comparisonOf(thread.instruction);
  const std::string ordered = fmt::format("{} && ptxOrderHalf({}) {} ptxOrderHalf({})",
                                          negate(eitherIsNan), a, comparison.op, b);
  return comparison.isNegated ? negate(ordered) : ordered;
}

/// Beside such a number, a subnormal compares as zero does.
bool isNormalLiteral(const ir::Operand& operand) {
  const uint64_t exponent = operand.type == ir::Type::F64 ? uint64_t{0x7ff} << 52 : 0xffU << 23;
  return operand.isImmediate() && (operand.value & exponent) != 0;
}

/// False if either is NaN.
std::string compareOrdered(const Thread& thread, ir::Type type, const std::string& a,
                           std::string_view op, const std::string& b) {
  const bool hasNormalSide =
      !thread.instruction.is(Opcode::Slct) &&
      (isNormalLiteral(thread.operand(1)) || isNormalLiteral(thread.operand(2)));
  if (thread.shader.emulates(type) || (mustKeepSubnormals(thread, type) && !hasNormalSide)) {
    return fmt::format("!{4} && !{5} && {0}({1}) {2} {0}({3})", helperFor("ptxOrder", type), a, op,
                       b, isNan(thread, a, type), isNan(thread, b, type));
  }
  return op == "!=" ? fmt::format("{0} < {1} || {0} > {1}", a, b)
                    : fmt::format("{} {} {}", a, op, b);
}

std::string compare(Thread& thread, size_t lane = 0) {
  const ir::Type type = thread.operand(1).type;
  if (ir::isHalf(type)) return compareHalves(thread, lane);
  if (thread.has(Modifier::Num) || thread.has(Modifier::Nan)) {
    const std::string either =
        isNan(thread, thread.value(1), type) + " || " + isNan(thread, thread.value(2), type);
    return thread.has(Modifier::Nan) ? either : negate(either);
  }
  const Comparison& comparison = comparisonOf(thread.instruction);
  if (ir::isFloat(type)) {
    const std::string ordered =
        compareOrdered(thread, type, readFloat(thread, 1), comparison.op, readFloat(thread, 2));
    return comparison.isNegated ? negate(ordered) : ordered;
  }
  const bool ignoresSign = comparison.isUnsigned || comparison.op == "==" || comparison.op == "!=";
  const auto read = [&](size_t i) { return ignoresSign ? thread.bits(i) : thread.value(i); };
  return fmt::format("{} {} {}", read(1), comparison.op, read(2));
}

/// Applies `.and`, `.or` or `.xor` and the last operand.
std::string combine(Thread& thread, const std::string& condition) {
  if (thread.instruction.operands.size() < 4) return condition;
  const std::string_view op = thread.has(Modifier::And)  ? "&&"
                              : thread.has(Modifier::Or) ? "||"
                                                         : "!=";
  return fmt::format("{} {} {}", group(condition), op, thread.value(3));
}

void emitSetPredicate(Thread& thread) {
  const ir::Operand& result = thread.operand(0);
  if (!result.is(ir::Operand::Kind::Pair)) return thread.result(combine(thread, compare(thread)));
  const std::string holds = thread.bind("holds", {compare(thread), Scalar::Bool});
  // The first result may be the predicate that the second still needs.
  const std::string other =
      ir::isPair(thread.instruction.type()) ? compare(thread, 1) : negate(holds);
  const std::string second = thread.bind("second", {combine(thread, other), Scalar::Bool});
  thread.write(result.elements[0], {combine(thread, holds), Scalar::Bool});
  thread.write(result.elements[1], {second, Scalar::Bool});
}

void emitSet(Thread& thread) {
  const ir::Type type = ir::laneOf(thread.instruction.type());
  const size_t lanes = laneCount(thread.operand(1).type);
  const uint64_t whenTrue = type == ir::Type::F32   ? 0x3f800000
                            : type == ir::Type::F16 ? 0x3c00
                            : type == ir::Type::BF16
                                ? 0x3f80
                                : ir::lowBits(thread.width() / static_cast<uint32_t>(lanes));
  const Scalar held = type == ir::Type::F32 ? Scalar::F32 : Scalar::U32;
  std::vector<std::string> results;
  for (size_t lane = 0; lane < lanes; ++lane) {
    results.push_back(fmt::format("{} ? {} : {}", group(combine(thread, compare(thread, lane))),
                                  literal(whenTrue, held).text, literal(0, held).text));
  }
  thread.write(thread.operand(0), {joinLanes(results), held}, Thread::Excess::Clear);
}

void select(Thread& thread, const std::string& condition) {
  const Scalar type = thread.cheapestScalar(thread.operand(0));
  const std::string chosen = thread.read(thread.operand(1), type);
  std::string other = thread.read(thread.operand(2), type);
  // A driver may take `a < b ? a : b` for a minimum, which treats NaN otherwise.
  const ir::Type real = type == Scalar::F64 ? ir::Type::F64 : ir::Type::F32;
  if (type == naturalScalar(real) && thread.shader.mustHideSpecials(real))
    other = opaque(other, real);
  const std::string text = fmt::format("{} ? {} : {}", group(condition), chosen, other);
  thread.write(thread.operand(0), {text, type}, Thread::Excess::Clear);
}

std::string classify(Thread& thread) {
  const ir::Type type = thread.instruction.type();
  const std::string a = thread.value(1);
  std::string infinite = call(thread.shader.emulates(type) ? "ptxIsInfiniteF64" : "isinf", {a});
  if (thread.has(Modifier::Infinite)) return infinite;
  if (thread.has(Modifier::NotANumber)) return isNan(thread, a, type);
  if (thread.has(Modifier::Number)) return '!' + isNan(thread, a, type);
  std::string subnormal = call(helperFor("ptxIsSubnormal", type), {a});
  if (thread.has(Modifier::Subnormal)) return subnormal;
  return fmt::format("!{} && !{}{}", infinite, isNan(thread, a, type),
                     thread.has(Modifier::Normal) ? " && !" + subnormal : "");
}

}  // namespace

std::string_view comparisonOperator(const ir::Instruction& instruction) {
  return comparisonOf(instruction).op;
}

void emitCompare(Thread& thread) {
  switch (thread.instruction.opcode()) {
    case Opcode::Setp: return emitSetPredicate(thread);
    case Opcode::Selp: return select(thread, thread.value(3));
    case Opcode::Testp: return thread.result(classify(thread));
    case Opcode::Slct:
      return select(thread,
                    ir::isFloat(thread.operand(3).type)
                        ? compareOrdered(thread, ir::Type::F32, readFloat(thread, 3), ">=", "0.0")
                        : thread.value(3) + " >= 0");
    default: return emitSet(thread);
  }
}

}  // namespace ptxvk::glsl
