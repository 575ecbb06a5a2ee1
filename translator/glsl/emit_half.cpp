#include "translator/glsl/halves.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;

std::optional<Value> nativeResult(Thread& thread) {
  const ir::Instruction& instruction = thread.instruction;
  const MathMode math = thread.shader.math;
  if (ir::laneOf(instruction.type()) != ir::Type::F16 || !computesHalves(thread) ||
      instruction.modifiers.hasAny({Modifier::Ftz, Modifier::Sat, Modifier::Relu})) {
    return std::nullopt;
  }
  const Scalar type = ir::isPair(instruction.type()) ? Scalar::F16x2 : Scalar::F16;
  const auto in = [&](size_t index) { return thread.read(thread.operand(index), type); };
  if (instruction.is(Opcode::Add)) return Value{in(1) + " + " + in(2), type};
  if (instruction.is(Opcode::Sub)) return Value{in(1) + " - " + in(2), type};
  if (instruction.is(Opcode::Mul)) return Value{in(1) + " * " + in(2), type};
  if (instruction.is(Opcode::Fma) && math == MathMode::Fast)
    return Value{call("fma", {in(1), in(2), in(3)}), type};
  return std::nullopt;
}

std::string computeLane(Thread& thread, size_t lane) {
  const ir::Instruction& instruction = thread.instruction;
  std::vector<std::string> arguments{formatOf(instruction.type())};
  for (size_t i = 1; i < instruction.operands.size(); ++i)
    arguments.push_back(readHalf(thread, i, lane));
  const auto truth = [](bool value) { return value ? "true" : "false"; };
  switch (instruction.opcode()) {
    case Opcode::Sub: arguments[2] += " ^ 0x8000u"; [[fallthrough]];
    case Opcode::Add: return call("ptxAddHalf", arguments);
    case Opcode::Mul: return call("ptxMulHalf", arguments);
    case Opcode::Fma: return call("ptxFmaHalf", arguments);
    case Opcode::Abs: return call("ptxQuietHalf", {arguments[0], arguments[1] + " & 0x7fffu"});
    case Opcode::Neg: return call("ptxQuietHalf", {arguments[0], arguments[1] + " ^ 0x8000u"});
    case Opcode::Ex2: return call("ptxExp2Half", arguments);
    case Opcode::Tanh: return call("ptxTanhHalf", arguments);
    default:
      arguments.insert(arguments.end(),
                       {truth(instruction.is(Opcode::Max)), truth(thread.has(Modifier::KeepNan)),
                        truth(thread.has(Modifier::XorSign))});
      return call("ptxExtremeHalf", arguments);
  }
}

}  // namespace

void emitHalf(Thread& thread) {
  if (const std::optional<Value> native = nativeResult(thread)) {
    return thread.write(thread.operand(0), *native, Thread::Excess::Clear);
  }
  const std::string format = formatOf(thread.instruction.type());
  std::vector<std::string> lanes;
  for (size_t lane = 0; lane < laneCount(thread.instruction.type()); ++lane) {
    std::string bits = computeLane(thread, lane);
    if (thread.has(Modifier::Ftz)) bits = call("ptxFlushHalf", {format, bits});
    if (thread.has(Modifier::Sat)) bits = call("ptxSaturateHalf", {format, bits});
    lanes.push_back(thread.has(Modifier::Relu) ? call("ptxRelu", {format, bits}) : bits);
  }
  thread.resultBits(joinLanes(lanes), Thread::Excess::Clear);
}

}  // namespace ptxvk::glsl
