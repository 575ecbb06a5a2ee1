#include "translator/shader/structure/structurize.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace ptxvk::structure {
namespace {

using analysis::Graph;
using analysis::kNoNode;
using Kind = Statement::Kind;
using Trace = std::vector<Node>;

constexpr size_t kLongestTrace = 300;

/// Any shape, irreducible ones too, with everything reachable and no edge to the entry.
Graph randomGraph(std::mt19937& random, Node size) {
  Graph graph(size);
  const auto link = [&](Node from, Node to) {
    if (graph[from].size() == 2 || std::ranges::count(graph[from], to) != 0) return false;
    graph[from].insert(random() % 2 == 0 ? graph[from].begin() : graph[from].end(), to);
    return true;
  };
  const Node span = 1 + random() % size;
  for (Node node = 1; node < size; ++node) {
    while (!link(node - 1 - random() % std::min(node, span), node)) {
    }
  }
  for (size_t extra = random() % (size_t{2} * size); extra > 0; --extra) {
    const Node from = random() % (size - 1);
    link(from,
         random() % 3 == 0 ? 1 + random() % (size - 1) : from + 1 + random() % (size - 1 - from));
  }
  return graph;
}

/// The way that one thread takes, by a seed.
Trace walk(const Graph& graph, uint32_t seed) {
  std::minstd_rand random(seed + 1);
  Trace trace{0};
  while (trace.size() < kLongestTrace && !graph[trace.back()].empty()) {
    trace.push_back(graph[trace.back()][(random() >> 8) % graph[trace.back()].size()]);
  }
  return trace;
}

/// Runs structured code for threads in lockstep, each of which tries to follow its trace.
class Machine {
 public:
  Machine(const Graph& graph, std::vector<Trace> traces)
      : graph_(graph), traces_(std::move(traces)), ran_(traces_.size()), flags_(2 * graph.size()) {}

  using Lanes = uint32_t;

  void run(const Statements& statements, Lanes lanes) {
    for (const Statement& statement : statements) {
      lanes &= ~(broken_ | cutShort_);
      if (lanes == 0) return;
      switch (statement.kind) {
        case Kind::Code: visit(statement.block, lanes); break;
        case Kind::If: {
          const Lanes taken = lanes & headedFor(graph_[statement.block][0]);
          run(statement.body, taken);
          run(statement.otherwise, lanes & ~taken);
          break;
        }
        case Kind::Guard: run(statement.body, lanes & flagged(statement)); break;
        case Kind::Loop: loop(statement, lanes); break;
        case Kind::SetFlag: flags_[statement.block] |= lanes; break;
        case Kind::ClearFlag: flags_[statement.block] &= ~lanes; break;
        case Kind::Break: broken_ |= lanes; break;
      }
    }
  }

  [[nodiscard]] const std::vector<Trace>& ran() const { return ran_; }
  /// Each block that ran, and with which lanes.
  [[nodiscard]] const std::vector<std::pair<Node, Lanes>>& visits() const { return visits_; }

 private:
  void visit(Node block, Lanes lanes) {
    visits_.emplace_back(block, lanes);
    for (size_t lane = 0; lane < ran_.size(); ++lane) {
      if ((lanes >> lane & 1) != 0) ran_[lane].push_back(block);
      if (ran_[lane].size() == kLongestTrace) cutShort_ |= 1U << lane;
    }
  }

  [[nodiscard]] Lanes headedFor(Node block) const {
    Lanes lanes = 0;
    for (size_t lane = 0; lane < ran_.size(); ++lane) {
      if (ran_[lane].size() < traces_[lane].size() && traces_[lane][ran_[lane].size()] == block)
        lanes |= 1U << lane;
    }
    return lanes;
  }

  [[nodiscard]] Lanes flagged(const Statement& statement) const {
    Lanes lanes = 0;
    for (const Node block : statement.flags) lanes |= flags_[block];
    return lanes;
  }

  void loop(const Statement& statement, Lanes lanes) {
    const Lanes outerBroken = broken_;
    while (lanes != 0) {
      run(statement.body, lanes);
      lanes &= ~(broken_ | cutShort_) & (statement.flags.empty() ? ~0U : flagged(statement));
    }
    broken_ = outerBroken;
  }

  const Graph& graph_;
  std::vector<Trace> traces_;
  std::vector<Trace> ran_;
  std::vector<Lanes> flags_;
  std::vector<std::pair<Node, Lanes>> visits_;
  Lanes broken_ = 0;
  Lanes cutShort_ = 0;
};

struct Shape {
  size_t statements = 0;
  size_t depth = 0;
  Trace blocks;
};

void measure(const Statements& statements, size_t depth, Shape& shape) {
  for (const Statement& statement : statements) {
    ++shape.statements;
    shape.depth = std::max(shape.depth, depth);
    if (statement.kind == Kind::Code) shape.blocks.push_back(statement.block);
    measure(statement.body, depth + 1, shape);
    measure(statement.otherwise, depth + 1, shape);
  }
}

void checkProperties(const Graph& graph, const std::vector<Convergence>& needs) {
  const std::optional<Statements> statements = structurize(graph, needs);
  ASSERT_TRUE(statements);
  Shape shape;
  measure(*statements, 0, shape);
  std::ranges::sort(shape.blocks);
  Trace each(graph.size());
  std::iota(each.begin(), each.end(), 0);
  ASSERT_EQ(shape.blocks, each) << "every block appears exactly once";
  ASSERT_LE(shape.statements, 9 * graph.size());
  ASSERT_LE(shape.depth, kDeepestNesting + 2);

  std::vector<Trace> traces;
  for (uint32_t seed = 0; seed < 8; ++seed) traces.push_back(walk(graph, seed));
  Machine machine(graph, traces);
  machine.run(*statements, 0xff);
  ASSERT_EQ(machine.ran(), traces);
}

TEST(Structurize, RandomGraphsKeepTheirTraces) {
  for (uint32_t seed = 0; seed < 6000; ++seed) {
    std::mt19937 random(seed);
    const bool isLarge = seed % 20 == 0;
    const Graph graph = randomGraph(random, 2 + random() % (isLarge ? 600 : 40));
    std::vector<Convergence> needs(graph.size());
    if (!isLarge && seed % 2 == 1)
      std::generate(needs.begin(), needs.end(), [&] {
        return random() % 4 != 0 ? Convergence::None
               : seed % 4 == 1   ? Convergence::Masked
                                 : Convergence::Native;
      });
    ASSERT_NO_FATAL_FAILURE(checkProperties(graph, needs)) << "seed " << seed;
  }
}

TEST(Structurize, ThreadsMeetAtEveryPostDominatorOutsideLoops) {
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    std::mt19937 random(seed);
    const Graph graph = randomGraph(random, 2 + random() % 30);
    std::vector<Trace> traces;
    for (uint32_t lane = 0; lane < 8; ++lane) traces.push_back(walk(graph, lane));
    if (std::ranges::any_of(traces, [](const Trace& t) { return t.size() == kLongestTrace; }))
      continue;
    Machine machine(graph, traces);
    machine.run(*structurize(graph, std::vector(graph.size(), Convergence::Masked)), 0xff);
    const std::vector<Node> postDominator = analysis::immediatePostDominators(graph);
    for (Node block = 0; block != kNoNode; block = postDominator[block]) {
      if (analysis::reachableFrom(graph, graph[block])[block]) continue;
      ASSERT_EQ(std::ranges::count(machine.visits(), std::pair{block, 0xffU}), 1)
          << "seed " << seed;
    }
  }
}

TEST(Structurize, ThreadsThatEnterALoopAtDifferentBlocksMeetAtTheOneThatAllPass) {
  using enum Convergence;
  for (const Graph& graph : {Graph{{1, 2}, {2}, {1, 3}, {}}, Graph{{2, 1}, {2}, {1, 3}, {}},
                             Graph{{2, 1}, {2}, {3, 1}, {}}}) {
    Machine machine(graph, {{0, 1, 2, 1, 2, 3}, {0, 2, 1, 2, 3}});
    machine.run(*structurize(graph, {None, None, Native, None}), 3);
    EXPECT_EQ(std::ranges::count(machine.visits(), std::pair{2U, 3U}), 2);
  }
}

TEST(Structurize, ThreadsMeetAtACollectiveBlockWhoseLoopSharesItsHeader) {
  // Block 1 heads both an inner loop of its own and an outer one through block 2.
  const Graph graph{{1}, {1, 2}, {1, 3}, {}};
  Machine machine(graph, {{0, 1, 2, 1, 1, 1, 2, 3}, {0, 1, 1, 2, 1, 2, 3}});
  using enum Convergence;
  machine.run(*structurize(graph, {None, None, Masked, None}), 3);
  EXPECT_EQ(std::ranges::count(machine.visits(), std::pair{2U, 3U}), 2);
}

TEST(Structurize, HugeLaddersAndLoopNestsStayLinearAndShallow) {
  constexpr Node kSize = 100000;
  Graph ladder(kSize);
  for (Node node = 0; node + 2 < kSize; ++node) ladder[node] = {node + 1, node + 2};
  ladder[kSize - 2] = {kSize - 1};
  checkProperties(ladder, std::vector<Convergence>(kSize));

  constexpr Node kLoops = 2000;
  Graph nest(2 * kLoops + 2);
  for (Node node = 0; node <= 2 * kLoops; ++node) nest[node] = {node + 1};
  for (Node loop = 1; loop <= kLoops; ++loop) nest[2 * kLoops + 1 - loop].push_back(loop);
  checkProperties(nest, std::vector<Convergence>(nest.size()));
}

TEST(Dominators, AgreeWithTheirDefinition) {
  for (uint32_t seed = 0; seed < 500; ++seed) {
    std::mt19937 random(seed);
    const Graph graph = randomGraph(random, 2 + random() % 25);
    const std::vector<Node> dominator = analysis::immediateDominators(graph, 0);
    for (Node removed = 0; removed < graph.size(); ++removed) {
      Graph cut = graph;
      cut[removed].clear();
      const std::vector<bool> reached = analysis::reachableFrom(cut, {0});
      for (Node node = 0; node < graph.size(); ++node) {
        Node above = dominator[node];
        while (above != kNoNode && above != removed) above = dominator[above];
        ASSERT_EQ(above == removed, !reached[node]) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace ptxvk::structure
