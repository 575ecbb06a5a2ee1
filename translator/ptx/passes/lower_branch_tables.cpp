#include "translator/ptx/passes/lower_branch_tables.h"

#include <algorithm>

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

/// Returns a block that goes to the right one of the targets from `first` up to `end`.
ir::BlockId search(const ir::Module& module, ir::Function& function, const ir::Terminator& table,
                   size_t first, size_t end) {
  const auto targets = std::span(table.targets).subspan(first, end - first);
  if (std::ranges::all_of(targets, [&](ir::BlockId id) { return id == targets[0]; }))
    return targets[0];
  const size_t middle = first + targets.size() / 2;
  ir::Block test;
  const ir::Operand isBelow =
      ir::Builder(module, function, test.instructions, table.location)
          .compute("is_below", {"setp", {ir::Modifier::Lt}, {ir::Type::U32}},
                   {table.selector, ir::Operand::immediate(middle)});
  const ir::BlockId below = search(module, function, table, first, middle);
  test.terminator =
      ir::Terminator::branch(isBelow, below, search(module, function, table, middle, end));
  return function.addBlock(std::move(test));
}

}  // namespace

void lowerBranchTables(const ir::Module& module, ir::Function& function) {
  for (ir::BlockId block = 0; block < function.blocks.size(); ++block) {
    if (function.blocks[block].terminator.kind != ir::Terminator::Kind::Table) continue;
    const ir::Terminator table = std::move(function.blocks[block].terminator);
    const ir::BlockId root = search(module, function, table, 0, table.targets.size());
    function.blocks[block].terminator = ir::Terminator::jump(root);
  }
}

}  // namespace ptxvk::passes
