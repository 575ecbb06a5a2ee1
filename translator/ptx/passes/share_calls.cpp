#include "translator/ptx/passes/share_calls.h"

#include <algorithm>
#include <map>

#include "translator/ptx/analysis/graph.h"
#include "translator/ptx/analysis/liveness.h"
#include "translator/ptx/analysis/memory_order.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/passes/coalesce_registers.h"

namespace ptxvk::passes {
namespace {

using analysis::kNoNode;
using ir::BlockId;
using ir::FunctionId;
using ir::Operand;
using ir::Terminator;

/// A smaller function costs no more than passing its arguments and resuming after it.
constexpr uint64_t kSmallestShared = 100;

/// A function together with all that it calls.
struct Summary {
  /// In instructions, once every call is inlined.
  uint64_t size = 0;
  bool meetsOtherThreads = false;
};

/// For each function, the blocks that each hold one call of it and nothing else.
using Sites = std::map<FunctionId, std::vector<BlockId>>;

/// An atomic that counts is not one that a thread repeats until another has acted.
bool takesTicket(const ir::Instruction& atomic) {
  const Operand& term = atomic.operands.back();
  return atomic.has(ir::Modifier::Inc) ||
         (atomic.has(ir::Modifier::Add) && term.isImmediate() && term.value != 0);
}

class CallSharer {
 public:
  CallSharer(ir::Module& module, FunctionId id, const std::vector<Summary>& summaries,
             uint64_t budget)
      : module_(module), function_(module.functions[id]), summaries_(summaries), budget_(budget) {}

  Summary run() {
    const std::map<BlockId, Sites> regions = findRegions();
    if (!regions.empty()) coalesceRegisters(function_, carriedRegisters(regions));
    for (const auto& [entry, sites] : regions) makeLoop(entry, sites);

    Summary summary;
    ir::forEachInstruction(function_, [&](const ir::Instruction& instruction) {
      const uint64_t size = instruction.is(ir::Opcode::Call) ? calleeOf(instruction).size : 1;
      summary.size = std::min<uint64_t>(summary.size + size, UINT32_MAX);
      summary.meetsOtherThreads |= meetsOtherThreads(instruction);
    });
    return summary;
  }

 private:
  [[nodiscard]] const Summary& calleeOf(const ir::Instruction& call) const {
    return summaries_[call.operands[1].id];
  }

  /// Threads drift apart in the loop, so it must hold nothing where they meet or may wait.
  [[nodiscard]] bool meetsOtherThreads(const ir::Instruction& instruction) const {
    if (instruction.is(ir::Opcode::Call)) return calleeOf(instruction).meetsOtherThreads;
    if (instruction.form->family == ir::Family::Atomic)
      return instruction.hasResult() && !takesTicket(instruction);
    return instruction.isCollective() ||
           (instruction.is(ir::Opcode::Ld) && analysis::isStrong(instruction));
  }

  [[nodiscard]] bool isWorthSharing(FunctionId callee, size_t calls) const {
    const uint64_t size = summaries_[callee].size;
    return size >= kSmallestShared && (calls - 1) * size > budget_;
  }

  /// Groups the calls by the block that is the one way into their loop.
  std::map<BlockId, Sites> findRegions() {
    std::map<FunctionId, size_t> calls;
    ir::forEachInstruction(function_, [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call)) ++calls[instruction.operands[1].id];
    });
    std::erase_if(calls, [&](const auto& c) { return !isWorthSharing(c.first, c.second); });
    if (calls.empty()) return {};
    const auto isSite = [&](const ir::Instruction& instruction) {
      return instruction.is(ir::Opcode::Call) && calls.contains(instruction.operands[1].id);
    };
    const auto isMeeting = [&](const ir::Instruction& instruction) {
      return !isSite(instruction) && meetsOtherThreads(instruction);
    };
    ir::isolateInstructions(function_, [&](const auto& i) { return isSite(i) || isMeeting(i); });
    // A loop needs a block before it.
    ir::splitBlock(function_, 0, 0);
    ir::removeUnreachableBlocks(function_);
    for (const ir::Block& block : function_.blocks)
      isExcluded_.push_back(isExcluded_.empty() ||
                            std::ranges::any_of(block.instructions, isMeeting));

    const analysis::Graph graph = analysis::controlFlowOf(function_);
    predecessors_ = analysis::reversed(graph);
    const std::vector<BlockId> dominators = analysis::immediateDominators(graph, 0);
    std::vector<BlockId> entries(graph.size());
    std::map<BlockId, Sites> regions;
    for (const BlockId block : analysis::reversePostorder(graph, 0)) {
      const BlockId above = dominators[block];
      const bool extends = above != kNoNode &&
                           std::ranges::none_of(between(above, {block}), [&](BlockId id) -> bool {
                             return isExcluded_[id];
                           });
      entries[block] = extends ? entries[above] : block;
      for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
        if (isSite(instruction))
          regions[entries[block]][instruction.operands[1].id].push_back(block);
      }
    }
    for (auto& region : regions) {
      std::erase_if(region.second,
                    [&](const auto& s) { return !isWorthSharing(s.first, s.second.size()); });
    }
    std::erase_if(regions, [](const auto& region) { return region.second.empty(); });
    return regions;
  }

  /// The blocks on the paths from `entry`, which dominates `ends`, to those.
  [[nodiscard]] std::set<BlockId> between(BlockId entry, std::vector<BlockId> ends) const {
    std::set<BlockId> blocks{entry};
    while (!ends.empty()) {
      const BlockId block = ends.back();
      ends.pop_back();
      if (blocks.insert(block).second)
        ends.insert(ends.end(), predecessors_[block].begin(), predecessors_[block].end());
    }
    return blocks;
  }

  /// Those that a loop writes and keeps for after a call or after its end.
  [[nodiscard]] std::set<ir::RegisterId> carriedRegisters(
      const std::map<BlockId, Sites>& regions) const {
    const auto live = analysis::liveOnEntry(function_);
    std::set<ir::RegisterId> carried;
    for (const auto& [entry, sites] : regions) {
      std::vector<BlockId> calls;
      for (const auto& callee : sites)
        calls.insert(calls.end(), callee.second.begin(), callee.second.end());
      const std::set<BlockId> blocks = between(entry, calls);
      std::set<ir::RegisterId> kept;
      for (const BlockId block : blocks) {
        for (const BlockId next : function_.blocks[block].terminator.targets) {
          if (!blocks.contains(next) || std::ranges::count(calls, block) != 0)
            kept.insert(live[next].begin(), live[next].end());
        }
      }
      for (const BlockId block : blocks) {
        for (const ir::Instruction& instruction : function_.blocks[block].instructions) {
          ir::forEachDefinition(instruction, [&](const Operand& reg) {
            if (kept.contains(reg.id)) carried.insert(reg.id);
          });
        }
      }
    }
    return carried;
  }

  ir::Builder builderAt(BlockId block, Location location) {
    return {module_, function_, function_.blocks[block].instructions, location};
  }

  void makeLoop(BlockId entry, const Sites& sites) {
    const BlockId start = ir::splitBlock(function_, entry, 0);
    const BlockId dispatch = function_.addBlock({.label = "resume"});
    function_.blocks[entry].terminator = Terminator::jump(dispatch);
    ir::Builder builder = builderAt(entry, function_.location);
    const Operand resumeAt =
        builder.compute("resume_at", {"mov", {}, {ir::Type::U32}}, {Operand::immediate(0)});
    Terminator table{Terminator::Kind::Table, resumeAt, {start}};
    for (const auto& [callee, blocks] : sites) {
      const BlockId shared =
          function_.addBlock({.label = "call", .terminator = Terminator::jump(dispatch)});
      const ir::Instruction call = addCall(shared, callee);
      for (const BlockId block : blocks) {
        const BlockId site = block == entry ? start : block;
        const ir::Instruction own = std::move(function_.blocks[site].instructions[0]);
        function_.blocks[site].instructions.clear();
        const BlockId after = ir::splitBlock(function_, site, 0);
        copyAll(builderAt(site, own.location), call.operands[2], own.operands[2]);
        builderAt(site, own.location).copy(resumeAt, Operand::immediate(table.targets.size()));
        function_.blocks[site].terminator = Terminator::jump(shared);
        copyAll(builderAt(after, own.location), own.operands[0], call.operands[0]);
        table.targets.push_back(after);
      }
    }
    function_.blocks[dispatch].terminator = std::move(table);
  }

  /// Calls a function with new registers for its arguments and results.
  ir::Instruction addCall(BlockId block, FunctionId id) {
    const ir::Function& callee = module_.functions[id];
    ir::Builder builder = builderAt(block, callee.location);
    const auto registersFor = [&](std::vector<Operand> formals, std::string_view name) {
      for (Operand& formal : formals)
        formal = builder.temporary(name, callee.registers[formal.id].type);
      return Operand::list(std::move(formals));
    };
    return builder.emit({"call"}, {registersFor(callee.results, "result"), Operand::function(id),
                                   registersFor(callee.parameters, "argument")});
  }

  static void copyAll(ir::Builder builder, const Operand& to, const Operand& from) {
    for (size_t i = 0; i < to.elements.size(); ++i) {
      if (to.elements[i].isRegister()) builder.copy(to.elements[i], from.elements[i]);
    }
  }

  const ir::Module& module_;
  ir::Function& function_;
  const std::vector<Summary>& summaries_;
  const uint64_t budget_;
  analysis::Graph predecessors_;
  /// The blocks that no loop may hold.
  std::vector<bool> isExcluded_;
};

}  // namespace

void shareLargeCalls(ir::Module& module, uint64_t budget) {
  std::vector<Summary> summaries(module.functions.size());
  for (auto id = static_cast<FunctionId>(summaries.size()); id-- > 0;)
    summaries[id] = CallSharer(module, id, summaries, budget).run();
}

}  // namespace ptxvk::passes
