#include "translator/ptx/passes/widen_addresses.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/demangle.h"
#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Space;
using ir::Type;

class Widener {
 public:
  Widener(ir::Module& module, uint32_t variablesAt)
      : module_(module), variablesAt_(variablesAt), isMoved_(module.variables.size()) {}

  std::vector<ir::VariableId> run() {
    chooseVariablesToMove();
    for (ir::Variable& variable : module_.variables) resolveInitialValue(variable);
    std::vector<ir::VariableId> moved;
    for (ir::VariableId id = 0; id < isMoved_.size(); ++id) {
      if (isMoved_[id]) moved.push_back(id);
    }
    module_.addressSize = 64;
    for (ir::Function& function : module_.functions) {
      if (!function.blocks.empty()) widen(function);
    }
    return moved;
  }

 private:
  /// Constant space has 32-bit addresses of its own, so it stays unless a generic pointer or an
  /// initialiser leads there.
  void chooseVariablesToMove() {
    const auto take = [&](const Operand& operand) {
      if (!operand.isVariable()) return;
      const ir::Variable& variable = module_.variables[operand.id];
      isMoved_[operand.id] = variable.isInModuleBlock() && !ir::isOpaque(variable.type);
    };
    for (const ir::Variable& variable : module_.variables) {
      for (const ir::Relocation& relocation : variable.relocations) {
        if (!relocation.target.isVariable()) continue;
        take(relocation.target);
        movesConstants_ |= module_.variables[relocation.target.id].space == Space::Const;
      }
    }
    for (const ir::Function& function : module_.functions) {
      ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
        movesConstants_ |= instruction.is(Opcode::Cvta);
        if (instruction.address() == nullptr) ir::forEachSource(instruction, take);
      });
    }
    for (ir::VariableId id = 0; id < isMoved_.size(); ++id) {
      if (module_.variables[id].space == Space::Const && !movesConstants_) isMoved_[id] = false;
    }
  }

  [[nodiscard]] uint64_t addressOf(const Operand& symbol, bool asGeneric) const {
    if (!symbol.isVariable()) return ir::addressOfFunction(symbol.id);
    const ir::Variable& variable = module_.variables[symbol.id];
    const bool isInPool = asGeneric || variable.space == Space::Global;
    return (isInPool ? variablesAt_ : 0) + variable.offset + symbol.value;
  }

  void resolveInitialValue(ir::Variable& variable) const {
    for (const ir::Relocation& relocation : variable.relocations) {
      relocation.write(addressOf(relocation.target, relocation.isGeneric), variable.initial);
    }
    variable.relocations.clear();
  }

  void widen(ir::Function& function) {
    Operand pool = Operand::reg(function.addRegister("%pool", Type::U64));
    pool.type = Type::U64;
    ir::rewriteInstructions(module_, function,
                            [&](ir::Instruction& instruction, ir::Builder& builder) {
                              rewrite(instruction, pool, builder);
                            });

    const Operand formal = Operand::variable(module_.addVariable(
        {.name = "pool", .space = Space::Param, .type = Type::U64, .alignment = 8}));
    function.parameters.insert(function.parameters.begin(), formal);
    std::vector<ir::Instruction>& entry = function.blocks[0].instructions;
    ir::Builder(module_, function, entry, function.location)
        .emit({"ld", {Modifier::Param}, {Type::U64}}, {pool, Operand::address(formal)});
    std::rotate(entry.begin(), entry.end() - 1, entry.end());
  }

  void rewrite(ir::Instruction& instruction, const Operand& pool, ir::Builder& builder) {
    std::vector<Operand>& operands = instruction.operands;
    if (instruction.is(Opcode::Call)) {
      operands[2].elements.insert(operands[2].elements.begin(), pool);
    } else if (instruction.address() != nullptr) {
      widenAccess(instruction, pool, builder);
    } else {
      ir::forEachSource(instruction, [&](Operand& source) {
        if (source.isVariable()) replaceAddress(source, instruction.location);
      });
    }
    if (!instruction.is(Opcode::Cvta)) return builder.append(std::move(instruction));
    builder
        .emit({instruction.has(Modifier::To) ? "sub" : "add", {}, {instruction.type()}},
              {operands[0], operands[1], Operand::immediate(variablesAt_)})
        .guard = instruction.guard;
  }

  void replaceAddress(Operand& symbol, Location location) const {
    const ir::Variable& variable = module_.variables[symbol.id];
    if (variable.linkage == ir::Linkage::Extern && variable.space != Space::Shared) {
      throw DiagnosticError(
          location, fmt::format("this module does not define '{}'", readableName(variable.name)));
    }
    if (!isMoved_[symbol.id]) return;
    symbol = {
        .kind = Operand::Kind::Immediate, .type = symbol.type, .value = addressOf(symbol, false)};
  }

  void widenAccess(ir::Instruction& access, const Operand& pool, ir::Builder& builder) const {
    const bool isMovedConstant = access.space() == Space::Const && movesConstants_;
    Operand& address = *access.address();
    Operand offset = address.base();
    if (access.space() != Space::Global && !isMovedConstant) return;
    if (offset.isVariable() && !isMoved_[offset.id]) return;

    const uint64_t displacement = address.value + (isMovedConstant ? variablesAt_ : 0);
    if (!offset.isRegister()) {
      const uint64_t start = offset.isVariable() ? addressOf(offset, false) : offset.value;
      offset = Operand::immediate(start + displacement);
    } else if (displacement != 0) {
      offset = builder.compute("offset", {"add", {}, {offset.type}},
                               {offset, Operand::immediate(displacement)});
    }
    const Operand wide = builder.compute("wide", {"cvt", {}, {Type::U64, Type::U32}}, {offset});
    address = Operand::address(builder.compute("address", {"add", {}, {Type::U64}}, {pool, wide}));
    access.setSpace(Space::Global);
  }

  ir::Module& module_;
  const uint32_t variablesAt_;
  std::vector<bool> isMoved_;
  bool movesConstants_ = false;
};

}  // namespace

std::vector<uint32_t> widenAddresses(ir::Module& module, uint32_t variablesAt) {
  return Widener(module, variablesAt).run();
}

}  // namespace ptxvk::passes
