#pragma once

#include <vector>

#include "translator/ptx/analysis/graph.h"

namespace ptxvk::analysis {

/// A loop's body, or the whole function. Without the edges into its headers, and with each inner
/// loop taken as one node, it is acyclic.
struct Region {
  std::vector<Node> blocks{};
  /// The blocks with a predecessor outside.
  std::vector<Node> entries{};
  /// Where an iteration starts.
  std::vector<Node> headers{};
  bool isCollective = false;

  /// Whether the first iteration starts where the others do.
  [[nodiscard]] bool hasOneWayIn() const { return entries.size() == 1 && headers == entries; }
};

/// Splits regions into single blocks and inner loops, and chooses each loop's headers.
class RegionFinder {
 public:
  RegionFinder(const Graph& graph, const std::vector<bool>& collective);

  /// The parts of a region in topological order. A part with no header is a single block.
  std::vector<Region> partsOf(const Region& region);

  /// Gives a loop enough headers to leave no loop inside it.
  void absorbInnerLoops(Region& loop) const;

 private:
  /// The region's graph over indices into `blocks`, without the edges into `cut`.
  Graph localGraph(const std::vector<Node>& blocks, const std::vector<Node>& cut);
  Region describeLoop(std::vector<Node> blocks);
  Node meetingPoint(const Region& loop);
  bool hasCycleThrough(const Region& loop, Node block, Node avoided);

  const Graph& graph_;
  const std::vector<bool>& collective_;
  Graph predecessors_;
  std::vector<Node> postDominator_;
  /// Each block's place in reverse postorder.
  std::vector<uint32_t> rank_;
  /// Scratch, `kNoNode` between calls.
  std::vector<Node> localIndex_;
};

}  // namespace ptxvk::analysis
