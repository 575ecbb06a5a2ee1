#include "translator/ptx/analysis/regions.h"

#include <algorithm>

namespace ptxvk::analysis {

RegionFinder::RegionFinder(const Graph& graph, const std::vector<bool>& collective)
    : graph_(graph),
      collective_(collective),
      predecessors_(reversed(graph)),
      postDominator_(immediatePostDominators(graph)),
      rank_(graph.size()),
      localIndex_(graph.size(), kNoNode) {
  uint32_t rank = 0;
  for (const Node block : reversePostorder(graph, 0)) rank_[block] = rank++;
}

Graph RegionFinder::localGraph(const std::vector<Node>& blocks, const std::vector<Node>& cut) {
  for (Node i = 0; i < blocks.size(); ++i) localIndex_[blocks[i]] = i;
  for (const Node block : cut) localIndex_[block] = kNoNode;
  Graph local(blocks.size());
  for (Node i = 0; i < blocks.size(); ++i) {
    for (const Node next : graph_[blocks[i]]) {
      if (localIndex_[next] != kNoNode) local[i].push_back(localIndex_[next]);
    }
  }
  for (const Node block : blocks) localIndex_[block] = kNoNode;
  return local;
}

std::vector<Region> RegionFinder::partsOf(const Region& region) {
  const Graph local = localGraph(region.blocks, region.headers);
  std::vector<Region> parts;
  for (std::vector<Node>& members : stronglyConnectedComponents(local)) {
    const bool isLoop =
        members.size() > 1 || std::ranges::count(local[members[0]], members[0]) != 0;
    for (Node& member : members) member = region.blocks[member];
    parts.push_back(isLoop ? describeLoop(std::move(members)) : Region{members, members});
  }
  return parts;
}

Region RegionFinder::describeLoop(std::vector<Node> blocks) {
  std::ranges::sort(blocks, {}, [&](Node block) { return rank_[block]; });
  Region loop{std::move(blocks)};
  for (const Node block : loop.blocks) localIndex_[block] = 0;
  const auto isOutside = [&](Node block) { return localIndex_[block] == kNoNode; };
  for (const Node block : loop.blocks) {
    if (std::ranges::any_of(predecessors_[block], isOutside)) loop.entries.push_back(block);
    loop.isCollective |= collective_[block];
  }
  for (const Node block : loop.blocks) localIndex_[block] = kNoNode;
  loop.headers = loop.isCollective ? std::vector{meetingPoint(loop)} : loop.entries;
  return loop;
}

// Threads wait for each other at the header. That is normally the entry. But compilers merge the
// headers of nested loops, and then threads must wait at the block that they all have to pass. So
// must threads that enter at different blocks.
Node RegionFinder::meetingPoint(const Region& loop) {
  const auto contains = [&](Node block) {
    return block != kNoNode && std::ranges::binary_search(loop.blocks, rank_[block], {},
                                                          [&](Node b) { return rank_[b]; });
  };
  const Node entry = loop.entries.front();
  Node last = entry;
  while (contains(postDominator_[last])) last = postDominator_[last];
  const bool alternate =
      last == entry || (!hasCycleThrough(loop, entry, last) && !hasCycleThrough(loop, last, entry));
  return alternate && loop.entries.size() == 1 ? entry : last;
}

bool RegionFinder::hasCycleThrough(const Region& loop, Node block, Node avoided) {
  const Graph local = localGraph(loop.blocks, {avoided});
  const auto index =
      static_cast<size_t>(std::ranges::find(loop.blocks, block) - loop.blocks.begin());
  return reachableFrom(local, local[index])[index];
}

void RegionFinder::absorbInnerLoops(Region& loop) const {
  loop.headers.clear();
  for (const Node block : loop.blocks) {
    const auto retreats = [&](Node from) { return rank_[from] >= rank_[block]; };
    if (std::ranges::any_of(predecessors_[block], retreats)) loop.headers.push_back(block);
  }
}

}  // namespace ptxvk::analysis
