#include "translator/ptx/analysis/memory_order.h"

#include <algorithm>

#include "translator/ptx/analysis/graph.h"

namespace ptxvk::analysis {
namespace {

using ir::Instruction;
using ir::Modifier;
using ir::Opcode;

bool accessesGlobal(const Instruction& instruction) {
  return instruction.address() != nullptr && instruction.mayAccess(ir::Space::Global) &&
         !instruction.has(Modifier::Nc);
}

bool writesGlobal(const Instruction& instruction) {
  return accessesGlobal(instruction) && instruction.has(ir::Effect::WritesMemory);
}

bool ordersBlock(const Instruction& instruction) {
  return instruction.has(ir::Effect::BlockCollective) || instruction.is(Opcode::Fence) ||
         instruction.modifiers.hasAny({Modifier::Acquire, Modifier::Release, Modifier::AcqRel});
}

template <typename Predicate>
InstructionSet inCalledFunctions(const ir::Module& module, const Predicate& holds) {
  InstructionSet found;
  for (const ir::Function& function : std::span(module.functions).subspan(1)) {
    ir::forEachInstruction(function, [&](const Instruction& instruction) {
      if (holds(instruction)) found.insert(&instruction);
    });
  }
  return found;
}

enum class Side : uint8_t { Before, After };

/// The instructions that `isWanted` holds for, on that side of a barrier on some path. A call
/// stands for all that any called function does.
InstructionSet besideBarriers(const ir::Module& module, Side side,
                              bool (*isWanted)(const Instruction&)) {
  const ir::Function& kernel = module.functions[0];
  const bool callsOrder = !inCalledFunctions(module, ordersBlock).empty();
  const auto isBarrier = [&](const Instruction& instruction) {
    return ordersBlock(instruction) || (callsOrder && instruction.is(Opcode::Call));
  };
  const Graph graph = side == Side::After ? controlFlowOf(kernel) : reversed(controlFlowOf(kernel));
  std::vector<Node> roots;
  for (Node block = 0; block < graph.size(); ++block) {
    if (std::ranges::any_of(kernel.blocks[block].instructions, isBarrier))
      roots.insert(roots.end(), graph[block].begin(), graph[block].end());
  }
  const std::vector<bool> isReached = reachableFrom(graph, std::move(roots));

  InstructionSet found;
  bool includesCall = false;
  for (Node block = 0; block < graph.size(); ++block) {
    const std::vector<Instruction>& all = kernel.blocks[block].instructions;
    bool isBeyond = isReached[block];
    for (size_t i = 0; i < all.size(); ++i) {
      const Instruction& instruction = all[side == Side::After ? i : all.size() - 1 - i];
      isBeyond |= isBarrier(instruction);
      if (isBeyond && isWanted(instruction)) found.insert(&instruction);
      includesCall |= isBeyond && instruction.is(Opcode::Call);
    }
  }
  if (includesCall) found.merge(inCalledFunctions(module, isWanted));
  return found;
}

bool mayPoll(const Instruction& instruction) {
  bool readsClock = false;
  ir::forEachSource(instruction, [&](const ir::Operand& source) {
    readsClock |=
        source.is(ir::Operand::Kind::Special) && ir::isClock(static_cast<ir::Special>(source.id));
  });
  return readsClock || (instruction.is(Opcode::Ld) && isStrong(instruction));
}

bool keepsItsLoop(const Instruction& instruction) {
  return ordersBlock(instruction) || writesGlobal(instruction) ||
         (instruction.space() == ir::Space::Shared && instruction.has(ir::Effect::WritesMemory));
}

}  // namespace

bool isStrong(const Instruction& instruction) {
  using enum Modifier;
  return instruction.modifiers.hasAny({Volatile, Relaxed, Acquire, Release, Cv});
}

// The store and the load may be in different arms of a branch, so no path need join them.
InstructionSet findAccessesAcrossBarriers(const ir::Module& module) {
  InstructionSet earlier = besideBarriers(module, Side::Before, writesGlobal);
  if (earlier.empty()) return {};
  InstructionSet later = besideBarriers(module, Side::After, accessesGlobal);
  if (!later.empty()) later.merge(earlier);
  return later;
}

InstructionSet findPolls(const ir::Module& module) {
  InstructionSet polls = inCalledFunctions(module, mayPoll);
  const ir::Function& kernel = module.functions[0];
  Graph idle = controlFlowOf(kernel);
  for (Node block = 0; block < idle.size(); ++block) {
    if (std::ranges::any_of(kernel.blocks[block].instructions, keepsItsLoop)) idle[block].clear();
  }
  for (const std::vector<Node>& loop : stronglyConnectedComponents(idle)) {
    if (loop.size() == 1 && std::ranges::count(idle[loop[0]], loop[0]) == 0) continue;
    for (const Node block : loop) {
      const std::vector<Instruction>& all = kernel.blocks[block].instructions;
      const auto last = std::find_if(all.rbegin(), all.rend(), mayPoll);
      if (last != all.rend()) polls.insert(&*last);
    }
  }
  return polls;
}

}  // namespace ptxvk::analysis
