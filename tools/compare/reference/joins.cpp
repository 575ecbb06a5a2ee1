#include "tools/compare/reference/joins.h"

#include <algorithm>

namespace ptxvk::reference {
namespace {

using ir::BlockId;
/// The successors of each block. One more node, the last, follows the blocks that have none.
using Edges = std::vector<std::vector<BlockId>>;

bool onlyEndsThread(const ir::Function& function, BlockId id) {
  using Kind = ir::Terminator::Kind;
  const ir::Block& block = function.blocks[id];
  const Kind kind = block.terminator.kind;
  return (kind == Kind::Exit || (kind == Kind::Return && function.isKernel)) &&
         (block.instructions.empty() || block.instructions.back().is(ir::Opcode::Trap));
}

/// The nodes that can reach the last, in the post-order of a search backwards from it.
std::vector<BlockId> searchFromEnd(const Edges& successors) {
  Edges unseen(successors.size());
  for (BlockId id = 0; id < successors.size(); ++id) {
    for (const BlockId next : successors[id]) unseen[next].push_back(id);
  }
  std::vector<BlockId> order;
  std::vector<bool> isSeen(successors.size());
  std::vector<BlockId> stack{static_cast<BlockId>(successors.size() - 1)};
  while (!stack.empty()) {
    std::vector<BlockId>& before = unseen[stack.back()];
    if (before.empty()) {
      order.push_back(stack.back());
      stack.pop_back();
      continue;
    }
    if (!isSeen[before.back()]) stack.push_back(before.back());
    isSeen[before.back()] = true;
    before.pop_back();
  }
  return order;
}

Edges edgesOf(const ir::Function& function) {
  const auto end = static_cast<BlockId>(function.blocks.size());
  Edges edges(end + 1);
  for (BlockId id = 0; id < end; ++id) {
    edges[id] = function.blocks[id].terminator.targets;
    std::erase_if(edges[id], [&](BlockId next) { return onlyEndsThread(function, next); });
    if (edges[id].empty()) edges[id] = {end};
  }
  std::vector<bool> canEnd(end + 1);
  for (const BlockId id : searchFromEnd(edges)) canEnd[id] = true;
  // A loop that has no other way out keeps those branches.
  for (BlockId id = 0; id < end; ++id) {
    if (!canEnd[id]) edges[id] = function.blocks[id].terminator.targets;
  }
  return edges;
}

}  // namespace

// The iterative algorithm of Cooper, Harvey and Kennedy, on the reversed graph.
std::vector<BlockId> joinsOf(const ir::Function& function) {
  const Edges edges = edgesOf(function);
  const std::vector<BlockId> order = searchFromEnd(edges);
  std::vector<size_t> rank(edges.size());
  for (size_t i = 0; i < order.size(); ++i) rank[order[i]] = i;
  const BlockId end = order.back();
  std::vector<BlockId> joins(edges.size(), kNoJoin);
  joins[end] = end;
  const auto common = [&](BlockId a, BlockId b) {
    while (a != b) {
      BlockId& earlier = rank[a] < rank[b] ? a : b;
      earlier = joins[earlier];
    }
    return a;
  };
  for (bool hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (size_t i = order.size() - 1; i-- > 0;) {
      BlockId join = kNoJoin;
      for (const BlockId next : edges[order[i]]) {
        if (joins[next] != kNoJoin) join = join == kNoJoin ? next : common(join, next);
      }
      hasChanged |= join != joins[order[i]];
      joins[order[i]] = join;
    }
  }
  std::ranges::replace(joins, end, kNoJoin);
  return joins;
}

}  // namespace ptxvk::reference
