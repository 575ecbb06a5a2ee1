#include "translator/abi/windows.h"
#include "translator/ptx/ir/system_calls.h"
#include "translator/shader/build/families.h"
#include "translator/shader/ir/accesses.h"

namespace ptxvk::shader {
namespace {

using ir::Operand;

Value argument(const Operands& in, size_t index, Type type) {
  return in.read(in.operand(2).elements[index], type);
}

void reportFault(Builder& out, Fault fault) {
  constexpr std::string_view kNames[] = {"",
                                         "ptxFaultTrap",
                                         "ptxFaultSurfaceOutOfRange",
                                         "ptxFaultAssertion",
                                         "ptxFaultStackOverflow",
                                         "ptxFaultBadFunctionPointer",
                                         "ptxFaultDeadlock"};
  out.effect("ptxReportFault", {out.input(kNames[static_cast<size_t>(fault)])});
}

/// `kind` and the pointers are those of `PtxMessage`.
Value beginMessage(const Operands& in, uint32_t kind, Value third) {
  const Value message = in.out.effect("ptxBeginMessage",
                                      {in.out.word(kind), in.out.word(in.kernel.ptx.addressSize),
                                       argument(in, 0, kU64), argument(in, 1, kU64), third},
                                      kU32);
  message->label = "message";
  return message;
}

void buildPrint(const Operands& in) {
  Builder& out = in.out;
  const Value format = argument(in, 0, kU64);
  const Value inPool =
      (in.pointerType().isWide() ? format - out.input("ptxPool", kU64) : format).to(kU32);
  const Value count = in.kernel.reachesPinned
                          ? out.query("ptxCountArgumentsInPoolOrPinned", kU32, {format, inPool})
                          : out.query("ptxCountArguments", kU32, {inPool});
  const Value message = beginMessage(in, 0, out.constant(kU64, 0));
  // Compilers put the arguments in local memory, each in at most two words.
  const Value start = argument(in, 1, kU32) & (abi::kWindowBytes - 1);
  out.repeat("word", count * 2, [&](Value word) {
    out.effect("ptxSetMessageWord",
               {message, word, Address{start + word * 4, 0, {Flag::Local}}.load(kU32)});
  });
  in.write(in.operand(0).elements[0], count);
}

void buildAssertionFailure(const Operands& in) {
  const Value message = beginMessage(in, 1, argument(in, 3, kU64));
  Values words{argument(in, 2, kU32)};
  for (const ir::Special special : {ir::Special::Ctaid, ir::Special::Tid}) {
    for (uint64_t axis = 0; axis < 3; ++axis) words.push_back(in.special(special, axis));
  }
  for (size_t i = 0; i < words.size(); ++i)
    in.out.effect("ptxSetMessageWord", {message, in.out.word(i), words[i]});
  reportFault(in.out, Fault::Assertion);
}

void buildCall(const Operands& in) {
  const uint32_t index = in.kernel.functionIndices[in.operand(1).id];
  const Function& callee = in.kernel.module.functions[index];
  Values arguments;
  for (size_t i = 0; i < callee.parameters.size(); ++i)
    arguments.push_back(argument(in, i, callee.parameters[i].type));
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

void buildControl(const Operands& in) {
  if (!in.is(ir::Opcode::Call)) return reportFault(in.out, in.instruction.fault);
  const ir::Function& callee = in.kernel.ptx.functions[in.operand(1).id];
  if (ir::isPrint(callee)) return buildPrint(in);
  if (ir::isAssertionFailure(callee)) return buildAssertionFailure(in);
  buildCall(in);
}

}  // namespace ptxvk::shader
