// An `mbarrier` is two words, so that it needs no 64-bit atomics. The first has the parity of the
// phase in its top bit, and below that the arrivals that the phase still lacks. The second has
// those that each phase expects. The state that an arrival returns is the first word as it found
// it.

#include "translator/ptx/passes/expand_mbarriers.h"
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Type;

constexpr uint32_t kParityBit = 31;
constexpr uint32_t kCountBits = (1U << kParityBit) - 1;

class MbarrierExpander {
 public:
  MbarrierExpander(const ir::Instruction& instruction, ir::Builder& builder)
      : instruction_(instruction), builder_(builder) {}

  void run() {
    const std::vector<Operand>& operands = instruction_.operands;
    switch (instruction_.opcode()) {
      case Opcode::BarrierInit:
        builder_.emit(access("st", {Modifier::V2}),
                      {word(0), Operand::list({operands[1], operands[1]})});
        return;
      case Opcode::BarrierArrive: return arrive();
      case Opcode::BarrierTest: return test();
      default:
        builder_.emit({"and", {}, {Type::B32}},
                      {operands[0], lowWord(operands[1]), number(kCountBits)});
    }
  }

 private:
  [[nodiscard]] ir::Mnemonic access(std::string_view name, const ir::ModifierSet& more) const {
    return {name, (instruction_.modifiers & ir::kSpaceModifiers) | more, {Type::U32}};
  }

  [[nodiscard]] Operand word(uint64_t index) const {
    Operand address = *instruction_.address();
    address.value += 4 * index;
    return address;
  }

  Operand lowWord(const Operand& state) {
    Operand low = builder_.temporary("state", Type::U32);
    builder_.copy(low, state.isImmediate() ? number(state.value & UINT32_MAX) : state);
    return low;
  }

  /// The last to arrive starts the next phase. No thread may arrive in that before it has seen so.
  void arrive() {
    // A copy has ended by now, and without `.noinc` it would first add the arrival that it makes.
    if (!instruction_.hasResult() && !instruction_.has(Modifier::NoIncrement)) return;
    const Operand count = instruction_.operands.size() == 3 ? instruction_.operands[2] : number(1);
    const Operand change = builder_.compute("neg", Type::S32, {count});
    if (instruction_.has(Modifier::ArriveDrop))
      builder_.emit(access("red", {Modifier::Add}), {word(1), change});
    const Operand state =
        builder_.compute("state", access("atom", {Modifier::AcqRel, Modifier::Cta, Modifier::Add}),
                         {word(0), change});
    const Operand isLast =
        builder_.compute("is_last", {"setp", {Modifier::Eq}, {Type::U32}},
                         {builder_.compute("and", Type::B32, {state, number(kCountBits)}), count});
    const Operand expected =
        builder_.compute("expected", access("ld", {Modifier::Relaxed, Modifier::Cta}), {word(1)});
    const Operand restart = builder_.compute("or", Type::B32, {expected, number(1U << kParityBit)});
    builder_.emit(access("red", {Modifier::Add}), {word(0), restart}).guard = isLast;
    if (instruction_.hasResult() && instruction_.operands[0].isRegister())
      builder_.copy(instruction_.operands[0], state);
  }

  void test() {
    const Operand& awaited = instruction_.operands[2];
    const Operand phase = instruction_.has(Modifier::Parity)
                              ? builder_.compute("shl", Type::B32, {awaited, number(kParityBit)})
                              : lowWord(awaited);
    const Operand now =
        builder_.compute("state", access("ld", {Modifier::Acquire, Modifier::Cta}), {word(0)});
    builder_.emit(
        {"setp", {Modifier::Lt}, {Type::S32}},
        {instruction_.operands[0], builder_.compute("xor", Type::B32, {now, phase}), number(0)});
  }

  const ir::Instruction& instruction_;
  ir::Builder& builder_;
};

}  // namespace

void expandMemoryBarrier(const ir::Instruction& instruction, ir::Builder& builder) {
  MbarrierExpander(instruction, builder).run();
}

}  // namespace ptxvk::passes
