#include "translator/ptx/analysis/loops.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "translator/ptx/analysis/regions.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {
namespace {

/// A deeper nest is taken as one loop, so that the time stays linear.
constexpr uint32_t kDeepest = 64;

void place(LoopNest& nest, RegionFinder& finder, const Region& region, uint32_t loop,
           uint32_t depth) {
  for (Region& part : finder.partsOf(region)) {
    const auto next = static_cast<uint32_t>(nest.order.size());
    if (part.headers.empty()) {
      nest.position[part.blocks[0]] = next;
      nest.innermost[part.blocks[0]] = loop;
      nest.order.push_back(part.blocks[0]);
      continue;
    }
    if (depth == kDeepest) finder.absorbInnerLoops(part);
    nest.loops.push_back(
        {part.headers, next, next + static_cast<uint32_t>(part.blocks.size()), loop});
    place(nest, finder, part, static_cast<uint32_t>(nest.loops.size() - 1), depth + 1);
  }
}

class ThreadFollower {
 public:
  ThreadFollower(const LoopNest& nest, Node branch, const std::vector<bool>& matters)
      : nest_(nest), branch_(branch), matters_(matters) {}

  void run(const std::function<bool(Node, uint32_t)>& visit,
           const std::function<void(Node)>& join) {
    for (const Node next : nest_.graph[branch_]) send(branch_, next, groupCount_++);
    while (!stops_.empty()) {
      const Stop stop = stops_.begin()->first;
      const Arrivals arrivals = stops_.begin()->second;
      stops_.erase(stops_.begin());
      if (join && arrivals.areSeveral) join(stop.block);
      if (join && stops_.empty()) return;
      const uint32_t group = arrivals.areSeveral ? groupCount_++ : arrivals.group;
      if (arrivals.loop != kNoNode) {
        runLoop(nest_.loops[arrivals.loop], stop.block, group, visit);
      } else if (visit(stop.block, group)) {
        for (const Node next : nest_.graph[stop.block]) send(stop.block, next, group);
      }
    }
  }

 private:
  /// A place where threads wait until all the code before it has run.
  struct Stop {
    uint32_t position;
    /// Where loops end together, the inner one repeats first.
    uint32_t tie;
    Node block;

    auto operator<=>(const Stop&) const = default;
  };
  struct Arrivals {
    uint32_t group;
    /// The loop that they enter or repeat there, if any.
    uint32_t loop;
    bool areSeveral = false;
  };

  void send(Node from, Node to, uint32_t group) {
    if (!matters_[to]) return;
    Stop stop{nest_.position[to], kNoNode, to};
    uint32_t started = kNoNode;
    for (uint32_t id = nest_.innermost[to]; id != kNoNode; id = nest_.loops[id].parent) {
      const LoopNest::Loop& loop = nest_.loops[id];
      if (!nest_.holds(loop, from)) {
        stop.position = loop.first;
        started = id;
        continue;
      }
      if (std::ranges::count(loop.headers, to) != 0) {
        stop = {loop.end, kNoNode - 1 - id, to};
        started = id;
      }
      break;
    }
    Arrivals& arrivals = stops_.try_emplace(stop, Arrivals{group, started}).first->second;
    arrivals.areSeveral |= arrivals.group != group;
  }

  void runLoop(const LoopNest::Loop& loop, Node start, uint32_t group,
               const std::function<bool(Node, uint32_t)>& visit) {
    std::set<Node> seen{start};
    for (std::vector<Node> pending{start}; !pending.empty();) {
      const Node block = pending.back();
      pending.pop_back();
      if (!visit(block, group)) continue;
      for (const Node next : nest_.graph[block]) {
        if (!nest_.holds(loop, next)) {
          send(block, next, group);
        } else if (seen.insert(next).second) {
          pending.push_back(next);
        }
      }
    }
  }

  const LoopNest& nest_;
  const Node branch_;
  const std::vector<bool>& matters_;
  std::map<Stop, Arrivals> stops_;
  uint32_t groupCount_ = 0;
};

}  // namespace

LoopNest::LoopNest(const ir::Function& function)
    : graph(controlFlowOf(function)), position(graph.size()), innermost(graph.size(), kNoNode) {
  std::vector<bool> isCollective;
  isCollective.reserve(graph.size());
  for (const ir::Block& block : function.blocks)
    isCollective.push_back(std::ranges::any_of(block.instructions, &ir::Instruction::isCollective));
  RegionFinder finder(graph, isCollective);
  Region whole{.blocks = std::vector<Node>(graph.size()), .entries = {0}};
  std::iota(whole.blocks.begin(), whole.blocks.end(), 0);
  place(*this, finder, whole, kNoNode, 0);
}

void LoopNest::followThreads(Node branch, const std::vector<bool>& matters,
                             const std::function<bool(Node, uint32_t)>& visit,
                             const std::function<void(Node)>& join) const {
  ThreadFollower(*this, branch, matters).run(visit, join);
}

Graph controllersOf(const Graph& graph, const std::vector<Node>& postDominators) {
  Graph controllers(graph.size());
  for (Node branch = 0; branch < graph.size(); ++branch) {
    if (graph[branch].size() < 2) continue;
    for (const Node next : graph[branch]) {
      for (Node at = next; at != postDominators[branch] && at != kNoNode; at = postDominators[at])
        controllers[at].push_back(branch);
    }
  }
  return controllers;
}

}  // namespace ptxvk::analysis
