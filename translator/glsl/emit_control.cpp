#include "translator/abi/windows.h"
#include "translator/glsl/instructions.h"
#include "translator/glsl/place.h"
#include "translator/ptx/ir/system_calls.h"

namespace ptxvk::glsl {
namespace {

using ir::Operand;

/// The same operand at the width of a callee's parameter or result.
Operand atWidthOf(Operand operand, Scalar type) {
  if (isWide(type) != isWide(bitsScalar(operand.type)))
    operand.type = isWide(type) ? ir::Type::B64 : ir::Type::B32;
  return operand;
}

std::string argument(Thread& thread, size_t index, Scalar type) {
  return thread.read(thread.operand(2).elements[index], type);
}

void emitPrint(Thread& thread) {
  const uint32_t addressSize = thread.shader.module.addressSize;
  const std::string format = argument(thread, 0, Scalar::U64);
  const std::string inPool =
      fmt::format("uint({}{})", format, addressSize == 64 ? " - ptxPool" : "");
  const std::string count =
      thread.bind("count", {thread.shader.options.reachesPinned
                                ? call("ptxCountArgumentsInPoolOrPinned", {format, inPool})
                                : call("ptxCountArguments", {inPool})});
  const std::string message =
      thread.bind("message", {fmt::format("ptxBeginMessage(0u, {}u, {}, {}, 0ul)", addressSize,
                                          format, argument(thread, 1, Scalar::U64))});
  // Compilers put the arguments in local memory, each in at most two words.
  const std::string word = thread.out.claimName("word");
  const std::string offset = fmt::format("({} & {}) + 4u * {}", argument(thread, 1, Scalar::U32),
                                         uintLiteral(passes::kWindowBytes - 1), word);
  thread.out.open(fmt::format("for (uint {0} = 0u; {0} < 2u * {1}; ++{0})", word, count));
  thread.out.line(call("ptxSetMessageWord", {message, word, localWord(thread, offset)}) + ';');
  thread.out.close();
  thread.write(thread.operand(0).elements[0], {count});
}

void emitAssertionFailure(Thread& thread) {
  const std::string message = thread.bind(
      "message", {fmt::format("ptxBeginMessage(1u, {}u, {}, {}, {})",
                              thread.shader.module.addressSize, argument(thread, 0, Scalar::U64),
                              argument(thread, 1, Scalar::U64), argument(thread, 3, Scalar::U64))});
  std::vector<std::string> words{argument(thread, 2, Scalar::U32)};
  for (const ir::Special special : {ir::Special::Ctaid, ir::Special::Tid}) {
    for (uint64_t axis = 0; axis < 3; ++axis)
      words.push_back(thread.special({.id = static_cast<uint32_t>(special), .value = axis}).text);
  }
  for (size_t i = 0; i < words.size(); ++i)
    thread.out.line(call("ptxSetMessageWord", {message, uintLiteral(i), words[i]}) + ';');
  thread.out.line("ptxReportFault(ptxFaultAssertion);");
}

void emitCall(Thread& thread) {
  const ir::FunctionId id = thread.operand(1).id;
  const ir::Function& callee = thread.shader.module.functions[id];
  if (ir::isPrint(callee)) return emitPrint(thread);
  if (ir::isAssertionFailure(callee)) return emitAssertionFailure(thread);
  const std::vector<Scalar>& storage = thread.shader.storage[id];
  const std::vector<Operand>& results = thread.operand(0).elements;

  std::vector<std::string> arguments;
  if (thread.shader.threadsPerInvocation > 1) arguments.push_back(thread.carriedIndex());
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    arguments.push_back(
        thread.read(thread.operand(2).elements[i], storage[callee.parameters[i].id]));
  }
  std::vector<Value> returned;
  for (const Operand& result : callee.results) {
    const Scalar type = storage[result.id];
    if (results.size() > 1) arguments.push_back(thread.bind("returned", {"", type}));
    returned.push_back({results.size() > 1 ? arguments.back() : "", type});
  }

  const std::string text = call(thread.shader.functionNames[id], arguments);
  if (results.size() == 1 && results[0].isRegister()) {
    returned[0].text = text;
  } else {
    thread.out.line(text + ';');
  }
  for (size_t i = 0; i < results.size(); ++i) {
    if (isWide(returned[i].type) && !isWide(bitsScalar(results[i].type))) {
      thread.refuse("has a result that is narrower than the function's");
    }
    thread.write(atWidthOf(results[i], returned[i].type), returned[i]);
  }
}

}  // namespace

void emitControl(Thread& thread) {
  if (thread.instruction.is(ir::Opcode::Call)) return emitCall(thread);
  constexpr std::string_view kFaults[] = {"",          "Trap",          "SurfaceOutOfRange",
                                          "Assertion", "StackOverflow", "BadFunctionPointer",
                                          "Deadlock"};
  thread.out.line(fmt::format("ptxReportFault(ptxFault{});",
                              kFaults[static_cast<size_t>(thread.instruction.fault)]));
}

}  // namespace ptxvk::glsl
