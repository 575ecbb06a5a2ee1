#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Operand;

void buildCall(const Operands& in) {
  const uint32_t index = in.kernel.functionIndices[in.operand(1).id];
  const Function& callee = in.kernel.module.functions[index];
  Values arguments;
  for (size_t i = 0; i < callee.parameters.size(); ++i)
    arguments.push_back(in.read(in.operand(2).elements[i], callee.parameters[i].type));
  const bool hasOneResult = callee.results.size() == 1;
  const Value call =
      in.out.add(Op::Call, hasOneResult ? callee.results[0] : kVoid, arguments, {}, index);
  for (size_t i = 0; i < callee.results.size(); ++i) {
    const Type type = callee.results[i];
    Operand result = in.operand(0).elements[i];
    if (type.isWide() != bitsTypeOf(result.type).isWide()) {
      if (type.isWide()) in.refuse("has a result that is narrower than the function's");
      result.type = ir::Type::B32;
    }
    in.write(result, hasOneResult ? call : in.out.add(Op::Result, type, {call}, {}, i));
  }
}

}  // namespace

void reportFault(Builder& out, Fault fault) {
  constexpr std::string_view kNames[] = {"",
                                         "ptxFaultTrap",
                                         "ptxFaultSurfaceOutOfRange",
                                         "ptxFaultAssertion",
                                         "ptxFaultStackOverflow",
                                         "ptxFaultBadFunctionPointer",
                                         "ptxFaultDeadlock",
                                         "ptxFaultStrayPointer",
                                         "ptxFaultMissedMeeting"};
  out.effect("ptxReportFault", {out.input(kNames[static_cast<size_t>(fault)])});
}

void buildControl(const Operands& in) {
  if (!in.is(ir::Opcode::Call)) return reportFault(in.out, in.instruction.fault);
  in.kernel.ptx.functions[in.operand(1).id].blocks.empty() ? buildSystemCall(in) : buildCall(in);
}

}  // namespace ptxvk::shader
