#include "translator/ptx/passes/coalesce_registers.h"

#include <algorithm>
#include <map>

#include "translator/ptx/analysis/liveness.h"

namespace ptxvk::passes {
namespace {

/// For each block where a register is live, the first and last position there. The entry of a block
/// is position 0, and its instructions follow.
using LiveRange = std::map<ir::BlockId, std::pair<size_t, size_t>>;

std::map<ir::RegisterId, LiveRange> liveRangesOf(const ir::Function& function,
                                                 const std::set<ir::RegisterId>& registers) {
  const auto live = analysis::liveOnEntry(function);
  std::map<ir::RegisterId, LiveRange> ranges;
  for (ir::BlockId id = 0; id < function.blocks.size(); ++id) {
    const ir::Block& block = function.blocks[id];
    size_t position = 0;
    const auto extend = [&](ir::RegisterId reg) {
      reg = function.storageOf(reg);
      if (registers.contains(reg))
        ranges[reg].try_emplace(id, position, position).first->second.second = position;
    };
    const auto mention = [&](const ir::Operand& operand) {
      if (operand.isRegister()) extend(operand.id);
    };
    std::ranges::for_each(live[id], extend);
    if (id == 0) std::ranges::for_each(function.parameters, mention);
    for (const ir::Instruction& instruction : block.instructions) {
      ++position;
      ir::forEachOperandLeaf(instruction, mention);
    }
    ++position;
    mention(block.terminator.selector);
    if (block.terminator.targets.empty()) std::ranges::for_each(function.results, mention);
    for (const ir::BlockId next : block.terminator.targets)
      std::ranges::for_each(live[next], extend);
  }
  return ranges;
}

bool overlaps(const LiveRange& taken, const LiveRange& range) {
  return std::ranges::any_of(range, [&](const auto& part) {
    const auto other = taken.find(part.first);
    return other != taken.end() && other->second.first <= part.second.second &&
           part.second.first <= other->second.second;
  });
}

}  // namespace

void coalesceRegisters(ir::Function& function, const std::set<ir::RegisterId>& candidates) {
  std::set<ir::RegisterId> storages;
  for (const ir::RegisterId id : candidates) storages.insert(function.storageOf(id));
  std::map<ir::RegisterId, LiveRange> survivors;
  std::map<ir::RegisterId, ir::RegisterId> merged;
  for (const auto& candidate : liveRangesOf(function, storages)) {
    const auto host = std::ranges::find_if(survivors, [&](const auto& survivor) {
      return function.registers[survivor.first].type == function.registers[candidate.first].type &&
             !overlaps(survivor.second, candidate.second);
    });
    if (host == survivors.end()) {
      survivors.insert(candidate);
      continue;
    }
    merged[candidate.first] = host->first;
    for (const auto& [block, span] : candidate.second) {
      auto& [first, last] = host->second.try_emplace(block, span).first->second;
      first = std::min(first, span.first);
      last = std::max(last, span.second);
    }
  }
  for (ir::RegisterId id = 0; id < function.registers.size(); ++id) {
    if (const auto host = merged.find(function.storageOf(id)); host != merged.end())
      function.registers[id].coalescedWith = host->second;
  }
}

}  // namespace ptxvk::passes
