#include "translator/glsl/usage.h"

#include "translator/glsl/identifiers.h"
#include "translator/glsl/spelling.h"

namespace ptxvk::glsl {

using namespace shader;

Usage::Usage(const Module& module) {
  ir::UniqueNames names;
  const std::string kernel(module.functions[0].name);
  for (const Function& function : module.functions)
    functions.push_back(functions.empty()
                            ? "main"
                            : names.claim(globalIdentifier(GlobalKind::Function, function.name)));

  std::set<Scalar> scalars;
  const auto note = [&](const Instruction& value) {
    scalars.insert(value.type.scalar);
    if (value.is(Op::Argument) && !arguments.contains(value.immediate))
      arguments[value.immediate] = {names.claim(parameterIdentifier(kernel, value.name)),
                                    value.type};
    if (value.is(Op::Symbol) && !symbols.contains(value.immediate))
      symbols[value.immediate] =
          names.claim(globalIdentifier(GlobalKind::Variable, module.symbols[value.immediate].name));
    if (!value.is(Op::Argument) && !value.name.empty())
      identifiers.insert(value.name.substr(0, value.name.find('.')));
    if (!value.is(Op::Reference)) return;
    if (value.has(Flag::Local)) {
      identifiers.insert("ptxLocal");
    } else {
      (value.has(Flag::Shared) ? sharedViews : buffers).emplace(containerOf(value), &value);
    }
  };
  forEachInstruction(module, [&](const Function& function, const Instruction& instruction) {
    note(instruction);
    for (const ValueId operand : instruction.operands) {
      if (function[operand].kind() == OpKind::Leaf) note(function[operand]);
    }
  });
  for (const Function& function : module.functions) {
    for (const Variable& parameter : function.parameters) scalars.insert(parameter.type.scalar);
  }
  for (const Scalar scalar : scalars) identifiers.insert(nameOf(Type{scalar}));
}

}  // namespace ptxvk::glsl
