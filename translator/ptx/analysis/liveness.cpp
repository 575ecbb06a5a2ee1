#include "translator/ptx/analysis/liveness.h"

#include "translator/ptx/analysis/graph.h"

namespace ptxvk::analysis {

std::vector<std::vector<ir::RegisterId>> liveOnEntry(const ir::Function& function) {
  // For each register, the blocks that read it before any write, and those that write it.
  Graph readers(function.registers.size());
  Graph writers(function.registers.size());
  for (Node block = 0; block < function.blocks.size(); ++block) {
    const auto read = [&](const ir::Operand& operand) {
      if (operand.isRegister() &&
          (writers[operand.id].empty() || writers[operand.id].back() != block)) {
        readers[operand.id].push_back(block);
      }
    };
    for (const ir::Instruction& instruction : function.blocks[block].instructions) {
      ir::forEachSource(instruction, read);
      if (!instruction.guard)
        ir::forEachDefinition(instruction,
                              [&](const auto& reg) { writers[reg.id].push_back(block); });
    }
    const ir::Terminator& terminator = function.blocks[block].terminator;
    read(terminator.selector);
    if (terminator.kind == ir::Terminator::Kind::Return) {
      for (const ir::Operand& result : function.results) read(result);
    }
  }

  const Graph predecessors = reversed(controlFlowOf(function));
  std::vector<std::vector<ir::RegisterId>> live(function.blocks.size());
  std::vector<ir::RegisterId> writes(function.blocks.size(), kNoNode);
  for (ir::RegisterId id = 0; id < readers.size(); ++id) {
    for (const Node block : writers[id]) writes[block] = id;
    for (std::vector<Node>& pending = readers[id]; !pending.empty();) {
      const Node block = pending.back();
      pending.pop_back();
      if (!live[block].empty() && live[block].back() == id) continue;
      live[block].push_back(id);
      for (const Node from : predecessors[block]) {
        if (writes[from] != id) pending.push_back(from);
      }
    }
  }
  return live;
}

}  // namespace ptxvk::analysis
