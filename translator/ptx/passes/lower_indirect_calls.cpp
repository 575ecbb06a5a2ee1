#include "translator/ptx/passes/lower_indirect_calls.h"

#include <algorithm>
#include <map>

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::Operand;
using ir::Type;

void dispatch(const ir::Module& module, const ir::Instruction& call, ir::Builder& builder) {
  // All tests come first, because a result may overwrite the pointer.
  const Operand& pointer = call.operands[1];
  std::vector<std::pair<ir::FunctionId, Operand>> choices;
  Operand isUnknown =
      builder.compute("is_unknown", {"mov", {}, {Type::Pred}}, {Operand::immediate(1)});
  for (const ir::FunctionId id : possibleCallees(module, call)) {
    const Operand isChosen =
        builder.compute("is_callee", {"setp", {ir::Modifier::Eq}, {pointer.type}},
                        {pointer, Operand::immediate(module.functions[id].address)});
    builder.copy(isUnknown, Operand::immediate(0)).guard = isChosen;
    choices.emplace_back(id, isChosen);
  }
  for (const auto& [id, isChosen] : choices) {
    builder.emit({"call"}, {call.operands[0], Operand::function(id), call.operands[2]}).guard =
        isChosen;
  }
  builder.fault(Fault::BadFunctionPointer).guard = isUnknown;
}

/// A function that makes a call of this shape through its first parameter.
ir::Function dispatcherFor(const ir::Module& module, ir::Instruction call) {
  ir::Function function{.name = "call_by_pointer", .location = call.location, .blocks = {{}}};
  ir::Builder builder(module, function, function.blocks[0].instructions, call.location);
  function.parameters.push_back(call.operands[1] =
                                    builder.temporary("callee", call.operands[1].type));
  for (Operand& argument : call.operands[2].elements) {
    function.parameters.push_back(argument = builder.temporary("argument", argument.type));
  }
  for (Operand& result : call.operands[0].elements) {
    function.results.push_back(result = builder.temporary("result", result.type));
  }
  dispatch(module, call, builder);
  return function;
}

}  // namespace

std::vector<ir::FunctionId> possibleCallees(const ir::Module& module, const ir::Instruction& call) {
  const auto sizeOf = [&](const Operand& value) {
    return value.isVariable() ? module.variables[value.id].size() : ir::sizeOf(value.type);
  };
  std::vector<ir::FunctionId> ids;
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    const ir::Function& callee = module.functions[id];
    if (callee.address != 0 && !callee.isKernel &&
        (!callee.blocks.empty() || !callee.errors.empty()) &&
        std::ranges::equal(callee.results, call.operands[0].elements, {}, sizeOf, sizeOf) &&
        std::ranges::equal(callee.parameters, call.operands[2].elements, {}, sizeOf, sizeOf)) {
      ids.push_back(id);
    }
  }
  return ids;
}

void numberFunctionAddresses(ir::Function& function) {
  ir::forEachInstruction(function, [](ir::Instruction& instruction) {
    ir::forEachSource(instruction, [&](Operand& source) {
      if (!source.is(Operand::Kind::Function) || instruction.is(ir::Opcode::Call)) return;
      source = {.kind = Operand::Kind::Immediate,
                .type = source.type,
                .value = ir::addressOfFunction(source.id)};
    });
  });
}

void expandIndirectCalls(const ir::Module& module, ir::Function& function) {
  ir::isolateInstructions(function,
                          [](const ir::Instruction& i) { return i.isIndirectCall() && i.guard; });
  ir::rewriteInstructions(module, function,
                          [&](ir::Instruction& instruction, ir::Builder& builder) {
                            instruction.isIndirectCall() ? dispatch(module, instruction, builder)
                                                         : builder.append(std::move(instruction));
                          });
}

void addDispatchers(ir::Module& module) {
  std::map<std::vector<Type>, size_t> byShape;
  std::vector<ir::Function> dispatchers;
  for (ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](ir::Instruction& call) {
      if (!call.isIndirectCall()) return;
      std::vector<Type> shape;
      for (const Operand& operand : call.operands) {
        ir::forEachLeaf(operand, [&](const Operand& value) { shape.push_back(value.type); });
        shape.push_back(Type::None);
      }
      const auto [entry, isNew] =
          byShape.emplace(shape, module.functions.size() + dispatchers.size());
      if (isNew) dispatchers.push_back(dispatcherFor(module, call));
      std::vector<Operand>& arguments = call.operands[2].elements;
      arguments.insert(arguments.begin(), call.operands[1]);
      call.operands[1] = Operand::function(static_cast<ir::FunctionId>(entry->second));
    });
  }
  std::ranges::move(dispatchers, std::back_inserter(module.functions));
}

}  // namespace ptxvk::passes
