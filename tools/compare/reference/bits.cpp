#include <algorithm>
#include <bit>

#include "tools/compare/reference/operation.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;

constexpr uint64_t kNotFound = UINT32_MAX;

uint64_t bitAt(uint64_t bits, uint64_t position) { return bits >> position & 1; }

uint32_t amountOf(const Operation& operation, uint64_t amount) {
  return static_cast<uint32_t>(operation.has(Modifier::Clamp) ? std::min<uint64_t>(amount, 32)
                                                              : amount % 32);
}

uint64_t funnelShift(const Operation& operation, const Values& in) {
  const uint64_t both = in[1] << 32 | in[0];
  const uint32_t amount = amountOf(operation, in[2]);
  return operation.has(Modifier::Left) ? both << amount >> 32 : both >> amount;
}

uint64_t reverse(uint64_t bits, uint32_t width) {
  uint64_t result = 0;
  for (uint32_t i = 0; i < width; ++i) result = result << 1 | bitAt(bits, i);
  return result;
}

uint64_t findHighest(const Operation& operation, uint64_t bits) {
  const uint32_t top = operation.width - 1;
  if (operation.isSigned && bitAt(bits, top) != 0) bits ^= ir::lowBits(operation.width);
  if (bits == 0) return kNotFound;
  const uint64_t position = 63 - std::countl_zero(bits);
  return operation.has(Modifier::ShiftAmount) ? top - position : position;
}

uint64_t extractField(const Operation& operation, const Values& in) {
  const uint64_t top = operation.width - 1;
  const uint64_t position = in[1] & 0xff;
  const uint64_t length = in[2] & 0xff;
  if (length == 0) return 0;
  const bool isNegative =
      operation.isSigned && bitAt(in[0], std::min(position + length - 1, top)) != 0;
  if (position > top) return isNegative ? UINT64_MAX : 0;
  const uint64_t mask = ir::lowBits(static_cast<uint32_t>(std::min(length, top + 1 - position)));
  return (in[0] >> position & mask) | (isNegative ? ~mask : 0);
}

uint64_t insertField(const Operation& operation, const Values& in) {
  const uint64_t position = in[2] & 0xff;
  if (position >= operation.width) return in[1];
  const uint64_t mask = ir::lowBits(in[3] & 0xff) << position;
  return (in[1] & ~mask) | (in[0] << position & mask);
}

/// Which of the eight bytes goes to byte `i`, with 8 added if its sign does instead.
uint32_t permutedByte(const Operation& operation, uint32_t control, uint32_t i) {
  const uint32_t mode = control & 3;
  if (operation.has(Modifier::F4e)) return mode + i;
  if (operation.has(Modifier::B4e)) return (mode - i) & 7;
  if (operation.has(Modifier::Rc8)) return mode;
  if (operation.has(Modifier::Ecl)) return std::max(mode, i);
  if (operation.has(Modifier::Ecr)) return std::min(mode, i);
  if (operation.has(Modifier::Rc16)) return (mode & 1) * 2 + (i & 1);
  return control >> (4 * i) & 15;
}

uint64_t permute(const Operation& operation, const Values& in) {
  uint64_t result = 0;
  for (uint32_t i = 0; i < 4; ++i) {
    const uint32_t choice = permutedByte(operation, static_cast<uint32_t>(in[2]), i);
    const uint64_t byte = fieldOf(in[1] << 32 | in[0], choice & 7, 8);
    result |= (choice < 8 ? byte : bitAt(byte, 7) * 0xff) << (8 * i);
  }
  return result;
}

uint64_t lookUp(const Values& in) {
  uint64_t result = 0;
  for (uint32_t row = 0; row < 8; ++row) {
    if (bitAt(in[3], row) == 0) continue;
    result |= ((row & 4) != 0 ? in[0] : ~in[0]) & ((row & 2) != 0 ? in[1] : ~in[1]) &
              ((row & 1) != 0 ? in[2] : ~in[2]);
  }
  return result & UINT32_MAX;
}

uint64_t findNthSet(const Values& in) {
  const int64_t offset = ir::signExtend(in[2], 32);
  if (offset == 0) return in[1] < 32 && bitAt(in[0], in[1]) != 0 ? in[1] : kNotFound;
  int64_t left = offset < 0 ? -offset : offset;
  for (uint64_t position = in[1]; position < 32; position += offset < 0 ? UINT64_MAX : 1) {
    if (bitAt(in[0], position) != 0 && --left == 0) return position;
  }
  return kNotFound;
}

uint64_t compute(const Operation& operation, const Values& in) {
  const uint32_t width = operation.width;
  switch (operation.opcode) {
    case Opcode::And: return in[0] & in[1];
    case Opcode::Or: return in[0] | in[1];
    case Opcode::Xor: return in[0] ^ in[1];
    case Opcode::Not: return ~in[0];
    case Opcode::Cnot: return in[0] == 0 ? 1 : 0;
    case Opcode::Shl: return in[1] >= width ? 0 : in[0] << in[1];
    case Opcode::Shr:
      return static_cast<uint64_t>(integerOf(in[0], width, operation.isSigned) >>
                                   std::min<uint64_t>(in[1], width));
    case Opcode::Shf: return funnelShift(operation, in);
    case Opcode::Popc: return std::popcount(in[0]);
    case Opcode::Clz: return std::countl_zero(in[0]) - (64 - width);
    case Opcode::Brev: return reverse(in[0], width);
    case Opcode::Bfind: return findHighest(operation, in[0]);
    case Opcode::Bfe: return extractField(operation, in);
    case Opcode::Bfi: return insertField(operation, in);
    case Opcode::Prmt: return permute(operation, in);
    case Opcode::Lop3: return lookUp(in);
    case Opcode::Fns: return findNthSet(in);
    case Opcode::Bmsk: return ir::lowBits(amountOf(operation, in[1])) << amountOf(operation, in[0]);
    default: {
      const uint32_t kept = amountOf(operation, in[1]);
      return kept == 0 ? 0 : static_cast<uint64_t>(integerOf(in[0], kept, operation.isSigned));
    }
  }
}

}  // namespace

void evaluateBits(const Operation& operation, const Values& in, Values& out) {
  out[0] = compute(operation, in);
  if (operation.resultCount < 2) return;
  const uint64_t isSet = out[0] != 0 ? 1 : 0;
  out[1] = operation.has(Modifier::And) ? isSet & in[4] : isSet | in[4];
}

void evaluateMove(const Operation& operation, const Values& in, Values& out) {
  const uint32_t sources = operation.sourceCount;
  const uint32_t results = operation.resultCount;
  if (sources == results) {
    for (uint32_t i = 0; i < results; ++i) out[i] = in[i];
  } else if (sources == 1) {
    for (uint32_t i = 0; i < results; ++i) out[i] = fieldOf(in[0], i, operation.width / results);
  } else {
    out[0] = 0;
    for (uint32_t i = 0; i < sources; ++i) out[0] |= in[i] << (i * operation.width / sources);
  }
}

}  // namespace ptxvk::reference
