#include "translator/ptx/analysis/pointer_spaces.h"

#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {
namespace {

using ir::Opcode;
using ir::Operand;
using ir::Space;

/// Where a value may have come from.
struct Origin {
  /// The spaces that it may have been converted from.
  ir::SpaceSet converted{};
  /// It may stem from no conversion at all: an index, or a pointer that the host gave.
  bool plain = false;
  /// It may stem from a load and no conversion.
  bool loaded = false;

  friend Origin operator|(const Origin& a, const Origin& b) {
    return {a.converted | b.converted, a.plain || b.plain, a.loaded || b.loaded};
  }
  friend bool operator==(const Origin&, const Origin&) = default;
};

constexpr Origin kPlain{.plain = true};
constexpr Origin kLoaded{.plain = true, .loaded = true};

/// A known pointer plus anything else is still that pointer.
Origin sum(const Origin& a, const Origin& b) {
  return {a.converted | b.converted, a.plain && b.plain,
          (a.loaded && b.plain) || (b.loaded && a.plain)};
}

class SpaceSolver {
 public:
  explicit SpaceSolver(const ir::Module& module)
      : module_(module), isKernelParameter_(module.variables.size()) {
    for (const ir::Function& function : module.functions) {
      origins_.emplace_back(function.registers.size());
      for (const Operand& formal : function.parameters) {
        if (function.isKernel) isKernelParameter_[formal.id] = true;
      }
    }
  }

  PointerSpaces run() {
    while (changed_) {
      changed_ = false;
      for (function_ = 0; function_ < origins_.size(); ++function_) {
        ir::forEachInstruction(module_.functions[function_], [&](const auto& i) { visit(i); });
      }
    }
    PointerSpaces result;
    for (const std::vector<Origin>& origins : origins_) {
      std::vector<ir::SpaceSet>& spaces = result.emplace_back();
      for (const Origin& origin : origins) {
        ir::SpaceSet set = origin.loaded ? origin.converted | stored_.converted : origin.converted;
        if (origin.plain || set.empty()) set.insert(Space::Global);
        spaces.push_back(set);
      }
    }
    return result;
  }

 private:
  void join(Origin& origin, const Origin& other) {
    const Origin joined = origin | other;
    changed_ |= joined != origin;
    origin = joined;
  }

  /// A `.param` variable counts as memory.
  [[nodiscard]] Origin passed(size_t function, const Operand& operand) const {
    if (operand.isRegister()) return origins_[function][operand.id];
    return operand.isVariable() ? kLoaded : kPlain;
  }
  void receive(size_t function, const Operand& operand, const Origin& origin) {
    join(operand.isRegister() ? origins_[function][operand.id] : stored_, origin);
  }

  [[nodiscard]] Origin originOf(const Operand& operand) const {
    Origin result;
    ir::forEachLeaf(operand, [&](const Operand& leaf) {
      result = result | (leaf.isRegister() ? origins_[function_][leaf.id] : kPlain);
    });
    return result;
  }

  void visit(const ir::Instruction& instruction) {
    if (instruction.is(Opcode::Call)) return visitCall(instruction);
    if (instruction.has(ir::Effect::WritesMemory))
      join(stored_, originOf(instruction.operands.back()));
    if (!instruction.hasResult()) return;
    const Origin origin = resultOf(instruction);
    ir::forEachDefinition(instruction,
                          [&](const Operand& reg) { receive(function_, reg, origin); });
  }

  void visitCall(const ir::Instruction& call) {
    const size_t id = call.operands[1].id;
    const ir::Function& callee = module_.functions[id];
    for (size_t i = 0; i < callee.parameters.size(); ++i) {
      receive(id, callee.parameters[i], passed(function_, call.operands[2].elements[i]));
    }
    for (size_t i = 0; i < callee.results.size(); ++i) {
      receive(function_, call.operands[0].elements[i],
              callee.blocks.empty() ? kPlain : passed(id, callee.results[i]));
    }
  }

  [[nodiscard]] Origin resultOf(const ir::Instruction& instruction) const {
    const auto source = [&](size_t index) { return originOf(instruction.operands[index]); };
    switch (instruction.opcode()) {
      case Opcode::Cvta:
        if (instruction.has(ir::Modifier::To)) return kPlain;
        return {{instruction.space() == Space::Const ? Space::Global : instruction.space()}};
      case Opcode::Mov:
      case Opcode::Cvt: return source(1);
      case Opcode::Selp: return source(1) | source(2);
      case Opcode::Add:
      case Opcode::Or: return sum(source(1), source(2));
      case Opcode::Setp:
      case Opcode::Set: return kPlain;
      case Opcode::Mad: return sum(source(1) | source(2) | kPlain, source(3));
      case Opcode::Sub:
        // The difference of two pointers is a number again.
        return source(2).converted.empty() && (!source(2).loaded || stored_.converted.empty())
                   ? sum(source(1), source(2))
                   : source(1) | source(2) | kPlain;
      default: break;
    }
    if (instruction.has(ir::Effect::ReadsMemory)) return isFromHost(instruction) ? kPlain : kLoaded;
    Origin result = kPlain;
    for (size_t i = 1; i < instruction.operands.size(); ++i) result = result | source(i);
    return result;
  }

  [[nodiscard]] bool isFromHost(const ir::Instruction& load) const {
    const Operand* address = load.address();
    if (load.space() != Space::Param || address == nullptr) return load.space() == Space::Const;
    return !address->base().isVariable() || isKernelParameter_[address->base().id];
  }

  const ir::Module& module_;
  std::vector<bool> isKernelParameter_;
  std::vector<std::vector<Origin>> origins_;
  /// Everything that is written to memory.
  Origin stored_;
  size_t function_ = 0;
  bool changed_ = true;
};

}  // namespace

PointerSpaces inferPointerSpaces(const ir::Module& module) { return SpaceSolver(module).run(); }

}  // namespace ptxvk::analysis
