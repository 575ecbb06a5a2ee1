#include "translator/ptx/analysis/spin_loops.h"

#include <algorithm>
#include <set>
#include <utility>

#include "translator/ptx/analysis/memory_order.h"

namespace ptxvk::analysis {
namespace {

using ir::Instruction;
using ir::Modifier;
using ir::Opcode;
using ir::Operand;

/// How far the questions about one value are followed.
constexpr int kDepth = 6;

bool isShared(const Instruction& access) {
  return (access.mayAccess(ir::Space::Global) || access.mayAccess(ir::Space::Shared)) &&
         !access.isReadOnly();
}

bool seesOtherThreads(const Instruction& instruction, const std::vector<bool>& pollingFunctions) {
  if (instruction.is(Opcode::Call)) return pollingFunctions[instruction.operands[1].id];
  if (instruction.is(Opcode::Ld))
    return isShared(instruction) && (isStrong(instruction) || instruction.has(Modifier::Cg));
  return instruction.is(Opcode::Atom) || instruction.is(Opcode::Fence);
}

bool haveSameAddress(const Instruction& a, const Instruction& b, const Definitions& definitions) {
  if (a.address() == nullptr || b.address() == nullptr) return false;
  const Operand& first = definitions.original(a.address()->base());
  const Operand& second = definitions.original(b.address()->base());
  return first.kind == second.kind && first.id == second.id &&
         a.address()->value == b.address()->value;
}

class LoopExaminer {
 public:
  LoopExaminer(const ir::Function& function, const LoopNest& nest, const LoopNest::Loop& loop,
               const Definitions& definitions, const Graph& controllers)
      : function_(function),
        nest_(nest),
        loop_(loop),
        definitions_(definitions),
        controllers_(controllers) {}

  /// Nothing if it is no spin loop, and otherwise whether it is a wait.
  std::optional<bool> run(const std::vector<bool>& pollingFunctions) {
    if (!canRepeatWithoutBarrier()) return std::nullopt;
    // After a fence, NVIDIA's compiler repeats a plain load too.
    const bool hasFence = holds([](const Instruction& i) { return i.is(Opcode::Fence); });
    std::optional<bool> isWait;
    for (const Instruction* read : whatDecidesTheEnd()) {
      const bool staysInPlace = read->address() == nullptr || isInvariant(*read->address(), kDepth);
      const bool isFenced = hasFence && read->is(Opcode::Ld) && isShared(*read) && staysInPlace;
      if (!isFenced && !seesOtherThreads(*read, pollingFunctions)) continue;
      // Programs also use `.cg` just to spare the cache, as for the bound of a loop that counts.
      if (read->has(Modifier::Cg) && !hasFence && !isIdle()) continue;
      if (read->is(Opcode::Atom) && (drawsTicket(*read) || retriesSwap(*read))) continue;
      isWait = isWait.value_or(false) || staysInPlace;
    }
    return isWait;
  }

 private:
  template <typename Predicate>
  [[nodiscard]] bool holds(const Predicate& predicate) const {
    return std::ranges::any_of(nest_.blocksOf(loop_), [&](Node block) {
      return std::ranges::any_of(function_.blocks[block].instructions, predicate);
    });
  }

  [[nodiscard]] bool canRepeatWithoutBarrier() const {
    std::set<Node> seen;
    for (std::vector<Node> pending = loop_.headers; !pending.empty();) {
      const Node block = pending.back();
      pending.pop_back();
      if (std::ranges::any_of(function_.blocks[block].instructions, [](const Instruction& i) {
            return i.has(ir::Effect::BlockCollective) && !i.is(Opcode::BarArrive) && !i.guard;
          }))
        continue;
      for (const Node next : nest_.graph[block]) {
        if (std::ranges::count(loop_.headers, next) != 0) return true;
        if (nest_.holds(loop_, next) && seen.insert(next).second) pending.push_back(next);
      }
    }
    return false;
  }

  /// The instructions of the loop whose results its exits depend on.
  std::set<const Instruction*> whatDecidesTheEnd() {
    for (const Node block : nest_.blocksOf(loop_)) {
      if (std::ranges::any_of(nest_.graph[block], [&](Node n) { return !nest_.holds(loop_, n); }))
        needBranch(block);
    }
    while (!pendingBlocks_.empty() || !pendingRegisters_.empty()) {
      for (const Node block : std::exchange(pendingBlocks_, {}))
        std::ranges::for_each(controllers_[block], [&](Node branch) { needBranch(branch); });
      for (const ir::RegisterId id : std::exchange(pendingRegisters_, {})) {
        for (const Definitions::Site& site : definitions_.of(id))
          need(*site.instruction, site.block);
      }
    }
    return slice_;
  }

  void need(const Operand& source) {
    if (source.isRegister() && registers_.insert(source.id).second)
      pendingRegisters_.push_back(source.id);
  }

  void needBlock(Node block) {
    if (blocks_.insert(block).second) pendingBlocks_.push_back(block);
  }

  void needBranch(Node block) {
    if (!nest_.holds(loop_, block)) return;
    need(function_.blocks[block].terminator.selector);
    needBlock(block);
  }

  void need(const Instruction& instruction, Node block) {
    if (!nest_.holds(loop_, block) || !slice_.insert(&instruction).second) return;
    needBlock(block);
    ir::forEachSource(instruction, [&](const Operand& source) { need(source); });
    if (!instruction.is(Opcode::Ld) || isStrong(instruction)) return;
    // Values pass through memory too, as all variables do in a debug build.
    for (const ir::Space space : {ir::Space::Local, ir::Space::Shared}) {
      if (!instruction.mayAccess(space) || spaces_.has(space)) continue;
      spaces_.insert(space);
      for (const Node other : nest_.blocksOf(loop_)) {
        for (const Instruction& writer : function_.blocks[other].instructions) {
          if (writer.is(Opcode::Call) || (writer.is(Opcode::St) && writer.mayAccess(space)))
            need(writer, other);
        }
      }
    }
  }

  [[nodiscard]] bool isInvariant(const Operand& operand, int depth) const {
    bool is = true;
    ir::forEachLeaf(operand, [&](const Operand& leaf) {
      if (!leaf.isRegister()) return;
      for (const Definitions::Site& site : definitions_.of(leaf.id)) {
        if (!nest_.holds(loop_, site.block)) continue;
        is = is && depth > 0 && definitions_.onlyOne(leaf) != nullptr;
        ir::forEachSource(*site.instruction, [&](const Operand& source) {
          is = is && isInvariant(source, depth - 1);
        });
      }
    });
    return is;
  }

  /// Whether nothing but memory can change what the exits test.
  [[nodiscard]] bool isIdle() const {
    return std::ranges::all_of(slice_, [&](const Instruction* instruction) {
      return !instruction->is(Opcode::Add) || isInvariant(instruction->operands[0], kDepth);
    });
  }

  /// A semaphore's loop takes its term back, with another atomic.
  [[nodiscard]] bool drawsTicket(const Instruction& atomic) const {
    return atomic.modifiers.hasAny({Modifier::Add, Modifier::Inc, Modifier::Dec}) &&
           definitions_.constant(atomic.operands.back()) != 0 && !holds([&](const Instruction& i) {
             return &i != &atomic && i.has(ir::Effect::WritesMemory) &&
                    haveSameAddress(i, atomic, definitions_);
           });
  }

  /// Such a loop repeats only when another thread has just succeeded.
  [[nodiscard]] bool retriesSwap(const Instruction& swap) const {
    if (!swap.has(Modifier::Cas)) return false;
    const std::vector<const Instruction*> expected = definitions_.producers(swap.operands[2]);
    if (std::ranges::count(expected, &swap) == 0) return false;
    if (isInvariant(swap.operands[3], kDepth)) return true;
    return std::ranges::any_of(nest_.blocksOf(loop_), [&](Node block) {
      const ir::Terminator& terminator = function_.blocks[block].terminator;
      if (terminator.kind != ir::Terminator::Kind::Branch) return false;
      const std::optional<bool> isTaken = valueOnSuccess(terminator.selector, swap, kDepth);
      return isTaken && !nest_.holds(loop_, terminator.targets[*isTaken ? 0 : 1]);
    });
  }

  /// Of a predicate, if the swap has found what it expected.
  [[nodiscard]] std::optional<bool> valueOnSuccess(const Operand& predicate,
                                                   const Instruction& swap, int depth) const {
    const Instruction* test = definitions_.onlyOne(predicate);
    if (test == nullptr || depth == 0) return std::nullopt;
    const auto source = [&](size_t i) {
      return valueOnSuccess(test->operands[i], swap, depth - 1);
    };
    const auto isOfSwap = [&](size_t i) {
      return std::ranges::count(definitions_.producers(test->operands[i]), &swap) != 0;
    };
    std::optional<bool> value;
    if (test->is(Opcode::Setp) && test->operands.size() == 3 && isOfSwap(1) && isOfSwap(2)) {
      if (test->modifiers.hasAny({Modifier::Eq, Modifier::Equ})) value = true;
      if (test->modifiers.hasAny({Modifier::Ne, Modifier::Neu})) value = false;
    } else if (test->is(Opcode::And) || test->is(Opcode::Or)) {
      const bool decisive = test->is(Opcode::Or);
      if (source(1) == decisive || source(2) == decisive) value = decisive;
    } else if (test->is(Opcode::Mov) || test->is(Opcode::Not)) {
      if (const std::optional<bool> other = source(1)) value = *other != test->is(Opcode::Not);
    }
    return value ? std::optional(*value != predicate.negated) : std::nullopt;
  }

  const ir::Function& function_;
  const LoopNest& nest_;
  const LoopNest::Loop& loop_;
  const Definitions& definitions_;
  const Graph& controllers_;
  /// What the exits are known to depend on, and what has yet to be followed.
  std::set<const Instruction*> slice_;
  std::set<ir::RegisterId> registers_;
  std::set<Node> blocks_;
  ir::SpaceSet spaces_;
  std::vector<ir::RegisterId> pendingRegisters_;
  std::vector<Node> pendingBlocks_;
};

}  // namespace

std::vector<bool> findPollingFunctions(const ir::Module& module) {
  std::vector<bool> polls(module.functions.size());
  for (size_t id = polls.size(); id-- > 0;) {
    ir::forEachInstruction(module.functions[id], [&](const Instruction& instruction) {
      if (seesOtherThreads(instruction, polls)) polls[id] = true;
    });
  }
  return polls;
}

std::vector<SpinLoop> findSpinLoops(const ir::Function& function, const LoopNest& nest,
                                    const Definitions& definitions,
                                    const std::vector<bool>& pollingFunctions) {
  std::vector<SpinLoop> spins;
  Graph controllers;
  for (uint32_t id = 0; id < nest.loops.size(); ++id) {
    const bool polls = std::ranges::any_of(nest.blocksOf(nest.loops[id]), [&](Node block) {
      return std::ranges::any_of(function.blocks[block].instructions, [&](const Instruction& i) {
        return seesOtherThreads(i, pollingFunctions);
      });
    });
    if (!polls) continue;
    if (controllers.empty())
      controllers = controllersOf(nest.graph, immediatePostDominators(nest.graph));
    const std::optional<bool> isWait =
        LoopExaminer(function, nest, nest.loops[id], definitions, controllers)
            .run(pollingFunctions);
    if (isWait) spins.push_back({id, *isWait});
  }
  return spins;
}

}  // namespace ptxvk::analysis
