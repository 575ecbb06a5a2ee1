#include "translator/ptx/analysis/graph.h"

#include <algorithm>
#include <numeric>

#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {
namespace {

/// Calls `enter(node, parent)` and `leave(node)` on the nodes not yet `seen`.
template <typename Enter, typename Leave>
void depthFirst(const Graph& graph, Node root, std::vector<bool>& seen, Enter enter, Leave leave) {
  if (seen[root]) return;
  seen[root] = true;
  enter(root, kNoNode);
  std::vector<std::pair<Node, size_t>> stack{{root, 0}};
  while (!stack.empty()) {
    auto& [node, visited] = stack.back();
    if (visited == graph[node].size()) {
      leave(node);
      stack.pop_back();
      continue;
    }
    // Last successor first, so that a reverse postorder lists them as written.
    const Node next = graph[node][graph[node].size() - ++visited];
    if (seen[next]) continue;
    seen[next] = true;
    enter(next, node);
    stack.emplace_back(next, 0);
  }
}

void appendPostorder(const Graph& graph, Node root, std::vector<bool>& seen,
                     std::vector<Node>& order) {
  depthFirst(
      graph, root, seen, [](Node, Node) {}, [&](Node node) { order.push_back(node); });
}

/// The forest of Lengauer and Tarjan's algorithm, over depth-first numbers.
class SemidominatorForest {
 public:
  explicit SemidominatorForest(size_t size) : semi(size), ancestor_(size, kNoNode) {
    std::iota(semi.begin(), semi.end(), 0);
    best_ = semi;
  }

  void link(Node parent, Node child) { ancestor_[child] = parent; }

  /// The node with the least semidominator on the path from `node` up to its tree's root.
  Node evaluate(Node node) {
    if (ancestor_[node] == kNoNode) return node;
    path_.clear();
    for (Node at = node; ancestor_[ancestor_[at]] != kNoNode; at = ancestor_[at])
      path_.push_back(at);
    for (auto at = path_.rbegin(); at != path_.rend(); ++at) {
      const Node above = ancestor_[*at];
      if (semi[best_[above]] < semi[best_[*at]]) best_[*at] = best_[above];
      ancestor_[*at] = ancestor_[above];
    }
    return best_[node];
  }

  std::vector<Node> semi;

 private:
  std::vector<Node> ancestor_;
  std::vector<Node> best_;
  std::vector<Node> path_;
};

}  // namespace

Graph controlFlowOf(const ir::Function& function) {
  Graph graph(function.blocks.size());
  std::vector<Node> lastSource(graph.size(), kNoNode);
  for (Node node = 0; node < graph.size(); ++node) {
    for (const Node target : function.blocks[node].terminator.targets) {
      if (lastSource[target] != node) graph[node].push_back(target);
      lastSource[target] = node;
    }
  }
  return graph;
}

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (Node node = 0; node < graph.size(); ++node) {
    for (const Node next : graph[node]) result[next].push_back(node);
  }
  return result;
}

std::vector<Node> reversePostorder(const Graph& graph, Node root) {
  std::vector<bool> seen(graph.size());
  std::vector<Node> order;
  appendPostorder(graph, root, seen, order);
  std::reverse(order.begin(), order.end());
  return order;
}

std::vector<bool> reachableFrom(const Graph& graph, std::vector<Node> roots) {
  std::vector<bool> seen(graph.size());
  while (!roots.empty()) {
    const Node node = roots.back();
    roots.pop_back();
    if (!seen[node]) roots.insert(roots.end(), graph[node].begin(), graph[node].end());
    seen[node] = true;
  }
  return seen;
}

std::vector<Node> immediateDominators(const Graph& graph, Node root) {
  std::vector<Node> nodeAt;
  std::vector<Node> parent;
  std::vector<Node> numberOf(graph.size(), kNoNode);
  std::vector<bool> seen(graph.size());
  const auto enter = [&](Node node, Node from) {
    numberOf[node] = static_cast<Node>(nodeAt.size());
    nodeAt.push_back(node);
    parent.push_back(from == kNoNode ? kNoNode : numberOf[from]);
  };
  depthFirst(graph, root, seen, enter, [](Node) {});

  const Graph predecessors = reversed(graph);
  SemidominatorForest forest(nodeAt.size());
  std::vector<Node> dominator(nodeAt.size());
  Graph waiting(nodeAt.size());
  for (auto number = static_cast<Node>(nodeAt.size() - 1); number > 0; --number) {
    Node& semi = forest.semi[number];
    for (const Node from : predecessors[nodeAt[number]]) {
      if (seen[from]) semi = std::min(semi, forest.semi[forest.evaluate(numberOf[from])]);
    }
    waiting[semi].push_back(number);
    forest.link(parent[number], number);
    for (const Node other : waiting[parent[number]]) {
      const Node best = forest.evaluate(other);
      dominator[other] = forest.semi[best] < forest.semi[other] ? best : parent[number];
    }
    waiting[parent[number]].clear();
  }

  std::vector<Node> result(graph.size(), kNoNode);
  for (Node number = 1; number < nodeAt.size(); ++number) {
    if (dominator[number] != forest.semi[number]) dominator[number] = dominator[dominator[number]];
    result[nodeAt[number]] = nodeAt[dominator[number]];
  }
  return result;
}

std::vector<Node> immediatePostDominators(const Graph& graph) {
  const auto end = static_cast<Node>(graph.size());
  Graph backward = reversed(graph);
  backward.emplace_back();
  std::vector<bool> reachesEnd(graph.size());
  const auto components = stronglyConnectedComponents(graph);
  for (auto component = components.rbegin(); component != components.rend(); ++component) {
    const bool leaves = std::ranges::any_of(*component, [&](Node node) {
      return std::ranges::any_of(graph[node], [&](Node next) { return bool{reachesEnd[next]}; });
    });
    if (!leaves) backward[end].push_back(component->front());
    for (const Node node : *component) reachesEnd[node] = true;
  }
  std::vector<Node> result = immediateDominators(backward, end);
  result.pop_back();
  std::replace(result.begin(), result.end(), end, kNoNode);
  return result;
}

std::vector<std::vector<Node>> stronglyConnectedComponents(const Graph& graph) {
  std::vector<bool> seen(graph.size());
  std::vector<Node> order;
  for (Node node = 0; node < graph.size(); ++node) appendPostorder(graph, node, seen, order);

  const Graph backward = reversed(graph);
  seen.assign(graph.size(), false);
  std::vector<std::vector<Node>> components;
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    if (seen[*node]) continue;
    std::vector<Node>& members = components.emplace_back();
    depthFirst(
        backward, *node, seen, [&](Node member, Node) { members.push_back(member); }, [](Node) {});
  }
  return components;
}

}  // namespace ptxvk::analysis
