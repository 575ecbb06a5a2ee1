#include "translator/shader/ir/rewriter.h"

#include <utility>

namespace ptxvk::shader {

void Rewriter::rewriteBlock(BlockId block) {
  const BlockId outer = std::exchange(out.block, block);
  isOpen_[static_cast<uint32_t>(block)] = true;
  splice(block);
  isOpen_[static_cast<uint32_t>(block)] = false;
  out.block = outer;
}

void Rewriter::splice(BlockId block) {
  Function& function = out.function;
  for (const ValueId id : std::exchange(function[block], {})) {
    Instruction& instruction = function[id];
    for (ValueId& operand : instruction.operands) {
      if (indexOf(operand) < replacements_.size() && replacements_[indexOf(operand)] != kNoValue)
        operand = replacements_[indexOf(operand)];
    }
    out.location = instruction.location;
    const Replacement replacement = rewrite(out[id]);
    if (!replacement) {
      function[out.block].push_back(id);
      if (!instruction.hasBlocks()) continue;
      rewriteBlock(instruction.body);
      rewriteBlock(instruction.otherwise);
      out.location = instruction.location;
      finish(out[id]);
    } else if (replacement->builder != nullptr) {
      replacements_[indexOf(id)] = replacement->id;
      Instruction& successor = **replacement;
      if (successor.label.empty() && successor.kind() != OpKind::Leaf)
        successor.label = instruction.label;
    }
  }
}

void rewriteEach(Module& module, const std::function<Replacement(Builder&, Value)>& rewrite) {
  struct Stateless : Rewriter {
    using Rewriter::Rewriter;
    const std::function<Replacement(Builder&, Value)>* step = nullptr;
    Replacement rewrite(Value value) override { return (*step)(out, value); }
  };
  for (Function& function : module.functions) {
    Stateless rewriter(function);
    rewriter.step = &rewrite;
    rewriter.run();
  }
}

void retype(Module& module, const std::function<Type(Type)>& replacement) {
  for (Function& function : module.functions) {
    for (Instruction& value : function.values) value.type = replacement(value.type);
    for (Variable& variable : function.variables) variable.type = replacement(variable.type);
    for (Variable& parameter : function.parameters) parameter.type = replacement(parameter.type);
    for (Type& result : function.results) result = replacement(result);
  }
}

}  // namespace ptxvk::shader
