#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Operand;

/// The same operand at the width of a callee's parameter or result.
Operand atWidthOf(Operand operand, Scalar type) {
  if (isWide(type) != isWide(bitsScalar(operand.type)))
    operand.type = isWide(type) ? ir::Type::B64 : ir::Type::B32;
  return operand;
}

void emitCall(Thread& thread) {
  const ir::FunctionId id = thread.operand(1).id;
  const ir::Function& callee = thread.shader.module.functions[id];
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
  thread.out.line("ptxReportFault(ptxFaultTrap);");
}

}  // namespace ptxvk::glsl
