#pragma once

#include <cstdint>
#include <vector>

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::analysis {

using Node = uint32_t;
/// The successors of each node. No algorithm here recurses, so a graph may be of any depth.
using Graph = std::vector<std::vector<Node>>;

inline constexpr Node kNoNode = UINT32_MAX;

/// The blocks of a function, with each successor named once.
Graph controlFlowOf(const ir::Function& function);

Graph reversed(const Graph& graph);

/// The nodes that `root` reaches. In an acyclic graph this is a topological order.
std::vector<Node> reversePostorder(const Graph& graph, Node root);

/// Marks the nodes that any of `roots` reaches, themselves included.
std::vector<bool> reachableFrom(const Graph& graph, std::vector<Node> roots);

/// `kNoNode` for the root and for what it does not reach.
std::vector<Node> immediateDominators(const Graph& graph, Node root);

/// `kNoNode` where only the end of the function post-dominates. A loop with no way out is given
/// one.
std::vector<Node> immediatePostDominators(const Graph& graph);

/// The strongly connected components, in topological order.
std::vector<std::vector<Node>> stronglyConnectedComponents(const Graph& graph);

}  // namespace ptxvk::analysis
