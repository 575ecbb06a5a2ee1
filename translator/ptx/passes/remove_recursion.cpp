#include "translator/ptx/passes/remove_recursion.h"

#include <algorithm>
#include <map>

#include "translator/ptx/analysis/graph.h"
#include "translator/ptx/analysis/liveness.h"
#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::BlockId;
using ir::Modifier;
using ir::Operand;
using ir::Terminator;
using ir::Type;

/// Of frames, and so of any vector access to a variable in one.
constexpr uint32_t kFrameAlignment = 16;

analysis::Graph callGraph(const ir::Module& module) {
  analysis::Graph graph(module.functions.size());
  for (size_t id = 0; id < graph.size(); ++id) {
    ir::forEachInstruction(module.functions[id], [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call)) graph[id].push_back(instruction.operands[1].id);
    });
  }
  return graph;
}

/// Builds the function that stands for a whole cycle when it is entered at one member.
///
/// A frame holds the index of the place to return to, then the member's variables, then the
/// registers that it needs after a call.
class CycleMerger {
 public:
  CycleMerger(ir::Module& module, const std::vector<ir::FunctionId>& cycle, uint32_t stackBytes)
      : module_(module), cycle_(cycle), stackBytes_(stackBytes) {}

  ir::Function run(ir::FunctionId entry) {
    merged_ = {.name = module_.functions[entry].name,
               .location = module_.functions[entry].location};
    merged_.addBlock();
    done_ = merged_.addBlock();
    overflow_ = merged_.addBlock({.label = "overflow", .terminator = Terminator::jump(done_)});
    builderAt(overflow_).fault(Fault::StackOverflow);
    frame_ = builderAt(0).temporary("frame", Type::U32);
    for (const ir::FunctionId id : cycle_) absorb(id);

    Member& first = members_.at(entry);
    merged_.parameters = first.body.parameters;
    merged_.results = first.body.results;
    const Operand stack = Operand::variable(
        merged_.variables.emplace_back(module_.addVariable({.name = "stack",
                                                            .location = merged_.location,
                                                            .space = ir::Space::Local,
                                                            .elements = stackBytes_,
                                                            .isArray = true,
                                                            .alignment = kFrameAlignment})));
    stackEnd_ = builderAt(0).compute("stack_end", {"mov", {}, {Type::U32}},
                                     {Operand::variable(stack.id, stackBytes_)});
    builderAt(0).copy(frame_, stack);
    enter(0, first, done_);

    for (auto& [id, member] : members_) {
      for (const Site& site : member.sites) replaceCall(member, site);
    }
    for (auto& [id, member] : members_) {
      const Operand index = builderAt(member.exit)
                                .compute("return_to", {"ld", {Modifier::Local}, {Type::U32}},
                                         {Operand::address(frame_)});
      merged_.blocks[member.exit].terminator = {Terminator::Kind::Table, index,
                                                member.returnPoints};
    }
    ir::removeUnreachableBlocks(merged_);
    return std::move(merged_);
  }

 private:
  struct Site {
    BlockId block;
    std::vector<ir::RegisterId> saved;
  };
  struct Member {
    /// With registers renumbered, and its blocks moved out.
    ir::Function body;
    BlockId entry = 0;
    BlockId exit = 0;
    uint64_t savesAt = 0;
    uint64_t frameBytes = 0;
    std::vector<Site> sites{};
    std::vector<BlockId> returnPoints{};
  };

  ir::Builder builderAt(BlockId block) {
    return {module_, merged_, merged_.blocks[block].instructions, merged_.location};
  }

  void absorb(ir::FunctionId id) {
    Member& member = members_[id] = {module_.functions[id]};
    ir::Function& body = member.body;
    const auto firstRegister = static_cast<ir::RegisterId>(merged_.registers.size());
    const auto firstBlock = static_cast<BlockId>(merged_.blocks.size());
    const std::vector<BlockId> calls = ir::isolateInstructions(body, [&](const ir::Instruction& i) {
      return i.is(ir::Opcode::Call) && std::ranges::count(cycle_, i.operands[1].id) != 0;
    });
    const auto live = analysis::liveOnEntry(body);
    size_t mostSaved = 0;
    for (const BlockId call : calls) {
      std::vector<ir::RegisterId> saved = live[body.blocks[call].terminator.targets[0]];
      ir::forEachDefinition(body.blocks[call].instructions[0],
                            [&](const Operand& reg) { std::erase(saved, reg.id); });
      for (ir::RegisterId& reg : saved) reg += firstRegister;
      mostSaved = std::max(mostSaved, saved.size());
      member.sites.push_back({call + firstBlock, std::move(saved)});
    }
    merged_.registers.insert(merged_.registers.end(), body.registers.begin(), body.registers.end());
    ir::forEachOperandIn(
        body, [&](Operand& operand) { operand.id += operand.isRegister() ? firstRegister : 0; });

    member.entry = firstBlock;
    member.exit = static_cast<BlockId>(firstBlock + body.blocks.size());
    body.blocks[0].label = body.name;
    for (ir::Block& block : body.blocks) {
      for (BlockId& target : block.terminator.targets) target += firstBlock;
      if (block.terminator.kind == Terminator::Kind::Return)
        block.terminator = Terminator::jump(member.exit);
      merged_.addBlock(std::move(block));
    }
    merged_.addBlock();
    member.savesAt = moveVariablesToFrame(body);
    member.frameBytes = ir::alignUp(member.savesAt + 8 * mostSaved, kFrameAlignment);
  }

  /// Returns where they end.
  uint64_t moveVariablesToFrame(const ir::Function& body) {
    std::map<ir::VariableId, uint64_t> offsets;
    uint64_t end = sizeof(uint32_t);
    for (const ir::VariableId id : body.variables) {
      const ir::Variable& variable = module_.variables[id];
      if (variable.space != ir::Space::Local) continue;
      offsets[id] = ir::alignUp(end, std::min(variable.alignment, kFrameAlignment));
      end = offsets[id] + variable.size();
    }
    ir::rewriteInstructions(
        module_, merged_, [&](ir::Instruction& instruction, ir::Builder& builder) {
          ir::forEachSource(instruction, [&](Operand& source) {
            if (!source.isVariable() || !offsets.contains(source.id)) return;
            const Operand address =
                builder.compute("add", Type::U32,
                                {frame_, Operand::immediate(offsets.at(source.id) + source.value)});
            source = builder.temporary("address", source.type);
            builder.copy(source, address);
          });
          builder.append(std::move(instruction));
        });
    return ir::alignUp(end, 8);
  }

  /// Ends `block` by starting `callee` in the current frame, if that fits.
  void enter(BlockId block, Member& callee, BlockId returnPoint) {
    const BlockId start = merged_.addBlock({.terminator = Terminator::jump(callee.entry)});
    builderAt(start).emit(
        {"st", {Modifier::Local}, {Type::U32}},
        {Operand::address(frame_), Operand::immediate(callee.returnPoints.size())});
    callee.returnPoints.push_back(returnPoint);
    ir::Builder builder = builderAt(block);
    const Operand end =
        builder.compute("add", Type::U32, {frame_, Operand::immediate(callee.frameBytes)});
    merged_.blocks[block].terminator = Terminator::branch(
        builder.compute("overflows", {"setp", {Modifier::Gt}, {Type::U32}}, {end, stackEnd_}),
        overflow_, start);
  }

  /// Reads every source before it writes, since a function may pass its own parameters on.
  void copyAll(ir::Builder& builder, const std::vector<Operand>& to,
               const std::vector<Operand>& from) {
    std::vector<Operand> values;
    for (size_t i = 0; i < to.size(); ++i) {
      values.push_back(to[i].isRegister()
                           ? builder.temporary("passed", merged_.registers[to[i].id].type)
                           : to[i]);
      if (to[i].isRegister()) builder.copy(values[i], from[i]);
    }
    for (size_t i = 0; i < to.size(); ++i) {
      if (to[i].isRegister()) builder.copy(to[i], values[i]);
    }
  }

  void transfer(ir::Builder& builder, ir::RegisterId id, uint64_t offset, bool saves) {
    const Type held = merged_.registers[id].type;
    const Type type =
        held == Type::Pred ? Type::B32 : ir::integerType(ir::TypeKind::Bits, ir::widthOf(held));
    const Operand reg = Operand::reg(id);
    const Operand word = held == Type::Pred ? builder.temporary("flag", type) : reg;
    if (saves) {
      if (held == Type::Pred)
        builder.emit({"selp", {}, {type}},
                     {word, Operand::immediate(1), Operand::immediate(0), reg});
      builder.emit({"st", {Modifier::Local}, {type}}, {Operand::address(frame_, offset), word});
    } else {
      builder.emit({"ld", {Modifier::Local}, {type}}, {word, Operand::address(frame_, offset)});
      if (held == Type::Pred)
        builder.emit({"setp", {Modifier::Ne}, {type}}, {reg, word, Operand::immediate(0)});
    }
  }

  void replaceCall(const Member& caller, const Site& site) {
    const ir::Instruction call = std::move(merged_.blocks[site.block].instructions.back());
    merged_.blocks[site.block].instructions.pop_back();
    Member& callee = members_.at(call.operands[1].id);
    const BlockId back = merged_.addBlock({.terminator = merged_.blocks[site.block].terminator});
    const Operand frameBytes = Operand::immediate(caller.frameBytes);

    ir::Builder before = builderAt(site.block);
    ir::Builder after = builderAt(back);
    copyAll(after, call.operands[0].elements, callee.body.results);
    after.emit({"sub", {}, {Type::U32}}, {frame_, frame_, frameBytes});
    for (size_t i = 0; i < site.saved.size(); ++i) {
      transfer(before, site.saved[i], caller.savesAt + 8 * i, true);
      transfer(after, site.saved[i], caller.savesAt + 8 * i, false);
    }
    copyAll(before, callee.body.parameters, call.operands[2].elements);
    before.emit({"add", {}, {Type::U32}}, {frame_, frame_, frameBytes});
    enter(site.block, callee, back);
  }

  ir::Module& module_;
  const std::vector<ir::FunctionId>& cycle_;
  const uint32_t stackBytes_;
  ir::Function merged_;
  std::map<ir::FunctionId, Member> members_;
  BlockId done_ = 0;
  BlockId overflow_ = 0;
  Operand frame_;
  Operand stackEnd_;
};

void sortCallersFirst(ir::Module& module) {
  const std::vector<analysis::Node> order = analysis::reversePostorder(callGraph(module), 0);
  std::vector<ir::FunctionId> newId(module.functions.size());
  std::vector<ir::Function> sorted;
  for (const ir::FunctionId id : order) {
    newId[id] = static_cast<ir::FunctionId>(sorted.size());
    sorted.push_back(std::move(module.functions[id]));
  }
  for (ir::Function& function : sorted) {
    ir::forEachInstruction(function, [&](ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call))
        instruction.operands[1].id = newId[instruction.operands[1].id];
    });
  }
  module.functions = std::move(sorted);
}

}  // namespace

void removeRecursion(ir::Module& module, uint32_t stackBytes) {
  const analysis::Graph graph = callGraph(module);
  const analysis::Graph callers = analysis::reversed(graph);
  for (const std::vector<analysis::Node>& cycle : analysis::stronglyConnectedComponents(graph)) {
    if (cycle.size() == 1 && std::ranges::count(graph[cycle[0]], cycle[0]) == 0) continue;
    std::map<ir::FunctionId, ir::Function> merged;
    for (const ir::FunctionId id : cycle) {
      const auto isOutside = [&](ir::FunctionId caller) {
        return std::ranges::count(cycle, caller) == 0;
      };
      if (std::ranges::any_of(callers[id], isOutside))
        merged[id] = CycleMerger(module, cycle, stackBytes).run(id);
    }
    for (const ir::FunctionId id : cycle) {
      // The frames hold these now.
      for (const ir::VariableId variable : module.functions[id].variables) {
        if (module.variables[variable].space == ir::Space::Local)
          module.variables[variable].elements = 0;
      }
      module.functions[id] = std::move(merged[id]);
    }
  }
  sortCallersFirst(module);
}

}  // namespace ptxvk::passes
