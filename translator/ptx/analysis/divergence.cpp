#include "translator/ptx/analysis/divergence.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "translator/ptx/analysis/liveness.h"

namespace ptxvk::analysis {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;

constexpr uint32_t kWord = 32;

/// What each bit of a value depends on. The last entry is for all the bits above the low word.
struct Bits {
  uint32_t possible = 0;
  std::array<LaneBits, kWord + 1> lanes{};

  bool operator==(const Bits&) const = default;

  static Bits unknown(LaneBits dependence) {
    Bits bits{UINT32_MAX};
    bits.lanes.fill(dependence);
    return bits;
  }
  [[nodiscard]] bool maySet(uint32_t bit) const {
    return bit == kWord || (possible >> bit & 1) != 0;
  }
  [[nodiscard]] LaneBits from(uint32_t lowest) const {
    LaneBits all = 0;
    for (uint32_t i = std::min(lowest, kWord); i <= kWord; ++i) all |= lanes[i];
    return all;
  }
  [[nodiscard]] Bits masked(uint32_t mask) const {
    Bits bits = *this;
    bits.possible &= mask;
    for (uint32_t i = 0; i < kWord; ++i) bits.lanes[i] = bits.maySet(i) ? lanes[i] : 0;
    return bits;
  }
  /// If it is chosen by something that depends on these.
  [[nodiscard]] Bits chosenBy(LaneBits dependence) const {
    return dependence == 0 ? *this : *this | unknown(dependence).masked(possible);
  }
  friend Bits operator|(Bits a, const Bits& b) {
    a.possible |= b.possible;
    for (uint32_t i = 0; i <= kWord; ++i) a.lanes[i] |= b.lanes[i];
    return a;
  }
};

Bits sum(const Bits& a, const Bits& b) {
  Bits result = a | b;
  bool mayCarry = false;
  LaneBits carry = 0;
  for (uint32_t i = 0; i <= kWord; ++i) {
    result.lanes[i] |= carry;
    if (mayCarry && i < kWord) result.possible |= 1U << i;
    mayCarry = int{a.maySet(i)} + int{b.maySet(i)} + int{mayCarry} > 1;
    carry = mayCarry ? result.lanes[i] : 0;
  }
  return result;
}

Bits product(const Bits& a, const Bits& b) {
  const int zeros = std::countr_zero(a.possible) + std::countr_zero(b.possible);
  return Bits::unknown(a.from(0) | b.from(0)).masked(zeros < int{kWord} ? UINT32_MAX << zeros : 0);
}

Bits shiftedLeft(const Bits& a, uint32_t amount) {
  Bits result{a.possible << amount};
  for (uint32_t i = amount; i < kWord; ++i) result.lanes[i] = a.lanes[i - amount];
  result.lanes[kWord] = a.from(kWord - amount);
  return result;
}

Bits shiftedRight(const Bits& a, uint32_t amount, bool fillsWithZeros) {
  Bits result = fillsWithZeros ? Bits{} : Bits::unknown(a.from(kWord - 1));
  result.possible = fillsWithZeros ? a.possible >> amount : UINT32_MAX;
  for (uint32_t i = amount; i < kWord; ++i) result.lanes[i - amount] = a.lanes[i];
  return result;
}

Bits laneNumber(uint32_t possible) { return {possible, {1, 2, 4, 8, 16}}; }

class DivergenceSolver {
 public:
  DivergenceSolver(const ir::Function& kernel, const LoopNest& nest, const Definitions& definitions,
                   const std::vector<bool>& matters, bool rowsFillWarps)
      : kernel_(kernel),
        nest_(nest),
        definitions_(definitions),
        matters_(matters),
        rowsFillWarps_(rowsFillWarps),
        registers_(kernel.registers.size()),
        writtenAfter_(kernel.registers.size(), kNoNode) {}

  Divergence run() {
    Divergence result{.branches = std::vector<LaneBits>(kernel_.blocks.size())};
    while (std::exchange(hasChanged_, false)) {
      for (const Node block : nest_.order) {
        if (!matters_[block]) continue;
        for (const ir::Instruction& instruction : kernel_.blocks[block].instructions)
          visit(instruction);
        if (nest_.graph[block].size() < 2) continue;
        const LaneBits branch = dependenceOf(kernel_.blocks[block].terminator.selector);
        result.branches[block] = branch;
        if (branch == 0) continue;
        for (const ir::RegisterId id : mergedAfter(block))
          raise(id, registers_[id].chosenBy(branch));
      }
    }
    for (const Bits& bits : registers_) {
      result.registers.push_back(bits.from(0));
      result.possibleBits.push_back(bits.possible);
    }
    return result;
  }

 private:
  void raise(ir::RegisterId id, const Bits& bits) {
    const Bits joined = registers_[id] | bits;
    hasChanged_ |= joined != registers_[id];
    registers_[id] = joined;
  }

  /// The registers that lanes write while a branch keeps them apart, and read once they are united.
  const std::vector<ir::RegisterId>& mergedAfter(Node branch) {
    const auto entry = merged_.try_emplace(branch);
    std::vector<ir::RegisterId>& merged = entry.first->second;
    if (!entry.second) return merged;
    const auto noteWrites = [&](Node block, uint32_t) {
      for (const ir::Instruction& instruction : kernel_.blocks[block].instructions)
        ir::forEachDefinition(instruction, [&](const Operand& r) { writtenAfter_[r.id] = branch; });
      return true;
    };
    nest_.followThreads(branch, matters_, noteWrites, [&](Node join) {
      if (live_.empty()) live_ = liveOnEntry(kernel_);
      for (const ir::RegisterId id : live_[join]) {
        if (writtenAfter_[id] == branch) merged.push_back(id);
      }
    });
    return merged;
  }

  [[nodiscard]] Bits bitsOf(const Operand& operand) const {
    if (operand.isRegister()) return registers_[operand.id];
    if (operand.isImmediate()) return {static_cast<uint32_t>(operand.value)};
    if (!operand.is(Operand::Kind::Special)) return Bits::unknown(dependenceOf(operand));
    using enum ir::Special;
    const auto special = static_cast<ir::Special>(operand.id);
    if (special == LaneId) return laneNumber(31);
    if (rowsFillWarps_ && special == Tid) return operand.value == 0 ? laneNumber(1023) : Bits{1023};
    if (rowsFillWarps_ && special == Ntid && operand.value == 0) return {2047 & ~31U};
    return Bits::unknown(special != WarpId && ir::infoOf(special).variesByThread ? kAllLaneBits
                                                                                 : 0);
  }

  [[nodiscard]] LaneBits dependenceOf(const Operand& operand) const {
    LaneBits all = 0;
    ir::forEachLeaf(operand, [&](const Operand& leaf) {
      if (leaf.isRegister() || leaf.is(Operand::Kind::Special)) all |= bitsOf(leaf).from(0);
    });
    return all;
  }

  void visit(const ir::Instruction& instruction) {
    if (!instruction.hasResult()) return;
    const std::optional<Bits> exact = integerResult(instruction);
    Bits bits = exact ? *exact : Bits::unknown(dependenceOfResult(instruction));
    if (instruction.guard) bits = bits.chosenBy(dependenceOf(*instruction.guard));
    ir::forEachDefinition(instruction, [&](const Operand& result) { raise(result.id, bits); });
    // Whether a shuffle's source was in range.
    if (instruction.is(Opcode::Shfl) &&
        instruction.operands[0].members().back().type == ir::Type::Pred)
      raise(instruction.operands[0].members().back().id, Bits::unknown(kAllLaneBits));
  }

  /// For the operations with which programs number their warps and tiles.
  [[nodiscard]] std::optional<Bits> integerResult(const ir::Instruction& instruction) const {
    const uint32_t width = ir::widthOf(instruction.type());
    const std::vector<Operand>& operands = instruction.operands;
    if (width < kWord || ir::isFloat(instruction.type()) || ir::isPair(instruction.type()) ||
        !operands[0].isRegister() || instruction.modifiers.hasAny({Modifier::Hi, Modifier::Sat}))
      return std::nullopt;
    const auto in = [&](size_t index) { return bitsOf(operands[index]); };
    const uint64_t number =
        operands.size() > 2 ? definitions_.constant(operands[2]).value_or(UINT64_MAX) : UINT64_MAX;
    const auto isNatural = [&] {
      return width == kWord && (!ir::isSigned(instruction.type()) || !in(1).maySet(kWord - 1));
    };
    const bool isPowerOfTwo = std::has_single_bit(number) && number < 1U << (kWord - 1);
    switch (instruction.opcode()) {
      case Opcode::Mov: return in(1);
      case Opcode::Add: return sum(in(1), in(2));
      case Opcode::Mul: return product(in(1), in(2));
      case Opcode::Mad: return sum(product(in(1), in(2)), in(3));
      case Opcode::And: return (in(1) | in(2)).masked(in(1).possible & in(2).possible);
      case Opcode::Or:
      case Opcode::Xor: return in(1) | in(2);
      case Opcode::Selp: return (in(1) | in(2)).chosenBy(dependenceOf(operands[3]));
      case Opcode::Shl:
        if (number < kWord) return shiftedLeft(in(1), static_cast<uint32_t>(number));
        break;
      case Opcode::Shr:
        if (number < kWord) return shiftedRight(in(1), static_cast<uint32_t>(number), isNatural());
        break;
      case Opcode::Div:
        if (isPowerOfTwo && isNatural()) return shiftedRight(in(1), std::countr_zero(number), true);
        break;
      case Opcode::Cvt:
        if (ir::widthOf(instruction.types[1]) < kWord || ir::isFloat(instruction.types[1])) break;
        return in(1) | Bits::unknown(in(1).lanes[kWord - 1]).masked(0);
      default: break;
    }
    return std::nullopt;
  }

  [[nodiscard]] LaneBits dependenceOfResult(const ir::Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.has(ir::Effect::WritesMemory) ||
        (instruction.is(Opcode::Ld) && instruction.mayAccess(ir::Space::Local)))
      return kAllLaneBits;
    if (instruction.has(ir::Effect::BlockCollective)) return 0;
    if (instruction.has(ir::Effect::WarpCollective)) return dependenceOfCollective(instruction);
    LaneBits all = 0;
    for (size_t i = 1; i < operands.size(); ++i) all |= dependenceOf(operands[i]);
    if (all == 0 || !instruction.is(Opcode::Setp) || operands.size() != 3 ||
        ir::isFloat(instruction.type()))
      return all;
    // Whether a number is below a multiple of 32 does not depend on its last five bits.
    using enum Modifier;
    const Bits limit = bitsOf(operands[2]);
    const uint32_t ignored = instruction.modifiers.hasAny({Lt, Ge, Lo, Hs})
                                 ? std::countr_zero(limit.possible)
                             : instruction.modifiers.hasAny({Le, Gt, Ls, Hi})
                                 ? std::countr_one(definitions_.constant(operands[2]).value_or(0))
                                 : 0;
    return bitsOf(operands[1]).from(std::min(ignored, kWord - 1)) | limit.from(0);
  }

  [[nodiscard]] LaneBits dependenceOfCollective(const ir::Instruction& instruction) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.form->family == ir::Family::Matrix || instruction.is(Opcode::Elect))
      return kAllLaneBits;
    const LaneBits members = instruction.has(Modifier::Sync) ? dependenceOf(operands.back()) : 0;
    if (instruction.is(Opcode::Match)) return members | dependenceOf(operands[1]);
    if (!instruction.is(Opcode::Shfl) || dependenceOf(operands[1]) == 0) return members;
    const uint64_t control = definitions_.constant(operands[3]).value_or(0);
    if (!instruction.has(Modifier::Idx) || (control & kAllLaneBits) != kAllLaneBits)
      return kAllLaneBits;
    return members | dependenceOf(operands[2]) | (control >> 8 & kAllLaneBits);
  }

  const ir::Function& kernel_;
  const LoopNest& nest_;
  const Definitions& definitions_;
  const std::vector<bool>& matters_;
  const bool rowsFillWarps_;
  std::vector<Bits> registers_;
  std::vector<std::vector<ir::RegisterId>> live_;
  std::map<Node, std::vector<ir::RegisterId>> merged_;
  /// For each register, the last branch whose arms were seen to write it.
  std::vector<Node> writtenAfter_;
  bool hasChanged_ = true;
};

}  // namespace

Divergence analyzeDivergence(const ir::Function& kernel, const LoopNest& nest,
                             const Definitions& definitions, const std::vector<bool>& matters,
                             bool rowsFillWarps) {
  return DivergenceSolver(kernel, nest, definitions, matters, rowsFillWarps).run();
}

}  // namespace ptxvk::analysis
