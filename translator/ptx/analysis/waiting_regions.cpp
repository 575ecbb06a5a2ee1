#include "translator/ptx/analysis/waiting_regions.h"

#include <algorithm>
#include <set>
#include <utility>

#include "translator/ptx/analysis/uniformity.h"

namespace ptxvk::analysis {
namespace {

using ir::Instruction;

bool isBarrier(const Instruction& instruction) {
  return instruction.has(ir::Effect::BlockCollective);
}

bool mayEndSpin(const Instruction& instruction) {
  return instruction.has(ir::Effect::WritesMemory) && instruction.space() != ir::Space::Local;
}

bool isWarpWait(const Instruction& instruction) {
  return waitsForLanes(instruction) && !isBarrier(instruction);
}

std::vector<Node> blocksWith(const ir::Function& kernel, bool (*holds)(const Instruction&)) {
  std::vector<Node> blocks;
  for (Node block = 0; block < kernel.blocks.size(); ++block) {
    if (std::ranges::any_of(kernel.blocks[block].instructions, holds)) blocks.push_back(block);
  }
  return blocks;
}

void append(std::vector<Node>& list, std::span<const Node> more) {
  list.insert(list.end(), more.begin(), more.end());
}

/// The graph without the barriers at which the whole block stops.
Graph betweenBarriers(const ir::Function& kernel, Graph graph, const Uniformity& uniformity) {
  std::vector<bool> stops(graph.size());
  for (const Node block : blocksWith(kernel, isBarrier))
    stops[block] = uniformity.blocks[block] != Variance::Varying;
  for (Node block = 0; block < graph.size(); ++block)
    std::erase_if(graph[block], [&](Node next) { return stops[block] || stops[next]; });
  return graph;
}

/// Keeps the spins that may wait for a thread which cannot run meanwhile.
void sortSpins(const ir::Function& kernel, const LoopNest& nest, const Divergence* lanes,
               Progress progress, Waits& waits) {
  const Uniformity uniformity = analyzeUniformity(kernel);
  const Graph controllers = controllersOf(nest.graph, immediatePostDominators(nest.graph));
  std::vector<Node> acting = blocksWith(kernel, mayEndSpin);
  for (const SpinLoop& spin : waits.spins) append(acting, nest.blocksOf(nest.loops[spin.loop]));
  const std::vector<bool> mayAct =
      reachableFrom(reversed(betweenBarriers(kernel, nest.graph, uniformity)), std::move(acting));

  for (const SpinLoop& spin : std::exchange(waits.spins, {})) {
    const std::vector<bool> decides = reachableFrom(controllers, nest.loops[spin.loop].headers);
    std::vector<Node> branches;
    bool mayBlock = progress == Progress::None;
    for (Node block = 0; block < decides.size(); ++block) {
      if (!decides[block] || nest.graph[block].size() < 2) continue;
      const bool partsLanes = lanes != nullptr && lanes->branches[block] != 0;
      const bool partsThreads = uniformity.branches[block] == Variance::Varying;
      if (partsThreads) branches.push_back(block);
      mayBlock |= (progress == Progress::OtherWarps ? partsLanes : partsThreads) &&
                  std::ranges::count_if(nest.graph[block],
                                        [&](Node next) { return bool{mayAct[next]}; }) > 1;
    }
    (mayBlock ? waits.spins : waits.harmlessSpins).push_back(spin);
    if (mayBlock) append(waits.branches, branches);
  }
}

/// The blocks from a branch up to its post-dominator, if every way there has as many waits as the
/// others. Lanes are then in step again at the end.
std::optional<std::set<Node>> balancedArms(const ir::Function& kernel, const LoopNest& nest,
                                           const Graph& predecessors, Node branch, Node end,
                                           const MemberMasks& masks) {
  if (end == kNoNode || nest.graph[branch].size() < 2) return std::nullopt;
  std::unordered_map<Node, size_t> waitsBefore{{branch, 0}};
  std::set<Node> blocks;
  for (std::vector<Node> pending{branch}; !pending.empty();) {
    const Node block = pending.back();
    pending.pop_back();
    blocks.insert(block);
    size_t count = waitsBefore[block];
    for (const Instruction& instruction : kernel.blocks[block].instructions) {
      if (!waitsForLanes(instruction)) continue;
      if (isBarrier(instruction) || !masks.at(&instruction).isWholeWarp()) return std::nullopt;
      ++count;
    }
    for (const Node next : nest.graph[block]) {
      const auto [entry, isNew] = waitsBefore.emplace(next, count);
      if (entry->second != count) return std::nullopt;
      if (isNew && next != end) pending.push_back(next);
    }
  }
  for (const Node block : blocks) {
    const auto isOutside = [&](Node from) { return !blocks.contains(from); };
    if (block != branch && std::ranges::any_of(predecessors[block], isOutside)) return std::nullopt;
  }
  return blocks;
}

std::optional<std::vector<bool>> inBalancedArms(const ir::Function& kernel, const LoopNest& nest,
                                                const Waits& waits) {
  if (!waits.spins.empty()) return std::nullopt;
  const Graph predecessors = reversed(nest.graph);
  const std::vector<Node> postDominators = immediatePostDominators(nest.graph);
  std::vector<bool> isInside(nest.graph.size());
  for (const Node branch : waits.rendezvous) {
    const auto arms =
        balancedArms(kernel, nest, predecessors, branch, postDominators[branch], waits.masks);
    if (!arms) return std::nullopt;
    for (const Node block : *arms) isInside[block] = true;
  }
  return isInside;
}

/// From where threads part to the last thing that one of them may be waited for.
std::vector<bool> upToLastAwaited(const ir::Function& kernel, const LoopNest& nest,
                                  const Waits& waits) {
  std::vector<Node> starts = waits.rendezvous;
  append(starts, waits.branches);
  for (const SpinLoop& spin : waits.spins) append(starts, nest.blocksOf(nest.loops[spin.loop]));
  std::vector<Node> ends = starts;
  append(ends, blocksWith(kernel, isWarpWait));
  if (!waits.spins.empty()) append(ends, blocksWith(kernel, mayEndSpin));

  const Uniformity uniformity = analyzeUniformity(kernel);
  const Graph graph = betweenBarriers(kernel, nest.graph, uniformity);
  std::vector<bool> isInside = reachableFrom(graph, std::move(starts));
  const std::vector<bool> leadsToEnd = reachableFrom(reversed(graph), std::move(ends));
  for (Node block = 0; block < graph.size(); ++block)
    isInside[block] = isInside[block] && leadsToEnd[block];
  for (const Node block : blocksWith(kernel, isBarrier))
    isInside[block] = isInside[block] && uniformity.blocks[block] == Variance::Varying;
  return isInside;
}

void findWaitsInStep(const ir::Function& kernel, const LoopNest& nest,
                     const Definitions& definitions, Divergence lanes, Waits& waits) {
  // Lanes that meet from different iterations disagree even about a loop's counter.
  for (Node block = 0; block < nest.graph.size(); ++block)
    lanes.branches[block] = nest.graph[block].size() > 1 ? kAllLaneBits : 0;
  const Rendezvous rendezvous = findRendezvous(kernel, nest, definitions, lanes, waits.masks);
  const auto passBlock = [&](Node block, bool isInStep) {
    for (const Instruction& instruction : kernel.blocks[block].instructions) {
      if (!waitsForLanes(instruction)) continue;
      const MemberMask& mask = waits.masks.at(&instruction);
      if (isInStep && mask.isAgreed && !isBarrier(instruction)) {
        waits.inStep.insert(&instruction);
        continue;
      }
      waits.inStep.erase(&instruction);
      isInStep = !isBarrier(instruction) && mask.isWholeWarp() && !rendezvous.pairsAny &&
                 !rendezvous.paired.contains(&instruction);
    }
    return isInStep && lanes.branches[block] == 0;
  };
  // Lanes may yield at different times in a spin.
  std::vector<Node> pending{0};
  for (const SpinLoop& spin : waits.spins) append(pending, nest.loops[spin.loop].headers);
  for (const Node block : nest.order) {
    if (!passBlock(block, true)) append(pending, nest.graph[block]);
  }
  for (std::vector<bool> isApart(nest.graph.size()); !pending.empty();) {
    const Node block = pending.back();
    pending.pop_back();
    if (isApart[block]) continue;
    isApart[block] = true;
    if (!passBlock(block, false)) append(pending, nest.graph[block]);
  }
}

}  // namespace

Waits findWaits(const ir::Module& module, const LoopNest& nest, Progress progress,
                bool rowsFillWarps) {
  const ir::Function& kernel = module.functions[0];
  const Definitions definitions(kernel);
  Waits waits{.spins = findSpinLoops(kernel, nest, definitions, findPollingFunctions(module))};
  std::vector<Node> waiting = blocksWith(kernel, isWarpWait);
  for (const SpinLoop& spin : waits.spins) append(waiting, nest.blocksOf(nest.loops[spin.loop]));
  if (waiting.empty()) return waits;

  // Before sm_70, the lanes of a warp cannot wait for each other.
  std::optional<Divergence> lanes;
  if (module.architecture >= 70) {
    lanes =
        analyzeDivergence(kernel, nest, definitions,
                          reachableFrom(reversed(nest.graph), std::move(waiting)), rowsFillWarps);
    waits.masks = findMemberMasks(kernel, definitions, *lanes);
    waits.rendezvous = findRendezvous(kernel, nest, definitions, *lanes, waits.masks).blocks;
  }
  if (!waits.spins.empty()) sortSpins(kernel, nest, lanes ? &*lanes : nullptr, progress, waits);
  if (lanes && waits.needsScheduling()) findWaitsInStep(kernel, nest, definitions, *lanes, waits);
  return waits;
}

void keepBalancedRendezvous(const ir::Function& kernel, const LoopNest& nest, Waits& waits) {
  const Graph predecessors = reversed(nest.graph);
  const std::vector<Node> ends = immediatePostDominators(nest.graph);
  std::erase_if(waits.rendezvous, [&](Node branch) {
    return !balancedArms(kernel, nest, predecessors, branch, ends[branch], waits.masks);
  });
}

std::vector<std::vector<Node>> findWaitingRegions(const ir::Function& kernel, const LoopNest& nest,
                                                  const Waits& waits) {
  std::optional<std::vector<bool>> isInside = inBalancedArms(kernel, nest, waits);
  if (!isInside) isInside = upToLastAwaited(kernel, nest, waits);
  Graph neighbours(nest.graph.size());
  for (Node block = 0; block < neighbours.size(); ++block) {
    for (const Node next : nest.graph[block]) {
      if (!(*isInside)[block] || !(*isInside)[next]) continue;
      neighbours[block].push_back(next);
      neighbours[next].push_back(block);
    }
  }
  std::vector<std::vector<Node>> regions = stronglyConnectedComponents(neighbours);
  std::erase_if(regions, [&](const std::vector<Node>& blocks) { return !(*isInside)[blocks[0]]; });
  for (std::vector<Node>& blocks : regions)
    std::ranges::sort(blocks, {}, [&](Node block) { return nest.position[block]; });
  return regions;
}

}  // namespace ptxvk::analysis
