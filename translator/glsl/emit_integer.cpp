#include "translator/glsl/halves.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;

/// `S32`, `U64` and so on, as the support library's names end.
std::string suffixOf(const Thread& thread) {
  return fmt::format("{}{}", ir::isSigned(thread.instruction.type()) ? 'S' : 'U',
                     std::max(32U, thread.width()));
}

Value product24(Thread& thread) {
  const Scalar type = naturalScalar(thread.instruction.type());
  const auto low24 = [&](size_t i) {
    return fmt::format("bitfieldExtract({}, 0, 24)", thread.value(i));
  };
  if (thread.has(Modifier::Lo)) return {low24(1) + " * " + low24(2), type};
  return {fmt::format("{0}({1}({2}) * {1}({3}) >> 16)", nameOf(type),
                      type == Scalar::S32 ? "int64_t" : "uint64_t", low24(1), low24(2)),
          type};
}

Value product(Thread& thread) {
  const ir::Instruction& instruction = thread.instruction;
  if (instruction.is(Opcode::Mul24) || instruction.is(Opcode::Mad24)) return product24(thread);
  if (thread.has(Modifier::Lo))
    return {thread.bits(1) + " * " + thread.bits(2), bitsScalar(instruction.type())};
  const Scalar type = naturalScalar(instruction.type());
  const std::string a = thread.value(1);
  const std::string b = thread.value(2);
  if (thread.width() == 16)
    return {a + " * " + b + (thread.has(Modifier::Hi) ? " >> 16" : ""), type};
  if (thread.has(Modifier::Hi)) return {call("ptxMulHi" + suffixOf(thread), {a, b}), type};
  const Scalar wide = naturalScalar(thread.operand(0).type);
  return {fmt::format("{0}({1}) * {0}({2})", nameOf(wide), a, b), wide};
}

void emitMultiplyAdd(Thread& thread) {
  const Value multiplied = product(thread);
  if (thread.has(Modifier::Sat))
    return thread.result(call("ptxAddSat", {multiplied.text, thread.value(3)}));
  const std::string term = reinterpret(multiplied, bitsScalar(thread.operand(0).type)).text;
  thread.resultBits((thread.has(Modifier::Hi) ? group(term) : term) + " + " + thread.bits(3));
}

void emitAddOrSubtract(Thread& thread) {
  const bool adds = thread.instruction.is(Opcode::Add);
  if (thread.has(Modifier::Sat)) {
    return thread.result(
        call(adds ? "ptxAddSat" : "ptxSubSat", {thread.value(1), thread.value(2)}));
  }
  const ir::Operand& second = thread.operand(2);
  if (adds && second.isImmediate()) {
    return thread.resultBits(
        plusConstant({thread.bits(1), bitsScalar(second.type)},
                     static_cast<uint64_t>(ir::signExtend(second.value, thread.width()))));
  }
  thread.resultBits(thread.bits(1) + (adds ? " + " : " - ") + thread.bits(2));
}

void emitDivision(Thread& thread) {
  const bool divides = thread.instruction.is(Opcode::Div);
  if (ir::isSigned(thread.instruction.type())) {
    return thread.result(call((divides ? "ptxDiv" : "ptxRem") + suffixOf(thread),
                              {thread.value(1), thread.value(2)}));
  }
  thread.result(thread.value(1) + (divides ? " / " : " % ") + thread.value(2));
}

void emitDotProduct(Thread& thread) {
  const bool isFourWay = thread.instruction.is(Opcode::Dp4a);
  const uint32_t firstWidth = isFourWay ? 8 : 16;
  const uint32_t secondStart = thread.has(Modifier::Hi) ? 16 : 0;
  std::string sum = thread.bits(3);
  for (uint32_t i = 0; i < 32 / firstWidth; ++i) {
    sum += fmt::format(" + uint(bitfieldExtract({}, {}, {})) * uint(bitfieldExtract({}, {}, 8))",
                       thread.value(1), i * firstWidth, firstWidth, thread.value(2),
                       secondStart + 8 * i);
  }
  thread.resultBits(sum);
}

void emitPair(Thread& thread) {
  const Scalar type = naturalScalar(ir::laneOf(thread.instruction.type()));
  std::vector<std::string> lanes;
  for (const int bit : {0, 16}) {
    const auto in = [&](size_t i) {
      return fmt::format("bitfieldExtract({}, {}, 16)", thread.read(thread.operand(i), type), bit);
    };
    std::string lane = thread.instruction.is(Opcode::Add)
                           ? in(1) + " + " + in(2)
                           : call(thread.instruction.form->name, {in(1), in(2)});
    if (thread.has(Modifier::Relu)) lane = call("max", {lane, "0"});
    lanes.push_back(call("uint", {lane}) + " & 0xffffu");
  }
  thread.resultBits(joinLanes(lanes));
}

}  // namespace

void emitInteger(Thread& thread) {
  if (ir::isPair(thread.instruction.type())) return emitPair(thread);
  switch (thread.instruction.opcode()) {
    case Opcode::Add:
    case Opcode::Sub: return emitAddOrSubtract(thread);
    case Opcode::Mul:
    case Opcode::Mul24: return thread.write(thread.operand(0), product(thread));
    case Opcode::Mad:
    case Opcode::Mad24: return emitMultiplyAdd(thread);
    case Opcode::Div:
    case Opcode::Rem: return emitDivision(thread);
    case Opcode::Dp4a:
    case Opcode::Dp2a: return emitDotProduct(thread);
    case Opcode::Abs: {
      // glslang folds `abs` of a 64-bit constant to that constant.
      const bool isWideLiteral = thread.instruction.operands[1].isImmediate() &&
                                 thread.instruction.type() == ir::Type::S64;
      const std::string value = thread.value(1);
      return thread.result(
          call("abs", {isWideLiteral ? thread.bind("constant", {value, Scalar::S64}) : value}));
    }
    case Opcode::Neg: return thread.resultBits('-' + thread.bits(1));
    case Opcode::Sad:
      return thread.resultBits(fmt::format(
          "{0} + {1}(max({2}, {3})) - {1}(min({2}, {3}))", thread.bits(3),
          nameOf(bitsScalar(thread.instruction.type())), thread.value(1), thread.value(2)));
    default: {
      const std::string extreme =
          call(thread.instruction.form->name, {thread.value(1), thread.value(2)});
      return thread.result(thread.has(Modifier::Relu) ? call("max", {extreme, "0"}) : extreme);
    }
  }
}

}  // namespace ptxvk::glsl
