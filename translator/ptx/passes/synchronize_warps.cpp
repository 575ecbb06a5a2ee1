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

  /// Those in the spaces that an instruction may reach.
  [[nodiscard]] ir::EnumSet<Access> reachedBy(const ir::Instruction& instruction) const {
    if (!instruction.mayAccess(ir::Space::Shared)) return global;
    return instruction.mayAccess(ir::Space::Global) ? shared | global : shared;
  }

  void add(const ir::Instruction& instruction, Access access) {
    if (instruction.mayAccess(ir::Space::Shared)) shared.insert(access);
    if (instruction.mayAccess(ir::Space::Global)) global.insert(access);
  }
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
  const ir::EnumSet<Access> earlier = pending.reachedBy(instruction);
  const bool conflicts =
      access == Access::Store ? !earlier.empty() : !(earlier - ir::EnumSet<Access>{access}).empty();
  if (conflicts) pending = {};
  pending.add(instruction, access);
  return conflicts;
}

/// The same for memory that several lanes read, and that one of them may then write.
bool stepOverBroadcast(const std::vector<bool>& isLanesOwn, const ir::Instruction& instruction,
                       Pending& pending) {
  if (instruction.isCollective() && !instruction.guard) pending = {};
  const ir::Operand* address = instruction.address();
  if (address == nullptr ||
      (!instruction.mayAccess(ir::Space::Shared) && !instruction.mayAccess(ir::Space::Global)) ||
      instruction.has(ir::Modifier::Nc) ||
      (address->base().isRegister() && isLanesOwn[address->base().id]))
    return false;

  if (instruction.is(ir::Opcode::Ld)) pending.add(instruction, Access::Load);
  if (!instruction.has(ir::Effect::WritesMemory) || pending.reachedBy(instruction).empty())
    return false;
  pending = {};
  return true;
}

/// Puts `bar.warp.sync` before each instruction that `needsSync(instruction, pending)` holds for.
class SyncInserter {
 public:
  using Step = std::function<bool(const ir::Instruction&, Pending&)>;

  SyncInserter(ir::Module& module, Step needsSync)
      : module_(module),
        kernel_(module.functions[0]),
        needsSync_(std::move(needsSync)),
        graph_(analysis::controlFlowOf(kernel_)),
        order_(analysis::reversePostorder(graph_, 0)) {}

  void run() {
    findPending();
    if (syncBeforeBranches()) findPending();
    for (const ir::BlockId block : order_) {
      std::vector<ir::Instruction> output;
      Pending pending = onEntry_[block];
      for (ir::Instruction& instruction : kernel_.blocks[block].instructions) {
        const Pending before = pending;
        if (needsSync_(instruction, pending)) addSync(output, instruction.location, before);
        output.push_back(std::move(instruction));
      }
      kernel_.blocks[block].instructions = std::move(output);
    }
  }

 private:
  void findPending() {
    onEntry_.assign(graph_.size(), {});
    for (bool changed = true; changed;) {
      changed = false;
      for (const ir::BlockId block : order_) {
        Pending pending = onEntry_[block];
        for (const ir::Instruction& instruction : kernel_.blocks[block].instructions)
          needsSync_(instruction, pending);
        for (const ir::BlockId next : graph_[block]) {
          const Pending joined{onEntry_[next].shared | pending.shared,
                               onEntry_[next].global | pending.global};
          changed |= joined != onEntry_[next];
          onEntry_[next] = joined;
        }
      }
    }
  }

  /// The first instruction of a block that conflicts with what came before the block.
  [[nodiscard]] const ir::Instruction* conflictOnEntry(ir::BlockId block) const {
    Pending inherited = onEntry_[block];
    Pending own;
    for (const ir::Instruction& instruction : kernel_.blocks[block].instructions) {
      if (needsSync_(instruction, own)) return nullptr;
      if (needsSync_(instruction, inherited)) return &instruction;
    }
    return nullptr;
  }

  /// The lanes that wrote may not be among those that take the arm that reads, so they meet before
  /// the branch. Returns whether any do.
  bool syncBeforeBranches() {
    const std::vector<analysis::Node> postDominators = analysis::immediatePostDominators(graph_);
    const analysis::Graph predecessors = analysis::reversed(graph_);
    bool hasAdded = false;
    for (const ir::BlockId block : order_) {
      for (const ir::BlockId arm : graph_[block]) {
        const bool isArm = predecessors[arm].size() == 1 && postDominators[block] != arm;
        const ir::Instruction* conflict = isArm ? conflictOnEntry(arm) : nullptr;
        if (conflict == nullptr) continue;
        addSync(kernel_.blocks[block].instructions, conflict->location, onEntry_[arm]);
        hasAdded = true;
        break;
      }
    }
    return hasAdded;
  }

  void addSync(std::vector<ir::Instruction>& code, Location location, const Pending& pending) {
    ir::Builder builder(module_, kernel_, code, location);
    keepLanesInStep(builder, pending.global.empty());
  }

  const ir::Module& module_;
  ir::Function& kernel_;
  const Step needsSync_;
  const analysis::Graph graph_;
  const std::vector<analysis::Node> order_;
  std::vector<Pending> onEntry_;
};

}  // namespace

bool isWarpSynchronous(const ir::Module& module, const ir::Instruction& instruction) {
  if (instruction.address() == nullptr) return false;
  return instruction.has(ir::Modifier::Volatile) ||
         (module.architecture < 70 && instruction.mayAccess(ir::Space::Shared));
}

void keepLanesInStep(ir::Builder& builder, bool ordersOnlyShared) {
  ir::Instruction& barrier = builder.emit({"bar", {ir::Modifier::Warp, ir::Modifier::Sync}},
                                          {ir::Operand::immediate(UINT32_MAX)});
  barrier.awaits = ir::Awaits::Nobody;
  barrier.ordersOnlyShared = ordersOnlyShared;
}

void synchronizeWarps(ir::Module& module) {
  SyncInserter(module, [&](const ir::Instruction& instruction, Pending& pending) {
    return step(module, instruction, pending);
  }).run();
}

void synchronizeBroadcasts(ir::Module& module) {
  bool usesWarps = false;
  ir::forEachInstruction(module.functions[0], [&](const ir::Instruction& instruction) {
    usesWarps |= instruction.has(ir::Effect::WarpCollective);
  });
  if (!usesWarps) return;
  const std::vector<bool> isLanesOwn = analysis::findLanesOwnRegisters(module.functions[0]);
  SyncInserter(module, [&](const ir::Instruction& instruction, Pending& pending) {
    return stepOverBroadcast(isLanesOwn, instruction, pending);
  }).run();
}

}  // namespace ptxvk::passes
