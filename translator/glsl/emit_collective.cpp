// On a subgroup narrower than a warp, copy k of invocation l is lane k * subgroupSize + l.

#include <set>

#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;

class CollectiveEmitter {
 public:
  CollectiveEmitter(FunctionWriter& function, const ir::Instruction& instruction,
                    const std::vector<std::string>& active, std::string& activeLanes)
      : out_(function.out),
        target_(function.shader.target),
        instruction_(instruction),
        active_(active),
        activeLanes_(activeLanes) {
    for (uint32_t copy = 0; copy < function.copies; ++copy) {
      threads_.emplace_back(function, copy, instruction);
      if (!active.empty()) threads_.back().maskWritesBy(active[copy]);
    }
  }

  void run() {
    switch (instruction_.opcode()) {
      case Opcode::Shfl: return shuffle();
      case Opcode::Vote: return vote();
      case Opcode::Match: return match();
      case Opcode::Redux: return reduceAcrossWarp();
      case Opcode::BarRed: return reduceAcrossBlock();
      case Opcode::BarSync: return out_.line("ptxSyncThreads();");
      case Opcode::BarWarp:
        return out_.line(target_.losesStoresAtSubgroupBarrier ? "subgroupMemoryBarrier();"
                                                              : "subgroupBarrier();");
      default: {
        const std::string lanes = activeLanes();
        for (Thread& thread : threads_) thread.result(lanes);
      }
    }
  }

 private:
  [[nodiscard]] std::string ifActive(size_t copy, const std::string& condition) const {
    return active_.empty() ? condition : active_[copy] + " && " + condition;
  }

  /// The active lanes of the warp for which a condition holds.
  template <typename Condition>
  std::string ballot(Condition condition) {
    std::vector<std::string> parts;
    for (size_t copy = 0; copy < threads_.size(); ++copy) {
      const std::string bits = call("subgroupBallot", {ifActive(copy, condition(threads_[copy]))});
      parts.push_back(target_.subgroupSize > target_.warpSize ? call("ptxOwnWarp", {bits})
                                                              : bits + ".x");
      if (copy > 0) parts.back() += fmt::format(" << {}", copy * target_.subgroupSize);
    }
    return out_.temporary("lanes", "uint", join(parts, " | "));
  }

  const std::string& activeLanes() {
    if (activeLanes_.empty()) activeLanes_ = ballot([](Thread&) { return "true"; });
    return activeLanes_;
  }

  /// The active lanes that a thread's shuffle names.
  std::string membersOf(Thread& thread) {
    const Operand& mask = instruction_.operands.back();
    const bool namesAll = !instruction_.has(Modifier::Sync) ||
                          (mask.isImmediate() && ~static_cast<uint32_t>(mask.value) == 0);
    return namesAll ? activeLanes() : activeLanes() + " & " + thread.bits(4);
  }

  void vote() {
    const bool needsYes = !instruction_.has(Modifier::All);
    const bool needsNo = instruction_.has(Modifier::All) || instruction_.has(Modifier::Uni);
    const std::string yes = needsYes ? ballot([](Thread& t) { return t.value(1); }) : "";
    const std::string no = needsNo ? ballot([](Thread& t) { return negate(t.value(1)); }) : "";
    for (Thread& thread : threads_) {
      const auto among = [&](const std::string& lanes) {
        return instruction_.has(Modifier::Sync) ? fmt::format("({} & {})", lanes, thread.bits(2))
                                                : lanes;
      };
      if (instruction_.has(Modifier::Ballot)) thread.result(among(yes));
      if (instruction_.has(Modifier::Any)) thread.result(among(yes) + " != 0u");
      if (instruction_.has(Modifier::All)) thread.result(among(no) + " == 0u");
      if (instruction_.has(Modifier::Uni))
        thread.result(among(yes) + " == 0u || " + among(no) + " == 0u");
    }
  }

  /// For each thread, folds the values of the active lanes in its member mask into a variable.
  /// `step(thread, sofar, value, lane)` gives the variable's next value.
  template <typename Step>
  std::vector<std::string> foldMembers(const std::string& active, const Value& start, Step step) {
    std::vector<std::string> results;
    for (Thread& thread : threads_) results.push_back(thread.bind("folded", start));
    const uint32_t lanes = std::min(target_.subgroupSize, target_.warpSize);
    for (uint32_t from = 0; from < threads_.size(); ++from) {
      const std::string lane = out_.claimName("lane");
      out_.open(fmt::format("for (uint {0} = {1}u; {0} < {2}u; ++{0})", lane, from * lanes,
                            (from + 1) * lanes));
      const std::string invocation = fmt::format("ptxLocate(0u, {}, true).invocation", lane);
      const auto fetch = [&](const std::string& word) {
        return call("subgroupShuffle", {word, invocation});
      };
      const std::string own = threads_[from].bits(1);
      const bool isWideValue = threads_[from].width() == 64;
      const std::string value = out_.temporary(
          "other", isWideValue ? "uint64_t" : "uint",
          isWideValue ? call("packUint2x32", {fetch(call("unpackUint2x32", {own}))}) : fetch(own));
      for (size_t copy = 0; copy < threads_.size(); ++copy) {
        out_.line(fmt::format("{0} = mix({0}, {1}, (({2} & {3}) >> {4} & 1u) != 0u);",
                              results[copy], step(threads_[copy], results[copy], value, lane),
                              active, threads_[copy].bits(2), lane));
      }
      out_.close();
    }
    return results;
  }

  void match() {
    const std::string active = activeLanes();
    const auto peers = foldMembers(
        active, {"0u"}, [](Thread& thread, const auto& sofar, const auto& value, const auto& lane) {
          return fmt::format("{} | uint({} == {}) << {}", sofar, value, thread.bits(1), lane);
        });
    const std::span<const Operand> results = instruction_.operands[0].members();
    for (size_t copy = 0; copy < threads_.size(); ++copy) {
      Thread& thread = threads_[copy];
      if (instruction_.has(Modifier::Any)) {
        thread.result(peers[copy]);
        continue;
      }
      const std::string agree = thread.bind(
          "all_agree",
          {fmt::format("{} == ({} & {})", peers[copy], active, thread.bits(2)), Scalar::Bool});
      thread.write(results[0], {fmt::format("{} ? {} : 0u", agree, peers[copy])});
      if (results.size() > 1) thread.write(results[1], {agree, Scalar::Bool});
    }
  }

  void reduceAcrossWarp() {
    const Scalar type = naturalScalar(instruction_.type());
    const bool isMin = instruction_.has(Modifier::Min);
    const bool isMax = instruction_.has(Modifier::Max);
    const uint32_t identity = (isMin || instruction_.has(Modifier::And) ? ~0U : 0U) ^
                              ((isMin || isMax) && type == Scalar::S32 ? 0x80000000 : 0U);
    const char op = instruction_.has(Modifier::Add)   ? '+'
                    : instruction_.has(Modifier::And) ? '&'
                    : instruction_.has(Modifier::Or)  ? '|'
                                                      : '^';
    const auto results =
        foldMembers(activeLanes(), literal(identity, type),
                    [&](Thread&, const auto& sofar, const auto& value, const auto&) {
                      const std::string typed = reinterpret({value}, type).text;
                      return isMin || isMax ? call(isMin ? "min" : "max", {sofar, typed})
                                            : fmt::format("{} {} {}", sofar, op, typed);
                    });
    for (size_t copy = 0; copy < threads_.size(); ++copy) threads_[copy].result(results[copy]);
  }

  void reduceAcrossBlock() {
    // All are true when none is false.
    const bool countsFalse = instruction_.has(Modifier::And);
    std::vector<std::string> terms;
    for (size_t copy = 0; copy < threads_.size(); ++copy) {
      const std::string vote = threads_[copy].value(2);
      terms.push_back(call("uint", {ifActive(copy, countsFalse ? negate(vote) : vote)}));
    }
    const std::string count =
        out_.temporary("votes", "uint", call("ptxSyncAndSum", {join(terms, " + ")}));
    for (Thread& thread : threads_) {
      thread.result(instruction_.has(Modifier::Popc) ? count
                                                     : count + (countsFalse ? " == 0u" : " != 0u"));
    }
  }

  /// The copies that the lanes of one copy may read from: fewer than all when the shuffle's
  /// operands are constants, or at least its direction is.
  [[nodiscard]] std::set<uint32_t> sourceCopies(uint32_t copy) const {
    const Operand& amount = instruction_.operands[2];
    const Operand& control = instruction_.operands[3];
    const uint32_t size = target_.subgroupSize;
    const auto last = static_cast<uint32_t>(threads_.size() - 1);
    const auto b = static_cast<uint32_t>(amount.value) % target_.warpSize;
    const bool spansWarp = control.isImmediate() && control.value == target_.warpSize - 1;
    std::set<uint32_t> copies;
    const auto addRange = [&](uint32_t from, uint32_t to) {
      for (uint32_t source = from; source <= std::min(to, last); ++source) copies.insert(source);
    };
    if (!spansWarp || instruction_.has(Modifier::Up) || instruction_.has(Modifier::Down))
      copies.insert(copy);
    if (last == 0) {
      copies.insert(0);
    } else if (instruction_.has(Modifier::Up)) {
      const uint32_t furthest = amount.isImmediate() ? (b + size - 1) / size : last;
      const uint32_t nearest = amount.isImmediate() ? b / size : 0;
      if (nearest <= copy) addRange(copy - std::min(copy, furthest), copy - nearest);
    } else if (instruction_.has(Modifier::Down)) {
      amount.isImmediate() ? addRange(copy + b / size, copy + (b + size - 1) / size)
                           : addRange(copy, last);
    } else if (amount.isImmediate() && (spansWarp || instruction_.has(Modifier::Bfly))) {
      copies.insert(instruction_.has(Modifier::Bfly) ? copy ^ b / size : b / size);
    } else {
      addRange(0, last);
    }
    return copies;
  }

  void shuffle() {
    const std::string_view mode = instruction_.has(Modifier::Up)     ? "ptxLaneUp"
                                  : instruction_.has(Modifier::Down) ? "ptxLaneDown"
                                  : instruction_.has(Modifier::Bfly) ? "ptxLaneButterfly"
                                                                     : "ptxLaneIndexed";
    const std::span<const Operand> results = instruction_.operands[0].members();
    const Scalar type = threads_[0].cheapestScalar(instruction_.operands[1]);
    const std::string_view read = type == Scalar::F32 ? "ptxShuffleFloat" : "ptxShuffle";
    // Every copy reads before any writes.
    const bool tellsRange = results.size() > 1 && results[1].isRegister();
    const bool needsVariables = threads_.size() > 1 || tellsRange;
    std::vector<std::string> sources;
    std::vector<std::string> values;
    for (uint32_t copy = 0; copy < threads_.size(); ++copy) {
      Thread& thread = threads_[copy];
      const std::string members = membersOf(thread);
      const std::string source = out_.temporary(
          "source", "PtxLane", call(mode, {thread.carriedIndex(), thread.bits(2), thread.bits(3)}));
      std::string value;
      for (const uint32_t from : sourceCopies(copy)) {
        const std::string candidate =
            call(read, {threads_[from].read(instruction_.operands[1], type), source});
        value = value.empty() ? candidate
                              : call("mix", {value, candidate,
                                             call("ptxIsFromCopy", {source, uintLiteral(from)})});
      }
      // The ISA does not say what a lane that takes no part gives. NVIDIA's own samples need 0.
      value = call("mix", {literal(0, type).text, value, call("ptxIsAmong", {source, members})});
      sources.push_back(source);
      values.push_back(needsVariables ? thread.bind("shuffled", {value, type}) : value);
    }
    for (size_t copy = 0; copy < threads_.size(); ++copy) {
      threads_[copy].write(results[0], {values[copy], type});
      if (tellsRange)
        threads_[copy].write(results[1], {call("ptxIsInRange", {sources[copy]}), Scalar::Bool});
    }
  }

  CodeWriter& out_;
  const Target& target_;
  const ir::Instruction& instruction_;
  const std::vector<std::string>& active_;
  std::string& activeLanes_;
  std::vector<Thread> threads_;
};

}  // namespace

void emitCollective(FunctionWriter& function, const ir::Instruction& instruction,
                    const std::vector<std::string>& active, std::string& activeLanes) {
  CollectiveEmitter(function, instruction, active, activeLanes).run();
}

}  // namespace ptxvk::glsl
