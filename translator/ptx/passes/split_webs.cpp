#include "translator/ptx/passes/split_webs.h"

#include "translator/ptx/analysis/graph.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::passes {
namespace {

using analysis::kNoNode;
using ir::BlockId;
using ir::Operand;
using ir::RegisterId;
/// A definition, or a register's value on entry to a block.
using Value = uint32_t;

class WebSplitter {
 public:
  explicit WebSplitter(ir::Function& function)
      : function_(function), facts_(function.registers.size()) {}

  void run() {
    ir::forEachInstruction(function_, [&](const ir::Instruction& instruction) {
      ir::forEachDefinition(instruction, [&](const Operand& reg) { ++facts_[reg.id].definitions; });
    });
    for (const auto* formals : {&function_.parameters, &function_.results}) {
      for (const Operand& formal : *formals) {
        if (formal.isRegister()) facts_[formal.id].definitions = 0;
      }
    }
    for (BlockId block = 0; block < function_.blocks.size(); ++block) scan(block);
    connectAcrossBlocks();
    rename();
  }

 private:
  struct BlockValue {
    BlockId block;
    Value value;
  };
  struct Facts {
    uint32_t definitions = 0;
    /// Values read before any definition in their block, and each block's last value.
    std::vector<BlockValue> incoming;
    std::vector<BlockValue> outgoing;
  };

  Value newValue() { return parent_.emplace_back(static_cast<Value>(parent_.size())); }
  Value find(Value value) {
    while (parent_[value] != value) value = parent_[value] = parent_[parent_[value]];
    return value;
  }

  [[nodiscard]] bool isCandidate(const Operand& operand) const {
    return operand.isRegister() && facts_[operand.id].definitions > 1;
  }

  void use(Operand& operand, BlockId block) {
    if (!isCandidate(operand)) return;
    Facts& facts = facts_[operand.id];
    if (facts.outgoing.empty() || facts.outgoing.back().block != block) {
      facts.incoming.push_back({block, newValue()});
      facts.outgoing.push_back(facts.incoming.back());
    }
    occurrences_.emplace_back(&operand, facts.outgoing.back().value);
  }

  void define(Operand& operand, BlockId block) {
    if (!isCandidate(operand)) return;
    std::vector<BlockValue>& outgoing = facts_[operand.id].outgoing;
    if (!outgoing.empty() && outgoing.back().block == block) outgoing.pop_back();
    outgoing.push_back({block, newValue()});
    occurrences_.emplace_back(&operand, outgoing.back().value);
  }

  void scan(BlockId block) {
    for (ir::Instruction& instruction : function_.blocks[block].instructions) {
      ir::forEachSource(instruction, [&](Operand& source) { use(source, block); });
      // Under a guard the old value may survive.
      ir::forEachDefinition(instruction, [&](Operand& result) {
        instruction.guard ? use(result, block) : define(result, block);
      });
    }
    use(function_.blocks[block].terminator.selector, block);
  }

  void connectAcrossBlocks() {
    const analysis::Graph predecessors = analysis::reversed(analysis::controlFlowOf(function_));
    std::vector<RegisterId> knownFor(predecessors.size(), kNoNode);
    std::vector<Value> atEnd(predecessors.size());
    for (RegisterId id = 0; id < facts_.size(); ++id) {
      for (const auto [block, value] : facts_[id].outgoing) {
        knownFor[block] = id;
        atEnd[block] = value;
      }
      for (std::vector<BlockValue>& pending = facts_[id].incoming; !pending.empty();) {
        const auto [block, value] = pending.back();
        pending.pop_back();
        for (const BlockId from : predecessors[block]) {
          if (knownFor[from] != id) {
            knownFor[from] = id;
            atEnd[from] = value;
            pending.push_back({from, value});
          }
          const Value web = find(value);
          parent_[find(atEnd[from])] = web;
        }
      }
    }
  }

  void rename() {
    std::vector<RegisterId> registerOf(parent_.size(), kNoNode);
    std::vector<bool> isTaken(facts_.size());
    for (const auto& [operand, value] : occurrences_) {
      RegisterId& id = registerOf[find(value)];
      if (id == kNoNode) {
        const ir::Register original = function_.registers[operand->id];
        id = isTaken[operand->id] ? function_.addRegister(original.name, original.type)
                                  : operand->id;
        isTaken[operand->id] = true;
      }
      operand->id = id;
    }
  }

  ir::Function& function_;
  std::vector<Facts> facts_;
  /// Union-find over values.
  std::vector<Value> parent_;
  std::vector<std::pair<Operand*, Value>> occurrences_;
};

}  // namespace

void splitWebs(ir::Function& function) { WebSplitter(function).run(); }

}  // namespace ptxvk::passes
