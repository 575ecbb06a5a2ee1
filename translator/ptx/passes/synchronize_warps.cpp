#include "translator/ptx/passes/synchronize_warps.h"

#include "translator/ptx/analysis/graph.h"
#include "translator/ptx/analysis/lanes.h"
#include "translator/ptx/ir/builder.h"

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

/// The same for memory that several lanes read, and that one of them may then write.
bool stepOverBroadcast(const std::vector<bool>& isLanesOwn, const ir::Instruction& instruction,
                       Pending& pending) {
  if (instruction.isCollective() && !instruction.guard) pending = {};
  const ir::Operand* address = instruction.address();
  const ir::Space space = instruction.space();
  if (address == nullptr || (space != ir::Space::Shared && space != ir::Space::Global) ||
      instruction.has(ir::Modifier::Nc) ||
      (address->base().isRegister() && isLanesOwn[address->base().id]))
    return false;

  auto& earlier = space == ir::Space::Shared ? pending.shared : pending.global;
  if (instruction.is(ir::Opcode::Ld)) earlier.insert(Access::Load);
  if (!instruction.has(ir::Effect::WritesMemory) || earlier.empty()) return false;
  pending = {};
  return true;
}

/// Puts `bar.warp.sync` before each instruction that `needsSync(instruction, pending)` holds for.
template <typename Step>
void insertSyncs(ir::Module& module, const Step& needsSync) {
  ir::Function& kernel = module.functions[0];
  const analysis::Graph graph = analysis::controlFlowOf(kernel);
  const std::vector<analysis::Node> order = analysis::reversePostorder(graph, 0);
  std::vector<Pending> onEntry(graph.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (const ir::BlockId block : order) {
      Pending pending = onEntry[block];
      for (const ir::Instruction& instruction : kernel.blocks[block].instructions) {
        needsSync(instruction, pending);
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
      const bool hasGlobal = !onEntry[block].global.empty();
      if (needsSync(instruction, onEntry[block])) {
        ir::Builder(module, kernel, output, instruction.location)
            .emit({"bar", {ir::Modifier::Warp, ir::Modifier::Sync}},
                  {ir::Operand::immediate(UINT32_MAX)})
            .ordersOnlyShared = !hasGlobal;
      }
      output.push_back(std::move(instruction));
    }
    kernel.blocks[block].instructions = std::move(output);
  }
}

}  // namespace

bool isWarpSynchronous(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.address() == nullptr) return false;
  return instruction.has(ir::Modifier::Volatile) ||
         (module.architecture < 70 && instruction.space() == ir::Space::Shared);
}

void synchronizeWarps(ir::Module& module) {
  insertSyncs(module, [&](const ir::Instruction& instruction, Pending& pending) {
    return step(module, instruction, pending);
  });
}

void synchronizeBroadcasts(ir::Module& module) {
  bool usesWarps = false;
  ir::forEachInstruction(module.functions[0], [&](const ir::Instruction& instruction) {
    usesWarps |= instruction.has(ir::Effect::WarpCollective);
  });
  if (!usesWarps) return;
  const std::vector<bool> isLanesOwn = analysis::findLanesOwnRegisters(module.functions[0]);
  insertSyncs(module, [&](const ir::Instruction& instruction, Pending& pending) {
    return stepOverBroadcast(isLanesOwn, instruction, pending);
  });
}

}  // namespace ptxvk::passes
