#include "translator/passes/synchronize_warps.h"

#include "translator/analysis/graph.h"
#include "translator/ir/builder.h"

namespace ptxvk::passes {
namespace {

enum class Access : uint8_t { Load, Store, Atomic, Count };

/// The accesses made since the lanes of a warp were last known to be in step.
struct Pending {
  ir::EnumSet<Access> shared{};
  ir::EnumSet<Access> global{};

  friend bool operator==(const Pending&, const Pending&) = default;
};

/// Steps over an instruction. Returns whether the warp must synchronize before it.
bool step(const ir::Module& module, const ir::Instruction& instruction, Pending& pending) {
  const bool synchronizes =
      instruction.is(ir::Opcode::BarWarp) || instruction.has(ir::Effect::BlockCollective);
  if (synchronizes && !instruction.guard) pending = {};
  if (!isWarpSynchronous(module, instruction)) return false;

  const Access access = instruction.is(ir::Opcode::Ld)   ? Access::Load
                        : instruction.is(ir::Opcode::St) ? Access::Store
                                                         : Access::Atomic;
  auto& earlier = instruction.space() == ir::Space::Shared ? pending.shared : pending.global;
  const bool conflicts =
      access == Access::Store ? !earlier.empty() : !(earlier - ir::EnumSet<Access>{access}).empty();
  if (conflicts) pending = {};
  earlier.insert(access);
  return conflicts;
}

}  // namespace

bool isWarpSynchronous(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.address() == nullptr) return false;
  return instruction.has(ir::Modifier::Volatile) ||
         (module.architecture < 70 && instruction.space() == ir::Space::Shared);
}

void synchronizeWarps(ir::Module& module) {
  ir::Function& kernel = module.functions[0];
  const analysis::Graph graph = analysis::controlFlowOf(kernel);
  const std::vector<analysis::Node> order = analysis::reversePostorder(graph, 0);
  std::vector<Pending> onEntry(graph.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::BlockId block : order) {
      Pending pending = onEntry[block];
      for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
        step(module, instruction, pending);
      }
      for (const ir::BlockId next : graph[block]) {
        const Pending joined{onEntry[next].shared | pending.shared,
                             onEntry[next].global | pending.global};
        changed |= joined != onEntry[next];
        onEntry[next] = joined;
      }
    }
  }

  for (const ir::BlockId block : order) {
    std::vector<ir::Instruction> output;
    for (ir::Instruction& instruction : kernel.blocks[block].instructions) {
      if (step(module, instruction, onEntry[block])) {
        ir::Builder(module, kernel, output, instruction.location)
            .emit({"bar", {ir::Modifier::Warp, ir::Modifier::Sync}},
                  {ir::Operand::immediate(UINT32_MAX)});
      }
      output.push_back(std::move(instruction));
    }
    kernel.blocks[block].instructions = std::move(output);
  }
}

}  // namespace ptxvk::passes
