#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;
using Excess = Thread::Excess;

void emitLogic(Thread& thread, std::string_view onPredicates, std::string_view onBits) {
  const bool isPredicate = thread.instruction.type() == ir::Type::Pred;
  thread.resultBits(
      fmt::format("{} {} {}", thread.bits(1), isPredicate ? onPredicates : onBits, thread.bits(2)),
      Excess::Clear);
}

/// PTX clamps the amount to the width; GLSL leaves a larger one undefined.
void emitShift(Thread& thread) {
  const std::string_view op = thread.instruction.is(Opcode::Shl) ? "<<" : ">>";
  const uint32_t last = std::max(32U, thread.width()) - 1;
  const ir::Operand& amount = thread.operand(2);
  const bool fillsWithSign = ir::isSigned(thread.instruction.type());
  const std::string zero = literal(0, bitsScalar(thread.instruction.type())).text;
  if (amount.isImmediate()) {
    if (amount.value > last && !fillsWithSign) return thread.result(zero);
    return thread.result(
        fmt::format("{} {} {}", thread.value(1), op, std::min<uint64_t>(amount.value, last)));
  }
  if (fillsWithSign)
    return thread.result(fmt::format("{} >> min({}, {}u)", thread.value(1), thread.bits(2), last));
  thread.result(fmt::format("mix({0} {1} ({2} & {3}u), {4}, {2} > {3}u)", thread.value(1), op,
                            thread.bits(2), last, zero));
}

bool isFieldInWord(const Thread& thread, size_t position) {
  const ir::Operand& start = thread.operand(position);
  const ir::Operand& length = thread.operand(position + 1);
  return thread.width() == 32 && start.isImmediate() && length.isImmediate() && length.value > 0 &&
         start.value + length.value <= 32;
}

void emitExtract(Thread& thread) {
  if (isFieldInWord(thread, 2)) {
    return thread.result(fmt::format("bitfieldExtract({}, {}, {})", thread.value(1),
                                     thread.operand(2).value, thread.operand(3).value));
  }
  const bool isSigned = ir::isSigned(thread.instruction.type());
  thread.result(call(fmt::format("ptxExtract{}{}", isSigned ? 'S' : 'U', thread.width()),
                     {thread.value(1), thread.bits(2), thread.bits(3)}));
}

void emitInsert(Thread& thread) {
  if (isFieldInWord(thread, 3)) {
    return thread.result(fmt::format("bitfieldInsert({}, {}, {}, {})", thread.bits(2),
                                     thread.bits(1), thread.operand(3).value,
                                     thread.operand(4).value));
  }
  thread.result(call(fmt::format("ptxInsert{}", thread.width()),
                     {thread.bits(1), thread.bits(2), thread.bits(3), thread.bits(4)}));
}

std::string highestBit(Thread& thread) {
  if (thread.width() == 32) return call("findMSB", {thread.value(1)});
  const std::string a = thread.value(1);
  return call(
      "ptxFindMsb64",
      {ir::isSigned(thread.instruction.type()) ? fmt::format("uint64_t({0} ^ {0} >> 63)", a) : a});
}

void emitFind(Thread& thread) {
  if (!thread.has(Modifier::ShiftAmount))
    return thread.resultBits(call("uint", {highestBit(thread)}));
  const std::string bit = thread.bind("bit", {highestBit(thread), Scalar::S32});
  thread.resultBits(fmt::format("uint({0} < 0 ? -1 : {1} - {0})", bit, thread.width() - 1));
}

void emitPermute(Thread& thread) {
  // The four selectors of each mode, for each value of the control's low two bits.
  constexpr std::pair<Modifier, uint64_t> kModes[] = {
      {Modifier::F4e, 0x6543'5432'4321'3210}, {Modifier::B4e, 0x0123'7012'6701'5670},
      {Modifier::Rc8, 0x3333'2222'1111'0000}, {Modifier::Ecl, 0x3333'3222'3211'3210},
      {Modifier::Ecr, 0x3210'2210'1110'0000}, {Modifier::Rc16, 0x3232'1010'3232'1010}};
  std::string control = thread.bits(3);
  for (const auto& [mode, selectors] : kModes) {
    if (thread.has(mode))
      control = fmt::format("uint({:#x}ul >> ({} & 3u) * 16u)", selectors, control);
  }
  thread.result(call("ptxPermute", {thread.bits(1), thread.bits(2), control}));
}

void emitLookUp(Thread& thread) {
  if (!thread.operand(4).isImmediate()) thread.refuse("needs a constant table");
  std::vector<std::string> terms;
  for (uint32_t row = 0; row < 8; ++row) {
    if ((thread.operand(4).value >> row & 1) == 0) continue;
    const auto factor = [&](size_t i) {
      return ((row >> (3 - i) & 1) != 0 ? "" : "~") + thread.bits(i);
    };
    terms.push_back(fmt::format("({} & {} & {})", factor(1), factor(2), factor(3)));
  }
  const std::string table = terms.empty() ? "0u" : join(terms, " | ");
  const std::span<const ir::Operand> results = thread.operand(0).members();
  if (results.size() == 1) return thread.result(table);
  const std::string bits = thread.bind("looked_up", {table});
  thread.write(results[1], {fmt::format("{} != 0u {} {}", bits,
                                        thread.has(Modifier::And) ? "&&" : "||", thread.value(5)),
                            Scalar::Bool});
  thread.write(results[0], {bits});
}

/// An operand that counts bits, under `.clamp` or `.wrap`.
std::string bitCount(Thread& thread, size_t index) {
  return thread.has(Modifier::Clamp) ? call("min", {thread.bits(index), "32u"})
                                     : thread.bits(index) + " & 31u";
}

void emitFunnelShift(Thread& thread) {
  thread.result(call(thread.has(Modifier::Left) ? "ptxFunnelLeft" : "ptxFunnelRight",
                     {thread.bits(1), thread.bits(2), bitCount(thread, 3)}));
}

}  // namespace

void emitBits(Thread& thread) {
  const bool isWord = thread.width() == 32;
  switch (thread.instruction.opcode()) {
    case Opcode::And: return emitLogic(thread, "&&", "&");
    case Opcode::Or: return emitLogic(thread, "||", "|");
    case Opcode::Xor: return emitLogic(thread, "!=", "^");
    case Opcode::Not:
      return thread.result(thread.width() == 1 ? negate(thread.bits(1)) : '~' + thread.bits(1));
    case Opcode::Cnot:
      return thread.result(fmt::format(
          "{}({} == 0u)", nameOf(bitsScalar(thread.instruction.type())), thread.bits(1)));
    case Opcode::Shl:
    case Opcode::Shr: return emitShift(thread);
    case Opcode::Shf: return emitFunnelShift(thread);
    case Opcode::Popc:
      return thread.result(
          call("uint", {call(isWord ? "bitCount" : "ptxBitCount64", {thread.bits(1)})}));
    case Opcode::Clz:
      return thread.result(fmt::format("uint({} - {})", thread.width() - 1, highestBit(thread)));
    case Opcode::Brev:
      return thread.result(call(isWord ? "bitfieldReverse" : "ptxReverse64", {thread.bits(1)}));
    case Opcode::Bfind: return emitFind(thread);
    case Opcode::Bfe: return emitExtract(thread);
    case Opcode::Bfi: return emitInsert(thread);
    case Opcode::Prmt: return emitPermute(thread);
    case Opcode::Fns:
      return thread.result(call("ptxFindNthSet", {thread.bits(1), thread.bits(2),
                                                  thread.read(thread.operand(3), Scalar::S32)}));
    case Opcode::Bmsk:
      return thread.result(
          call("ptxInsert32", {"~0u", "0u", bitCount(thread, 1), bitCount(thread, 2)}));
    case Opcode::Szext:
      return thread.result(
          call("bitfieldExtract", {thread.value(1), "0", call("int", {bitCount(thread, 2)})}));
    default: return emitLookUp(thread);
  }
}

}  // namespace ptxvk::glsl
