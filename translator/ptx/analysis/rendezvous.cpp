#include "translator/ptx/analysis/rendezvous.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace ptxvk::analysis {
namespace {

using ir::Instruction;
using ir::Opcode;
using ir::Operand;

/// A search for a way out of a deadlock gives up here, and takes it that there is one.
constexpr size_t kMostPairs = 4096;
/// The same for all searches together, whose cost grows with the cube of the number of branches.
constexpr size_t kMostSteps = 1 << 19;

bool isSame(const Operand& a, const Operand& b) {
  return a.kind == b.kind && a.id == b.id && a.value == b.value;
}

class Finder {
 public:
  Finder(const ir::Function& kernel, const LoopNest& nest, const Definitions& definitions,
         const Divergence& divergence, const MemberMasks& masks)
      : kernel_(kernel),
        nest_(nest),
        definitions_(definitions),
        divergence_(divergence),
        masks_(masks),
        waits_(kernel.blocks.size()) {}

  Rendezvous run() {
    std::vector<Node> warpOperations;
    for (Node block = 0; block < waits_.size(); ++block) {
      for (const Instruction& instruction : kernel_.blocks[block].instructions) {
        if (!waitsForLanes(instruction)) continue;
        waits_[block].push_back(&instruction);
        blockOf_[&instruction] = block;
        if (instruction.has(ir::Effect::WarpCollective)) warpOperations.push_back(block);
      }
    }
    leadsToWarpOperation_ = reachableFrom(reversed(nest_.graph), std::move(warpOperations));
    for (const Node block : nest_.order) {
      const bool mayDisagree = std::ranges::any_of(
          waits_[block], [&](const Instruction* wait) { return !masks_.at(wait).isAgreed; });
      if ((divergence_.branches[block] != 0 && armsMayMeet(block)) || mayDisagree)
        found_.blocks.push_back(block);
    }
    return std::move(found_);
  }

 private:
  using Pair = std::pair<const Instruction*, const Instruction*>;

  /// A wait that a group of lanes may come to before any other that is for the whole warp.
  struct Arrival {
    const Instruction* wait;
    uint32_t group;
  };

  [[nodiscard]] bool armsMayMeet(Node branch) {
    std::vector<Arrival> arrivals;
    // A mask that is made after the branch names no lane that has missed it.
    std::set<const Instruction*> passed;
    const auto wasPassed = [&](const Instruction* vote) { return passed.contains(vote); };
    nest_.followThreads(branch, leadsToWarpOperation_, [&](Node block, uint32_t group) {
      return std::ranges::none_of(waits_[block], [&](const Instruction* wait) {
        const MemberMask& mask = masks_.at(wait);
        if (wait->awaits == ir::Awaits::Members && separates(branch, mask) &&
            std::ranges::none_of(mask.votes, wasPassed))
          arrivals.push_back({wait, group});
        passed.insert(wait);
        return mask.isWholeWarp();
      });
    });
    bool meets = false;
    for (size_t i = 0; i < arrivals.size(); ++i) {
      for (size_t j = 0; j < i && !(meets && found_.pairsAny); ++j) {
        if (arrivals[i].group != arrivals[j].group)
          meets |= mayMeet(*arrivals[i].wait, *arrivals[j].wait);
      }
    }
    return meets;
  }

  /// Whether the lanes of one mask may take different arms.
  [[nodiscard]] bool separates(Node branch, const MemberMask& mask) const {
    if ((divergence_.branches[branch] & ~mask.commonBits) == 0) return false;
    const Operand& condition = kernel_.blocks[branch].terminator.selector;
    return std::ranges::none_of(mask.votes, [&](const Instruction* vote) {
      return vote->is(Opcode::Vote) && testsTheSame(vote->operands[1], condition);
    });
  }

  /// Compilers repeat a comparison, or turn it round.
  [[nodiscard]] bool testsTheSame(const Operand& a, const Operand& b) const {
    const auto root = [&](const Operand& predicate) -> const Operand& {
      const Instruction* negation = definitions_.onlyOne(definitions_.original(predicate));
      return definitions_.original(
          negation != nullptr && negation->is(Opcode::Not) ? negation->operands[1] : predicate);
    };
    if (isSame(root(a), root(b))) return true;
    const Instruction* first = definitions_.onlyOne(root(a));
    const Instruction* second = definitions_.onlyOne(root(b));
    return first != nullptr && second != nullptr && first->is(Opcode::Setp) &&
           second->is(Opcode::Setp) && isSame(first->operands[1], second->operands[1]) &&
           isSame(first->operands[2], second->operands[2]);
  }

  [[nodiscard]] bool mayMeet(const Instruction& a, const Instruction& b) {
    if (!areAlike(a, b)) return false;
    if (++steps_ > kMostSteps) return found_.pairsAny = true;
    const MemberMask& first = masks_.at(&a);
    const MemberMask& second = masks_.at(&b);
    if (first.isWholeWarp() && second.isWholeWarp()) return mayRecover(&a, &b);
    if (first.constant && second.constant) return first.constant == second.constant;
    const bool meets = (first.votes.empty() && second.votes.empty()) ||
                       std::ranges::find_first_of(first.votes, second.votes) != first.votes.end();
    // The other mask may name the whole warp too, and then the waits that follow may be paired.
    if (meets && (first.isWholeWarp() || second.isWholeWarp())) {
      found_.paired.insert({&a, &b});
      mayRecover(&a, &b);
    }
    return meets;
  }

  /// Whether two halves of a warp that meet from these instructions can go on meeting, until they
  /// are at one instruction again or one half exits. If not they would deadlock, so a valid program
  /// never parts them like that.
  bool mayRecover(const Instruction* a, const Instruction* b) {
    if (const auto known = recovers_.find({a, b}); known != recovers_.end()) return known->second;
    std::map<Pair, std::vector<Pair>> earlier{{{a, b}, {}}};
    std::vector<Pair> recovering;
    for (std::vector<Pair> pending{{a, b}}; !pending.empty();) {
      const auto [first, second] = pending.back();
      pending.pop_back();
      if (earlier.size() > kMostPairs || steps_ > kMostSteps) return found_.pairsAny = true;
      const auto known = recovers_.find({first, second});
      if (first == second || first == nullptr || second == nullptr ||
          (known != recovers_.end() && known->second)) {
        recovering.emplace_back(first, second);
        continue;
      }
      if (known != recovers_.end() || !canPair(*first, *second)) continue;
      for (const Instruction* x : waitsAfter(first)) {
        for (const Instruction* y : waitsAfter(second)) {
          ++steps_;
          const auto [entry, isNew] = earlier.try_emplace({x, y});
          entry->second.emplace_back(first, second);
          if (isNew) pending.emplace_back(x, y);
        }
      }
    }
    for (const auto& entry : earlier) recovers_[entry.first] = false;
    while (!recovering.empty()) {
      const Pair pair = recovering.back();
      recovering.pop_back();
      if (std::exchange(recovers_[pair], true)) continue;
      if (pair.first != pair.second && pair.first != nullptr && pair.second != nullptr)
        found_.paired.insert({pair.first, pair.second});
      recovering.insert(recovering.end(), earlier[pair].begin(), earlier[pair].end());
    }
    return recovers_[{a, b}];
  }

  static bool canPair(const Instruction& a, const Instruction& b) {
    return areAlike(a, b) && a.awaits == ir::Awaits::Members && b.awaits == ir::Awaits::Members;
  }

  /// The waits for the whole warp that may come next. Null stands for the kernel's end.
  const std::vector<const Instruction*>& waitsAfter(const Instruction* wait) {
    const auto [entry, isNew] = next_.try_emplace(wait);
    std::set<Node> seen;
    const Instruction* after = wait;
    for (std::vector<Node> pending(isNew ? 1 : 0, blockOf_.at(wait)); !pending.empty();) {
      const Node block = pending.back();
      pending.pop_back();
      const std::vector<const Instruction*>& all = waits_[block];
      const auto start = after != nullptr ? std::ranges::find(all, after) + 1 : all.begin();
      after = nullptr;
      const auto found = std::find_if(start, all.end(), [&](const Instruction* other) {
        return masks_.at(other).isWholeWarp();
      });
      if (found != all.end() || nest_.graph[block].empty()) {
        entry->second.push_back(found != all.end() ? *found : nullptr);
        continue;
      }
      for (const Node next : nest_.graph[block]) {
        if (seen.insert(next).second) pending.push_back(next);
      }
    }
    return entry->second;
  }

  const ir::Function& kernel_;
  const LoopNest& nest_;
  const Definitions& definitions_;
  const Divergence& divergence_;
  const MemberMasks& masks_;
  /// Those of each block.
  std::vector<std::vector<const Instruction*>> waits_;
  std::unordered_map<const Instruction*, Node> blockOf_;
  std::unordered_map<const Instruction*, std::vector<const Instruction*>> next_;
  std::vector<bool> leadsToWarpOperation_;
  std::map<Pair, bool> recovers_;
  size_t steps_ = 0;
  Rendezvous found_;
};

}  // namespace

MemberMasks findMemberMasks(const ir::Function& kernel, const Definitions& definitions,
                            const Divergence& divergence) {
  MemberMasks masks;
  ir::forEachInstruction(kernel, [&](const Instruction& instruction) {
    if (waitsForLanes(instruction))
      masks[&instruction] = memberMaskOf(instruction, definitions, divergence);
  });
  return masks;
}

Rendezvous findRendezvous(const ir::Function& kernel, const LoopNest& nest,
                          const Definitions& definitions, const Divergence& divergence,
                          const MemberMasks& masks) {
  return Finder(kernel, nest, definitions, divergence, masks).run();
}

}  // namespace ptxvk::analysis
