#include "translator/ptx/analysis/uniformity.h"

#include <algorithm>

#include "translator/ptx/analysis/graph.h"
#include "translator/ptx/analysis/memory_order.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {
namespace {

using ir::Opcode;
using ir::Space;

/// The variance of a result whose sources are all uniform.
Variance ownVariance(const ir::Instruction& instruction) {
  if (instruction.is(Opcode::Ld)) {
    if (instruction.isReadOnly()) return Variance::Uniform;
    if (instruction.mayAccess(Space::Local)) return Variance::Varying;
    if (isStrong(instruction)) return Variance::AmongLive;
    return instruction.space() == Space::Shared ? Variance::Uniform : Variance::Loaded;
  }
  if (instruction.has(ir::Effect::WritesMemory) || instruction.has(ir::Effect::WarpCollective)) {
    return Variance::Varying;
  }
  return instruction.has(ir::Effect::ReadsMemory) ? Variance::AmongLive : Variance::Uniform;
}

class UniformitySolver {
 public:
  explicit UniformitySolver(const ir::Function& kernel)
      : kernel_(kernel),
        graph_(controlFlowOf(kernel)),
        postDominator_(immediatePostDominators(graph_)),
        result_{std::vector<Variance>(kernel.registers.size()),
                std::vector<Variance>(graph_.size()), std::vector<Variance>(graph_.size())} {}

  Uniformity run() {
    findObservableBlocks();
    const std::vector<Node> order = reversePostorder(graph_, 0);
    while (changed_) {
      changed_ = false;
      for (const Node block : order) {
        for (const ir::Instruction& instruction : kernel_.blocks[block].instructions) {
          visit(instruction, block);
        }
        visitBranch(block);
      }
    }
    return std::move(result_);
  }

 private:
  void findObservableBlocks() {
    std::vector<Node> acting;
    for (Node block = 0; block < graph_.size(); ++block) {
      const bool acts = std::ranges::any_of(kernel_.blocks[block].instructions, [](const auto& i) {
        return i.isCollective() || i.has(ir::Effect::WritesMemory);
      });
      if (acts) acting.push_back(block);
    }
    isObservable_ = reachableFrom(reversed(graph_), std::move(acting));
  }

  bool raise(Variance& variance, Variance to) {
    if (to <= variance) return false;
    variance = to;
    return changed_ = true;
  }

  [[nodiscard]] Variance varianceOf(const ir::Operand& operand) const {
    if (operand.isRegister()) return result_.registers[operand.id];
    const bool varies = operand.is(ir::Operand::Kind::Special) &&
                        ir::infoOf(static_cast<ir::Special>(operand.id)).variesByThread;
    return varies ? Variance::Varying : Variance::Uniform;
  }

  void visit(const ir::Instruction& instruction, Node block) {
    if (!instruction.hasResult()) return;
    Variance variance = std::max(ownVariance(instruction), result_.blocks[block]);
    if (!instruction.is(Opcode::BarRed)) {
      ir::forEachSource(instruction, [&](const ir::Operand& source) {
        variance = std::max(variance, varianceOf(source));
      });
    }
    ir::forEachDefinition(instruction, [&](const ir::Operand& definition) {
      raise(result_.registers[definition.id], variance);
    });
  }

  void visitBranch(Node block) {
    const std::vector<Node>& successors = graph_[block];
    if (successors.empty()) return;
    Variance condition = successors.size() > 1
                             ? varianceOf(kernel_.blocks[block].terminator.selector)
                             : Variance::Uniform;
    // Threads that take the other way do nothing more, so those that remain still agree.
    if (std::ranges::count_if(successors, [&](Node next) { return bool{isObservable_[next]}; }) <
        2) {
      // Blocks do race on a global word that tells them to stop, so that one is not trusted.
      if (condition != Variance::Uniform) condition = Variance::AmongLive;
    }
    if (!raise(result_.branches[block], std::max(condition, result_.blocks[block]))) return;
    for (const Node next : successors) {
      for (Node at = next; at != postDominator_[block] && at != kNoNode; at = postDominator_[at]) {
        raise(result_.blocks[at], result_.branches[block]);
      }
    }
  }

  const ir::Function& kernel_;
  const Graph graph_;
  const std::vector<Node> postDominator_;
  Uniformity result_;
  /// Whether a thread in the block can still store or synchronize.
  std::vector<bool> isObservable_;
  bool changed_ = true;
};

}  // namespace

Uniformity analyzeUniformity(const ir::Function& kernel) { return UniformitySolver(kernel).run(); }

}  // namespace ptxvk::analysis
