#pragma once

#include <functional>

#include "translator/ptx/ir/module.h"

namespace ptxvk::ir {

/// Appends checked instructions to a list, on behalf of the one at `location`.
class Builder {
 public:
  Builder(const Module& module, Function& function, std::vector<Instruction>& output,
          Location location)
      : module_(module), function_(function), output_(output), location_(location) {}

  /// A new register. The printers make its name unique.
  Operand temporary(std::string_view name, Type type);

  Instruction& emit(const Mnemonic& mnemonic, std::vector<Operand> operands);
  void append(Instruction instruction) { output_.push_back(std::move(instruction)); }

  /// Emits an instruction whose result is a new register called `name`, and returns that.
  Operand compute(std::string_view name, const Mnemonic& mnemonic, std::vector<Operand> sources);

  /// The same, for an instruction with one type and no modifier.
  Operand compute(std::string_view instruction, Type type, std::vector<Operand> sources) {
    return compute(instruction, {instruction, {}, {type}}, std::move(sources));
  }

  /// Records a fault for the host. The thread goes on, unless its block ends it.
  Instruction& fault(Fault kind);

  /// Copies an integer or its bits, truncating or zero-extending to the register's width.
  Instruction& copy(const Operand& destination, const Operand& source);

 private:
  [[nodiscard]] Type typeOf(const Operand& reg) const { return function_.registers[reg.id].type; }

  const Module& module_;
  Function& function_;
  std::vector<Instruction>& output_;
  Location location_;
};

/// Replaces each instruction of a function by what `rewrite(instruction, builder)` emits.
template <typename Rewrite>
void rewriteInstructions(const Module& module, Function& function, Rewrite&& rewrite) {
  for (Block& block : function.blocks) {
    std::vector<Instruction> output;
    output.reserve(block.instructions.size());
    for (Instruction& instruction : block.instructions) {
      Builder builder(module, function, output, instruction.location);
      rewrite(instruction, builder);
    }
    block.instructions = std::move(output);
  }
}

/// Moves the instructions from `index` on, and the terminator, to a new block that `id` jumps to.
BlockId splitBlock(Function& function, BlockId id, size_t index);

/// Moves instruction `index` to a block of its own, and returns that. A guard becomes a branch.
BlockId isolateInstruction(Function& function, BlockId id, size_t index);

/// Does that to each instruction that `matches`, and returns their blocks.
std::vector<BlockId> isolateInstructions(Function& function,
                                         const std::function<bool(const Instruction&)>& matches);

/// Drops the blocks that the entry cannot reach. The others keep their order.
void removeUnreachableBlocks(Function& function);

}  // namespace ptxvk::ir
