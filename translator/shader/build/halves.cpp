#include "translator/shader/build/halves.h"

#include "translator/shader/ir/floats.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

/// The operation, if the instruction is one that a device may have as it is.
std::optional<Op> plainOperationOf(const Operands& in) {
  if (ir::laneOf(in.type()) != ir::Type::F16 ||
      in.instruction.modifiers.hasAny({Modifier::Ftz, Modifier::Sat, Modifier::Relu}))
    return std::nullopt;
  switch (in.instruction.opcode()) {
    case Opcode::Add: return Op::Add;
    case Opcode::Sub: return Op::Sub;
    case Opcode::Mul: return Op::Mul;
    case Opcode::Fma: return Op::Fma;
    default: return std::nullopt;
  }
}

Value computeLane(const Operands& in, size_t lane) {
  Builder& out = in.out;
  Values arguments{formatOf(out, in.type())};
  for (size_t i = 1; i < in.count(); ++i) arguments.push_back(readHalf(in, i, lane));
  const auto call = [&](std::string_view name) { return out.intrinsic(name, kU32, arguments); };
  switch (in.instruction.opcode()) {
    case Opcode::Sub: arguments[2] = arguments[2] ^ 0x8000; [[fallthrough]];
    case Opcode::Add: return call("ptxAddHalf");
    case Opcode::Mul: return call("ptxMulHalf");
    case Opcode::Fma: return call("ptxFmaHalf");
    case Opcode::Abs:
    case Opcode::Neg:
      arguments[1] = in.is(Opcode::Abs) ? arguments[1] & 0x7fff : arguments[1] ^ 0x8000;
      return call("ptxQuietHalf");
    case Opcode::Ex2: return call("ptxExp2Half");
    case Opcode::Tanh: return call("ptxTanhHalf");
    default:
      arguments.insert(arguments.end(),
                       {out.boolean(in.is(Opcode::Max)), out.boolean(in.has(Modifier::KeepNan)),
                        out.boolean(in.has(Modifier::XorSign))});
      return call("ptxExtremeHalf");
  }
}

}  // namespace

Value laneBits(Value bits, ir::Type type, size_t lane) {
  return ir::isPair(type) ? laneOf(bits, lane, ir::widthOf(type) / 2) : bits;
}

Value readHalf(const Operands& in, size_t index, size_t lane) {
  const ir::Type type = in.operand(index).type;
  const Value bits = laneBits(in.bits(index), type, lane);
  if (!in.has(Modifier::Ftz)) return bits;
  return in.out.intrinsic("ptxFlushHalf", kU32, {formatOf(in.out, type), bits});
}

void buildHalf(const Operands& in) {
  if (const std::optional<Op> op = plainOperationOf(in)) {
    const Type type = vectorOf(kF16, laneCount(in.type()));
    Values operands;
    for (size_t i = 1; i < in.count(); ++i) operands.push_back(in.bits(i).as(type));
    const Value result = in.out.add(*op, type, operands);
    if (in.operand(0).isRegister())
      result->label = in.out.function.variables[in.operand(0).id].name;
    return in.result(result, Operands::Excess::Clear);
  }
  constexpr std::pair<Modifier, std::string_view> kFinishes[] = {{Modifier::Ftz, "ptxFlushHalf"},
                                                                 {Modifier::Sat, "ptxSaturateHalf"},
                                                                 {Modifier::Relu, "ptxRelu"}};
  Values lanes;
  for (size_t lane = 0; lane < laneCount(in.type()); ++lane) {
    Value bits = computeLane(in, lane);
    for (const auto& [modifier, name] : kFinishes) {
      if (in.has(modifier))
        bits = in.out.intrinsic(name, kU32, {formatOf(in.out, in.type()), bits});
    }
    lanes.push_back(bits);
  }
  in.result(joinLanes(lanes), Operands::Excess::Clear);
}

}  // namespace ptxvk::shader
