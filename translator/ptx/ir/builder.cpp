#include "translator/ptx/ir/builder.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "translator/ptx/ir/validate.h"

namespace ptxvk::ir {

Operand Builder::temporary(std::string_view name, Type type) {
  Operand result = Operand::reg(function_.addRegister("%" + std::string(name), type));
  result.type = type;
  return result;
}

Instruction& Builder::emit(const Mnemonic& mnemonic, std::vector<Operand> operands) {
  return output_.emplace_back(
      makeInstruction(module_, function_, mnemonic, std::move(operands), location_));
}

Operand Builder::compute(std::string_view name, const Mnemonic& mnemonic,
                         std::vector<Operand> sources) {
  Operand result = temporary(name, mnemonic.name == "setp" ? Type::Pred : mnemonic.types[0]);
  sources.insert(sources.begin(), result);
  emit(mnemonic, std::move(sources));
  return result;
}

Instruction& Builder::fault(Fault kind) {
  Instruction& trap = emit({"trap"}, {});
  trap.fault = kind;
  return trap;
}

Instruction& Builder::copy(const Operand& destination, const Operand& source) {
  const Type type = typeOf(destination);
  if (type == Type::Pred) return emit({"mov", {}, {type}}, {destination, source});
  const uint32_t to = widthOf(type);
  const uint32_t from = source.isRegister() ? widthOf(typeOf(source)) : to;
  if (from == to && to > 8) {
    return emit({"mov", {}, {integerType(TypeKind::Bits, to)}}, {destination, source});
  }
  return emit(
      {"cvt", {}, {integerType(TypeKind::Unsigned, to), integerType(TypeKind::Unsigned, from)}},
      {destination, source});
}

BlockId splitBlock(Function& function, BlockId id, size_t index) {
  const BlockId rest = function.addBlock();
  Block& first = function.blocks[id];
  const auto cut = first.instructions.begin() + static_cast<ptrdiff_t>(index);
  std::move(cut, first.instructions.end(), std::back_inserter(function.blocks[rest].instructions));
  first.instructions.erase(cut, first.instructions.end());
  function.blocks[rest].terminator = std::exchange(first.terminator, Terminator::jump(rest));
  return rest;
}

BlockId isolateInstruction(Function& function, BlockId id, size_t index) {
  const BlockId rest = splitBlock(function, id, index + 1);
  const BlockId own = splitBlock(function, id, index);
  if (const auto guard = std::exchange(function.blocks[own].instructions[0].guard, std::nullopt)) {
    function.blocks[id].terminator = Terminator::branch(*guard, own, rest);
  }
  return own;
}

std::vector<BlockId> isolateInstructions(Function& function,
                                         const std::function<bool(const Instruction&)>& matches) {
  std::vector<BlockId> isolated;
  const size_t count = function.blocks.size();
  for (BlockId block = 0; block < count; ++block) {
    for (size_t i = function.blocks[block].instructions.size(); i-- > 0;) {
      if (matches(function.blocks[block].instructions[i]))
        isolated.push_back(isolateInstruction(function, block, i));
    }
  }
  return isolated;
}

void removeUnreachableBlocks(Function& function) {
  std::vector<bool> reached(function.blocks.size());
  std::vector<BlockId> pending{0};
  while (!pending.empty()) {
    const BlockId id = pending.back();
    pending.pop_back();
    if (reached[id]) continue;
    reached[id] = true;
    std::ranges::copy(function.blocks[id].terminator.targets, std::back_inserter(pending));
  }

  std::vector<BlockId> renumbered(function.blocks.size());
  std::vector<Block> kept;
  for (BlockId id = 0; id < function.blocks.size(); ++id) {
    renumbered[id] = static_cast<BlockId>(kept.size());
    if (reached[id]) kept.push_back(std::move(function.blocks[id]));
  }
  for (Block& block : kept) {
    for (BlockId& target : block.terminator.targets) target = renumbered[target];
  }
  function.blocks = std::move(kept);
}

}  // namespace ptxvk::ir
