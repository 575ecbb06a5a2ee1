#include "translator/ptx/analysis/handle_origins.h"

namespace ptxvk::analysis {
namespace {

using ir::Opcode;
using ir::Operand;

/// Only the low word of a handle counts.
bool keepsLowWord(const ir::Instruction& instruction) {
  const auto isWord = [](ir::Type type) { return ir::widthOf(type) >= 32 && !ir::isFloat(type); };
  if (instruction.is(Opcode::Cvt))
    return isWord(instruction.types[0]) && isWord(instruction.types[1]) &&
           !instruction.has(ir::Modifier::Sat);
  return (instruction.is(Opcode::Mov) || instruction.is(Opcode::Selp)) &&
         ir::widthOf(instruction.operands[0].members()[0].type) >= 32 &&
         ir::widthOf(instruction.operands[1].members()[0].type) >= 32;
}

}  // namespace

HandleOrigins::HandleOrigins(const ir::Module& module) : module_(module) {
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    ir::forEachInstruction(module.functions[id],
                           [&](const ir::Instruction& i) { noteInstruction(id, i); });
  }
}

void HandleOrigins::add(Sources& sources, ir::FunctionId function, const Operand& value) const {
  if (value.isRegister()) {
    sources.registers.emplace_back(function, value.id);
  } else if (value.isVariable() && ir::isOpaque(module_.variables[value.id].type)) {
    sources.origins.push_back({value.id});
  } else {
    sources.hasOther = true;
  }
}

void HandleOrigins::noteInstruction(ir::FunctionId function, const ir::Instruction& instruction) {
  if (instruction.is(Opcode::Ld) && instruction.address()->base().isVariable())
    return noteLoad(function, instruction);
  ir::forEachSource(instruction, [&](const Operand& source) {
    if (!source.isVariable()) return;
    const ir::Variable& variable = module_.variables[source.id];
    if (variable.space == ir::Space::Global && !ir::isOpaque(variable.type))
      changeable_.insert(source.id);
  });
  if (instruction.is(Opcode::Call) && !module_.functions[instruction.operands[1].id].blocks.empty())
    return noteCall(function, instruction);
  ir::forEachDefinition(instruction, [&](const Operand& result) {
    Sources& sources = sources_[{function, result.id}];
    if (!keepsLowWord(instruction) || &result != instruction.operands[0].members().data()) {
      sources.hasOther = true;
      return;
    }
    add(sources, function, instruction.operands[1].members()[0]);
    if (instruction.is(Opcode::Selp)) add(sources, function, instruction.operands[2]);
  });
}

void HandleOrigins::noteLoad(ir::FunctionId function, const ir::Instruction& load) {
  const ir::Space space = load.space();
  const bool isHosts =
      space == ir::Space::Param || space == ir::Space::Const || space == ir::Space::Global;
  HandleOrigin origin{load.address()->base().id, load.address()->value};
  for (const Operand& result : load.operands[0].members()) {
    if (result.isRegister()) {
      Sources& sources = sources_[{function, result.id}];
      sources.origins.push_back(origin);
      sources.hasOther |= !isHosts || ir::widthOf(load.type()) < 32;
    }
    origin.offset += ir::sizeOf(load.type());
  }
}

void HandleOrigins::noteCall(ir::FunctionId caller, const ir::Instruction& call) {
  const ir::FunctionId id = call.operands[1].id;
  const ir::Function& callee = module_.functions[id];
  for (size_t i = 0; i < callee.parameters.size(); ++i)
    add(sources_[{id, callee.parameters[i].id}], caller, call.operands[2].elements[i]);
  for (size_t i = 0; i < callee.results.size(); ++i) {
    const Operand& result = call.operands[0].elements[i];
    if (result.isRegister()) add(sources_[{caller, result.id}], id, callee.results[i]);
  }
}

std::set<HandleOrigin> HandleOrigins::of(ir::FunctionId function, const Operand& handle) const {
  Sources start;
  add(start, function, handle);
  std::set<HandleOrigin> origins;
  std::set<Register> seen;
  for (std::vector<const Sources*> pending{&start}; !pending.empty();) {
    const Sources& sources = *pending.back();
    pending.pop_back();
    if (sources.hasOther) return {};
    for (const HandleOrigin& origin : sources.origins) {
      if (changeable_.contains(origin.variable)) return {};
      origins.insert(origin);
    }
    for (const Register& source : sources.registers) {
      const auto found = sources_.find(source);
      if (found != sources_.end() && seen.insert(source).second) pending.push_back(&found->second);
    }
  }
  return origins;
}

}  // namespace ptxvk::analysis
