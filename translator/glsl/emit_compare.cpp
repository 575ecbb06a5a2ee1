#include <algorithm>

#include "translator/glsl/floats.h"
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

/// False if either is NaN.
std::string compareOrdered(const Thread& thread, ir::Type type, const std::string& a,
                           std::string_view op, const std::string& b) {
  if (mustKeepSubnormals(thread, type)) {
    return fmt::format("!isnan({1}) && !isnan({3}) && {0}({1}) {2} {0}({3})",
                       helperFor("ptxOrder", type), a, op, b);
  }
  return op == "!=" ? fmt::format("{0} < {1} || {0} > {1}", a, b)
                    : fmt::format("{} {} {}", a, op, b);
}

std::string compare(Thread& thread) {
  const ir::Type type = thread.operand(1).type;
  if (thread.has(Modifier::Num) || thread.has(Modifier::Nan)) {
    const std::string either =
        fmt::format("isnan({}) || isnan({})", thread.value(1), thread.value(2));
    return thread.has(Modifier::Nan) ? either : negate(either);
  }
  const Comparison& comparison =
      *std::ranges::find_if(kComparisons, [&](const auto& c) { return thread.has(c.modifier); });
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
  const std::string fails = thread.bind("fails", {combine(thread, negate(holds)), Scalar::Bool});
  thread.write(result.elements[0], {combine(thread, holds), Scalar::Bool});
  thread.write(result.elements[1], {fails, Scalar::Bool});
}

void select(Thread& thread, const std::string& condition) {
  const Scalar type = thread.cheapestScalar(thread.operand(0));
  const std::string text =
      fmt::format("{} ? {} : {}", group(condition), thread.read(thread.operand(1), type),
                  thread.read(thread.operand(2), type));
  thread.write(thread.operand(0), {text, type}, Thread::Excess::Clear);
}

std::string classify(Thread& thread) {
  const ir::Type type = thread.instruction.type();
  const std::string a = thread.value(1);
  if (thread.has(Modifier::Infinite)) return call("isinf", {a});
  if (thread.has(Modifier::NotANumber)) return call("isnan", {a});
  if (thread.has(Modifier::Number)) return '!' + call("isnan", {a});
  std::string subnormal = call(helperFor("ptxIsSubnormal", type), {a});
  if (thread.has(Modifier::Subnormal)) return subnormal;
  return fmt::format("!isinf({0}) && !isnan({0}){1}", a,
                     thread.has(Modifier::Normal) ? " && !" + subnormal : "");
}

}  // namespace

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
    default: {
      const std::string condition = group(combine(thread, compare(thread)));
      if (ir::isFloat(thread.instruction.type())) return thread.result(condition + " ? 1.0 : 0.0");
      return thread.resultBits(condition + " ? ~0u : 0u");
    }
  }
}

}  // namespace ptxvk::glsl
