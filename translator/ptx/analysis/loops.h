#pragma once

#include <functional>
#include <span>

#include "translator/ptx/analysis/graph.h"

namespace ptxvk::analysis {

/// The loops of a function, as the structurizer will find them.
class LoopNest {
 public:
  struct Loop {
    std::vector<Node> headers;
    /// Its blocks lie between these places in `order`.
    uint32_t first = 0;
    uint32_t end = 0;
    uint32_t parent = kNoNode;
  };

  explicit LoopNest(const ir::Function& function);

  [[nodiscard]] bool holds(const Loop& loop, Node block) const {
    return position[block] >= loop.first && position[block] < loop.end;
  }
  [[nodiscard]] std::span<const Node> blocksOf(const Loop& loop) const {
    return std::span(order).subspan(loop.first, loop.end - loop.first);
  }

  /// Follows the threads that part ways at the end of `branch`. Each block is visited with the
  /// number of a group of threads that are there together, which may be several in turn. Threads
  /// go no further than a block for which `visit` returns false.
  ///
  /// If `join` is given, it is told of each block where groups unite, and the walk ends once only
  /// one is left. Blocks for which `matters` is false are left out.
  void followThreads(Node branch, const std::vector<bool>& matters,
                     const std::function<bool(Node, uint32_t)>& visit,
                     const std::function<void(Node)>& join = {}) const;

  const Graph graph;
  /// The blocks in the order of structured code, and each block's place in that.
  std::vector<Node> order;
  std::vector<uint32_t> position;
  /// Each comes before those inside it.
  std::vector<Loop> loops;
  /// For each block, the index of a loop or `kNoNode`.
  std::vector<uint32_t> innermost;
};

/// For each block, the branches that decide whether it runs.
Graph controllersOf(const Graph& graph, const std::vector<Node>& postDominators);

}  // namespace ptxvk::analysis
