// Each region's parts are placed along its dominator tree. A part with one predecessor goes into
// that branch's arm. Any other follows its immediate dominator, guarded by a flag unless it
// post-dominates that.

#include "translator/shader/structure/structurize.h"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "translator/ptx/analysis/regions.h"

namespace ptxvk::structure {
namespace {

using analysis::Graph;
using analysis::kNoNode;
using analysis::Region;
using analysis::RegionFinder;
using Kind = Statement::Kind;

/// Past this depth, blocks follow each other under flags instead of nesting.
constexpr uint32_t kFlatDepth = 24;
/// Past this one, a nest of loops becomes a single loop.
constexpr uint32_t kSingleLoopDepth = 32;
/// The position of an edge that passes every later part of its region.
constexpr uint32_t kPastTheEnd = UINT32_MAX;

enum class Placement : uint8_t { InArm, Next, Guarded };

struct Part {
  Region region;
  /// Its children in the dominator tree: those in its arms, then the others in topological order.
  std::vector<Node> children{};
  Placement placement = Placement::Next;
  /// Its place in the output, and the furthest place that an edge from its subtree goes to.
  uint32_t position = 0;
  uint32_t reach = 0;
  uint32_t depth = 0;

  [[nodiscard]] bool isLoop() const { return !region.headers.empty(); }
  [[nodiscard]] bool isFlat() const { return depth >= kFlatDepth; }
};

struct Shared {
  const Graph& graph;
  const std::vector<Convergence>& needs;
  RegionFinder finder;
  /// Whether an edge to the block sets its flag, as seen from the region being written.
  std::vector<bool> isFlagged;
  bool isTooDeep = false;
};

Statement moveFlag(Node from, Node to) {
  return {
      .kind = Kind::Guard, .flags = {from}, .body = {{Kind::ClearFlag, from}, {Kind::SetFlag, to}}};
}

class RegionWriter {
 public:
  RegionWriter(Shared& shared, const Region& region, uint32_t depth)
      : shared_(shared),
        graph_(shared.graph),
        region_(region),
        depth_(depth),
        headers_(region.headers.begin(), region.headers.end()) {
    for (Region& part : shared.finder.partsOf(region)) {
      for (const Node block : part.blocks) partOf_[block] = static_cast<Node>(parts_.size());
      parts_.push_back({std::move(part)});
    }
    usesBreak_ = canUseBreak();
    buildDominatorTree();
    measureReach();
    place();
  }

  void write(Statements& out) {
    if (headers_.empty()) return writeSequence(parts_[root()].children, out);
    Statement loop{.kind = Kind::Loop, .headers = region_.headers};
    if (!usesBreak_) loop.flags = region_.headers;
    for (const Node header : region_.headers) shared_.isFlagged[header] = !usesBreak_;
    if (!usesBreak_ && region_.hasOneWayIn())
      loop.body.push_back({Kind::ClearFlag, region_.headers[0]});
    writeSequence(parts_[root()].children, loop.body);
    // Threads that enter at the header sit out the first iteration, which brings the others there.
    const Node header = region_.headers[0];
    if (region_.isCollective && region_.entries.size() > 1 &&
        std::ranges::count(region_.entries, header) != 0) {
      const auto waiting = static_cast<Node>(header + graph_.size());
      out.push_back(moveFlag(header, waiting));
      loop.body.push_back(moveFlag(waiting, header));
    }
    out.push_back(std::move(loop));
  }

 private:
  /// An empty part that leads to every entry and header.
  [[nodiscard]] Node root() const { return static_cast<Node>(parts_.size() - 1); }

  /// The part that an edge leads to within this iteration, if any.
  [[nodiscard]] Node forwardTarget(Node block) const {
    const auto found = partOf_.find(block);
    return found == partOf_.end() || headers_.contains(block) ? kNoNode : found->second;
  }

  template <typename Visit>
  void forEachEdge(const Part& part, Visit visit) const {
    for (const Node block : part.region.blocks) {
      for (const Node next : graph_[block]) visit(next);
    }
  }

  /// `break` leaves only one loop, and only for the thread that runs it.
  [[nodiscard]] bool canUseBreak() const {
    bool can = region_.hasOneWayIn() && std::ranges::none_of(region_.blocks, [&](Node block) {
                 return shared_.needs[block] == Convergence::Masked;
               });
    for (const Part& part : parts_) {
      if (part.isLoop()) forEachEdge(part, [&](Node next) { can &= partOf_.contains(next); });
    }
    return can;
  }

  void buildDominatorTree() {
    parts_.emplace_back();
    Graph edges(parts_.size());
    for (const Node block : region_.entries) edges[root()].push_back(partOf_.at(block));
    for (const Node block : region_.headers) edges[root()].push_back(partOf_.at(block));
    for (Node id = 0; id < root(); ++id) {
      forEachEdge(parts_[id], [&](Node next) {
        if (const Node to = forwardTarget(next); to != kNoNode && to != id) edges[id].push_back(to);
      });
    }
    const Graph incoming = analysis::reversed(edges);
    const std::vector<Node> dominator = analysis::immediateDominators(edges, root());
    for (Node id = 0; id < root(); ++id) {
      const Part& parent = parts_[dominator[id]];
      const bool isBranch = dominator[id] != root() && !parent.isLoop() &&
                            graph_[parent.region.blocks[0]].size() == 2;
      if (isBranch && incoming[id].size() == 1) parts_[id].placement = Placement::InArm;
      parts_[dominator[id]].children.push_back(id);
    }
    for (std::vector<Node> pending{root()}; !pending.empty();) {
      Part& part = parts_[pending.back()];
      part.position = static_cast<uint32_t>(preorder_.size());
      preorder_.push_back(pending.back());
      pending.pop_back();
      std::stable_partition(part.children.begin(), part.children.end(),
                            [&](Node id) { return parts_[id].placement == Placement::InArm; });
      pending.insert(pending.end(), part.children.rbegin(), part.children.rend());
    }
  }

  // A child post-dominates its parent exactly when no edge from before it lands after it.
  void measureReach() {
    for (auto id = preorder_.rbegin(); *id != root(); ++id) {
      Part& part = parts_[*id];
      if (graph_[part.region.blocks[0]].empty()) part.reach = kPastTheEnd;
      forEachEdge(part, [&](Node next) {
        if (const Node to = forwardTarget(next); to != kNoNode) {
          part.reach = std::max(part.reach, parts_[to].position);
        } else if (!usesBreak_ || headers_.contains(next)) {
          part.reach = kPastTheEnd;
        }
      });
      for (const Node childId : part.children) {
        Part& child = parts_[childId];
        if (child.placement == Placement::Next && part.reach > child.position) {
          child.placement = Placement::Guarded;
        }
        part.reach = std::max(part.reach, child.reach);
      }
    }
  }

  void place() {
    parts_[root()].depth = depth_;
    const bool startsAnywhere = parts_[root()].children.size() > 1;
    for (const Node id : preorder_) {
      const Part& parent = parts_[id];
      for (const Node childId : parent.children) {
        Part& child = parts_[childId];
        const bool isFlattened = parent.isFlat() && id != root();
        if (isFlattened || (id == root() && startsAnywhere)) child.placement = Placement::Guarded;
        child.depth = parent.depth + (isFlattened || child.placement == Placement::Next ? 0 : 1);
        if (child.isLoop() && child.depth >= kSingleLoopDepth && !child.region.isCollective) {
          shared_.finder.absorbInnerLoops(child.region);
        }
        const bool isFlagged = child.placement == Placement::Guarded ||
                               (child.isLoop() && !child.region.hasOneWayIn());
        for (const Node entry : child.region.entries) shared_.isFlagged[entry] = isFlagged;
      }
    }
  }

  /// Writes parts and their subtrees. Only nesting recurses, so the stack stays shallow.
  void writeSequence(const std::vector<Node>& ids, Statements& out) {
    std::vector<Node> pending(ids.rbegin(), ids.rend());
    while (!pending.empty()) {
      const Part& part = parts_[pending.back()];
      pending.pop_back();
      std::vector<Node> followers;
      std::ranges::copy_if(part.children, std::back_inserter(followers),
                           [&](Node id) { return parts_[id].placement != Placement::InArm; });
      if (part.placement != Placement::Guarded) {
        writePart(part, out);
      } else {
        Statement guard{.kind = Kind::Guard, .flags = part.region.entries};
        // Only a loop comes here again. One with several ways in clears its flags itself.
        if (!headers_.empty() && (!part.isLoop() || part.region.hasOneWayIn())) {
          guard.body.push_back({Kind::ClearFlag, part.region.entries[0]});
        }
        writePart(part, guard.body);
        if (!part.isFlat()) writeSequence(std::exchange(followers, {}), guard.body);
        out.push_back(std::move(guard));
      }
      pending.insert(pending.end(), followers.rbegin(), followers.rend());
    }
  }

  void writePart(const Part& part, Statements& out) {
    if (part.isLoop()) {
      shared_.isTooDeep |= part.depth >= kDeepestNesting;
      if (!shared_.isTooDeep) RegionWriter(shared_, part.region, part.depth + 1).write(out);
      return;
    }
    const Node block = part.region.blocks[0];
    out.push_back({Kind::Code, block});
    if (graph_[block].size() == 1) writeEdge(graph_[block][0], out);
    if (graph_[block].size() != 2) return;

    Statement branch{Kind::If, block};
    writeEdge(graph_[block][0], branch.body);
    writeEdge(graph_[block][1], branch.otherwise);
    // After an arm that breaks, the other needs no `else`.
    const auto breaks = [](const Statements& arm) {
      return !arm.empty() && arm.back().kind == Kind::Break;
    };
    Statements rest;
    if (breaks(branch.body)) {
      rest.swap(branch.otherwise);
    } else if (breaks(branch.otherwise)) {
      rest.swap(branch.body);
    }
    if (!branch.body.empty() || !branch.otherwise.empty()) out.push_back(std::move(branch));
    std::ranges::move(rest, std::back_inserter(out));
  }

  void writeEdge(Node target, Statements& out) {
    if (shared_.isFlagged[target]) out.push_back({Kind::SetFlag, target});
    const Node to = forwardTarget(target);
    if (to != kNoNode && parts_[to].placement == Placement::InArm) writeSequence({to}, out);
    if (usesBreak_ && !partOf_.contains(target)) out.push_back({Kind::Break});
  }

  Shared& shared_;
  const Graph& graph_;
  const Region& region_;
  const uint32_t depth_;
  const std::unordered_set<Node> headers_;
  std::vector<Part> parts_;
  std::unordered_map<Node, Node> partOf_;
  std::vector<Node> preorder_;
  bool usesBreak_ = false;
};

}  // namespace

std::optional<Statements> structurize(const Graph& graph, const std::vector<Convergence>& needs) {
  std::vector<bool> collective;
  collective.reserve(needs.size());
  for (const Convergence need : needs) collective.push_back(need != Convergence::None);
  Shared shared{graph, needs, RegionFinder(graph, collective), std::vector<bool>(graph.size())};
  Region whole{.blocks = std::vector<Node>(graph.size()), .entries = {0}};
  std::iota(whole.blocks.begin(), whole.blocks.end(), 0);
  Statements statements;
  RegionWriter(shared, whole, 0).write(statements);
  if (shared.isTooDeep) return std::nullopt;
  return statements;
}

}  // namespace ptxvk::structure
