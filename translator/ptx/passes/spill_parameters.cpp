#include "translator/ptx/passes/spill_parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "translator/limits.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/passes/index_parameters.h"
#include "translator/ptx/passes/remove_dead_code.h"

namespace ptxvk::passes {
namespace {

using ir::Opcode;
using ir::Operand;
using ir::Space;

bool isParameter(const ir::Module& module, const Operand& operand) {
  return operand.isVariable() && module.variables[operand.id].space == Space::Param &&
         !ir::isOpaque(module.variables[operand.id].type);
}

void foldKnownAddresses(const ir::Module& module, ir::Function& function) {
  std::vector<uint32_t> definitions(function.registers.size());
  for (const Operand& formal : function.parameters) {
    if (formal.isRegister()) ++definitions[formal.id];
  }
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    ir::forEachDefinition(instruction, [&](const Operand& reg) { ++definitions[reg.id]; });
  });

  std::vector<Operand> known(function.registers.size());
  const auto resolve = [&](const Operand& o) { return o.isRegister() ? known[o.id] : o; };
  ir::forEachInstruction(function, [&](ir::Instruction& instruction) {
    std::vector<Operand>& operands = instruction.operands;
    if (Operand* address = instruction.address()) {
      const Operand base = resolve(address->base());
      const bool isDirect = instruction.space() == Space::Param || address->base().isVariable();
      if (!isDirect || !isParameter(module, base)) return;
      *address = Operand::address(Operand::variable(base.id), base.value + address->value);
      return instruction.setSpace(Space::Param);
    }
    const bool addsConstant = instruction.is(Opcode::Add) && operands[2].isImmediate();
    if (!instruction.is(Opcode::Mov) && !addsConstant) return;
    if (!operands[0].isRegister() || definitions[operands[0].id] != 1) return;
    Operand value = resolve(operands[1]);
    if (!isParameter(module, value)) return;
    if (addsConstant) {
      value.value +=
          static_cast<uint64_t>(ir::signExtend(operands[2].value, ir::widthOf(instruction.type())));
    }
    known[operands[0].id] = value;
  });
}

/// What a variable is copied in.
ir::Type unitOf(const ir::Variable& variable) {
  return variable.size() % 4 == 0 && variable.alignment >= 4 ? ir::Type::B32 : ir::Type::B8;
}

/// Starts a kernel with a loop that copies one of its parameters.
void copyInLoop(const ir::Module& module, ir::Function& kernel, ir::VariableId to,
                ir::VariableId from) {
  using ir::Type;
  const ir::Variable& source = module.variables[from];
  const ir::BlockId rest = ir::splitBlock(kernel, 0, 0);
  const ir::BlockId loop = ir::splitBlock(kernel, 0, 0);
  ir::Builder before(module, kernel, kernel.blocks[0].instructions, source.location);
  const Operand copied =
      before.compute("copied", {"mov", {}, {Type::U32}}, {Operand::immediate(0)});
  ir::Builder body(module, kernel, kernel.blocks[loop].instructions, source.location);
  const auto placeIn = [&](ir::VariableId id) {
    const Operand start = body.compute("mov", Type::U32, {Operand::variable(id)});
    return Operand::address(body.compute("add", Type::U32, {start, copied}));
  };
  const Type unit = unitOf(source);
  const Operand word = body.temporary("word", Type::B32);
  body.emit({"ld", {ir::Modifier::Param}, {unit}}, {word, placeIn(from)});
  body.emit({"st", {ir::Modifier::Local}, {unit}}, {placeIn(to), word});
  body.emit({"add", {}, {Type::U32}}, {copied, copied, Operand::immediate(ir::sizeOf(unit))});
  kernel.blocks[loop].terminator =
      ir::Terminator::branch(body.compute("has_more", {"setp", {ir::Modifier::Lt}, {Type::U32}},
                                          {copied, Operand::immediate(source.size())}),
                             loop, rest);
}

std::vector<ir::Instruction> copyBetween(ir::Module& module, ir::Function& function,
                                         ir::VariableId to, ir::VariableId from) {
  const ir::Variable& source = module.variables[from];
  const ir::Type type = unitOf(source);
  std::vector<ir::Instruction> output;
  ir::Builder builder(module, function, output, source.location);
  for (uint64_t at = 0; at < source.size(); at += ir::sizeOf(type)) {
    const Operand word = builder.temporary("word", ir::Type::B32);
    builder.emit({"ld", {ir::modifierOf(source.space)}, {type}},
                 {word, Operand::address(Operand::variable(from), at)});
    builder.emit({"st", {ir::modifierOf(module.variables[to].space)}, {type}},
                 {Operand::address(Operand::variable(to), at), word});
  }
  return output;
}

bool lists(const std::vector<Operand>& formals, ir::VariableId id) {
  return std::ranges::any_of(formals,
                             [&](const Operand& o) { return o.isVariable() && o.id == id; });
}

std::set<ir::VariableId> findAddressed(const ir::Module& module, const ir::Function& function) {
  std::set<ir::VariableId> addressed;
  ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
    if (instruction.is(Opcode::Call) || instruction.address() != nullptr) return;
    ir::forEachSource(instruction, [&](const Operand& source) {
      if (!isParameter(module, source) || !addressed.insert(source.id).second) return;
      if (lists(function.parameters, source.id) || lists(function.results, source.id)) return;
      throw DiagnosticError(instruction.location,
                            fmt::format("'{}' is a call's argument and has no address",
                                        module.variables[source.id].name));
    });
  });
  return addressed;
}

using Copies = std::map<ir::VariableId, ir::VariableId>;

Copies declareCopies(ir::Module& module, ir::Function& function,
                     const std::set<ir::VariableId>& addressed) {
  Copies copies;
  for (const ir::VariableId id : addressed) {
    ir::Variable copy = module.variables[id];
    copy.name += "_copy";
    copy.space = Space::Local;
    copies[id] = function.variables.emplace_back(module.addVariable(std::move(copy)));
  }
  return copies;
}

void checkSizes(const ir::Module& module, const ir::Function& function) {
  ir::forEachOperandIn(function, [&](const Operand& operand) {
    if (!isParameter(module, operand)) return;
    const ir::Variable& variable = module.variables[operand.id];
    if (variable.size() <= limits::kParameterBytes) return;
    throw DiagnosticError(variable.location,
                          fmt::format("'{}' is larger than the limit of {} bytes", variable.name,
                                      limits::kParameterBytes));
  });
}

}  // namespace

void spillAddressedParameters(ir::Module& module, ir::Function& function,
                              uint64_t mostCopiedBytes) {
  checkSizes(module, function);
  foldKnownAddresses(module, function);
  removeDeadCode(function);
  const std::set<ir::VariableId> addressed = findAddressed(module, function);
  const auto isLarge = [&](ir::VariableId id) {
    return function.isKernel && module.variables[id].size() > mostCopiedBytes;
  };
  if (std::ranges::any_of(addressed, isLarge) && indexParametersInPlace(module, function)) return;
  const Copies copies = declareCopies(module, function, addressed);

  ir::forEachInstruction(function, [&](ir::Instruction& instruction) {
    if (instruction.is(Opcode::Call)) return;
    ir::forEachSource(instruction, [&](Operand& source) {
      if (source.isVariable() && copies.contains(source.id)) source.id = copies.at(source.id);
    });
    const Operand* address = instruction.address();
    const bool isDirect = address != nullptr && address->base().isVariable() &&
                          module.variables[address->base().id].space == Space::Param;
    if (instruction.space() == Space::Param && !isDirect) instruction.setSpace(Space::Local);
  });

  for (const auto& [parameter, copy] : copies) {
    if (isLarge(parameter)) {
      copyInLoop(module, function, copy, parameter);
      continue;
    }
    const bool isResult = lists(function.results, parameter);
    for (ir::Block& block : function.blocks) {
      const bool isEntry = &block == function.blocks.data();
      if (isResult ? block.terminator.kind != ir::Terminator::Kind::Return : !isEntry) continue;
      const auto moves = isResult ? copyBetween(module, function, parameter, copy)
                                  : copyBetween(module, function, copy, parameter);
      auto& code = block.instructions;
      code.insert(isResult ? code.end() : code.begin(), moves.begin(), moves.end());
    }
  }
}

}  // namespace ptxvk::passes
