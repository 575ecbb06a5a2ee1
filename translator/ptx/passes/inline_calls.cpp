#include "translator/ptx/passes/inline_calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/limits.h"
#include "translator/ptx/analysis/spin_loops.h"
#include "translator/ptx/ir/builder.h"
#include "translator/ptx/passes/synchronize_warps.h"

namespace ptxvk::passes {
namespace {

using ir::BlockId;
using ir::Operand;
using ir::Terminator;

bool spins(const ir::Function& function, const std::vector<bool>& polling) {
  return !analysis::findSpinLoops(function, analysis::LoopNest(function),
                                  analysis::Definitions(function), polling)
              .empty();
}

/// The functions that start a long chain, each of which is called from one place. A driver inlines
/// a chain from its end and keeps each step, which takes memory by the square of the length.
std::vector<bool> findLongChains(const ir::Module& module) {
  constexpr uint32_t kLongestChain = 16;
  const size_t count = module.functions.size();
  const auto forEachCallee = [&](size_t id, const auto& visit) {
    ir::forEachInstruction(module.functions[id], [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call)) visit(instruction.operands[1].id);
    });
  };
  // A function calls only those after it.
  std::vector<uint32_t> copies(count);
  std::vector<uint32_t> heights(count);
  copies[0] = 1;
  for (size_t id = 0; id < count; ++id)
    forEachCallee(
        id, [&](size_t callee) { copies[callee] = std::min(2U, copies[callee] + copies[id]); });
  std::vector<bool> isLong(count);
  for (size_t id = count; id-- > 1;) {
    forEachCallee(id, [&](size_t callee) {
      if (copies[callee] == 1) heights[id] = std::max(heights[id], heights[callee] + 1);
    });
    isLong[id] = heights[id] > kLongestChain;
  }
  return isLong;
}

/// For each function, its size once inlined, or 0 if it stays a function.
std::vector<uint64_t> inlinedSizes(const ir::Module& module) {
  std::vector<uint64_t> sizes(module.functions.size());
  const std::vector<bool> polling = analysis::findPollingFunctions(module);
  const std::vector<bool> startsLongChain = findLongChains(module);
  for (size_t id = sizes.size(); id-- > 0;) {
    const ir::Function& function = module.functions[id];
    bool isInlined = startsLongChain[id] || (id != 0 && polling[id] && spins(function, polling));
    uint64_t size = 0;
    for (const ir::Block& block : function.blocks) {
      isInlined |= block.terminator.kind == Terminator::Kind::Exit;
      size += 1 + block.instructions.size();
      for (const ir::Instruction& instruction : block.instructions) {
        const uint64_t callee =
            instruction.is(ir::Opcode::Call) ? sizes[instruction.operands[1].id] : 0;
        isInlined |=
            callee != 0 || instruction.isCollective() || isWarpSynchronous(module, instruction);
        size += callee;
        if (callee != 0 && size > limits::kInlinedSize) {
          throw DiagnosticError(instruction.location,
                                fmt::format("inlining the calls that synchronize gives more than "
                                            "the limit of {} instructions",
                                            limits::kInlinedSize));
        }
      }
    }
    sizes[id] = isInlined ? size : 0;
  }
  return sizes;
}

/// Replaces the call that is alone in block `site`.
void inlineCall(const ir::Module& module, ir::Function& kernel, BlockId site) {
  const ir::Instruction call = std::move(kernel.blocks[site].instructions[0]);
  kernel.blocks[site].instructions.clear();
  ir::Function callee = module.functions[call.operands[1].id];

  const auto firstRegister = static_cast<ir::RegisterId>(kernel.registers.size());
  kernel.registers.insert(kernel.registers.end(), callee.registers.begin(), callee.registers.end());
  ir::forEachOperandIn(callee, [&](Operand& operand) {
    if (operand.isRegister()) operand.id += firstRegister;
  });

  const BlockId exit = kernel.addBlock({.terminator = kernel.blocks[site].terminator});
  const BlockId entry = exit + 1;
  kernel.blocks[site].terminator = Terminator::jump(entry);
  callee.blocks[0].label = callee.name;
  for (ir::Block& block : callee.blocks) {
    for (BlockId& target : block.terminator.targets) target += entry;
    if (block.terminator.kind == Terminator::Kind::Return)
      block.terminator = Terminator::jump(exit);
    kernel.addBlock(std::move(block));
  }

  ir::Builder before(module, kernel, kernel.blocks[site].instructions, call.location);
  for (size_t i = 0; i < callee.parameters.size(); ++i) {
    before.copy(callee.parameters[i], call.operands[2].elements[i]);
  }
  ir::Builder after(module, kernel, kernel.blocks[exit].instructions, call.location);
  for (size_t i = 0; i < callee.results.size(); ++i) {
    const Operand& result = call.operands[0].elements[i];
    if (result.isRegister()) after.copy(result, callee.results[i]);
  }
}

}  // namespace

void inlineSynchronizingCalls(ir::Module& module) {
  const std::vector<uint64_t> sizes = inlinedSizes(module);
  ir::Function& kernel = module.functions[0];
  // Inlined blocks are appended, so this loop reaches their calls too.
  for (BlockId block = 0; block < kernel.blocks.size(); ++block) {
    for (size_t i = kernel.blocks[block].instructions.size(); i-- > 0;) {
      const ir::Instruction& instruction = kernel.blocks[block].instructions[i];
      if (!instruction.is(ir::Opcode::Call) || sizes[instruction.operands[1].id] == 0) continue;
      inlineCall(module, kernel, ir::isolateInstruction(kernel, block, i));
    }
  }
  ir::removeUnreachableBlocks(kernel);
  for (size_t id = 1; id < sizes.size(); ++id) {
    if (sizes[id] != 0) module.functions[id].blocks.clear();
  }
}

}  // namespace ptxvk::passes
