// `wmma` leaves the layout of its fragments open. They have that of `mma` here, as in the
// translator.

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "tools/compare/reference/collectives.h"
#include "tools/compare/reference/formats.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;

/// One matrix, spread over a warp. Its lines are the rows of A, C or D, or the columns of B.
struct Fragment {
  Type type;
  uint32_t lines;
  uint32_t length;
  bool isSum;

  [[nodiscard]] uint32_t width() const { return ir::widthOf(type); }
  [[nodiscard]] uint32_t perRegister() const { return std::max(1U, 32 / width()); }
  [[nodiscard]] uint32_t perLane() const { return lines * length / kWarpSize; }
  [[nodiscard]] uint32_t registers() const { return perLane() / perRegister(); }

  /// The line of a lane's element, and how far along it that is. Four lanes share a line, and each
  /// holds a run of it; the runs of a lane go down the tiles of eight lines, and then along.
  [[nodiscard]] std::pair<uint32_t, uint32_t> placeOf(uint32_t lane, uint32_t element) const {
    const uint32_t runLength = isSum ? 2 : perRegister();
    const uint32_t run = element / runLength;
    const uint32_t tiles = lines / 8;
    return {run % tiles * 8 + lane / 4,
            (run / tiles * 4 + lane % 4) * runLength + element % runLength};
  }

  [[nodiscard]] uint64_t get(const uint64_t* values, uint32_t element) const {
    return fieldOf(values[element / perRegister()], element % perRegister(), width());
  }
  /// The elements of a register must be put in order.
  void put(Values& values, uint32_t element, uint64_t bits) const {
    uint64_t& whole = values[element / perRegister()];
    const uint32_t shift = element % perRegister() * width();
    whole = (shift == 0 ? 0 : whole) | (bits & ir::lowBits(width())) << shift;
  }
};

/// D, A, B and C, in the order of the operands. A load or store has only one type, for any of them.
std::array<Fragment, 4> fragmentsOf(const Operation& operation) {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
  operation.modifiers.forEach([&](Modifier modifier) {
    if (modifier >= Modifier::M8N8K4 && modifier <= Modifier::M8N32K16)
      std::sscanf(std::string(ir::nameOf(modifier)).c_str(), "m%un%uk%u", &m, &n, &k);
  });
  std::array<Type, 4> types = operation.types;
  if (types[1] == Type::None) types.fill(operation.types[0]);
  if (types[2] == Type::None) types = {types[0], Type::F16, Type::F16, types[1]};
  return {{{types[0], m, n, true},
           {types[1], m, k, false},
           {types[2], n, k, false},
           {types[3], m, n, true}}};
}

Fragment accessedFragment(const Operation& operation) {
  return fragmentsOf(operation)[operation.has(Modifier::ChannelA) ? 1
                                : operation.has(Modifier::B)      ? 2
                                                                  : 0];
}

bool linesAreContiguous(const Operation& operation) {
  return operation.has(Modifier::Row) != operation.has(Modifier::B);
}

uint32_t matrixCount(const Operation& operation) {
  return operation.has(Modifier::X4) ? 4 : operation.has(Modifier::X2) ? 2 : 1;
}

uint32_t registersIn(const Operation& operation, size_t operand) {
  return static_cast<uint32_t>(operation.instruction->operands[operand].elements.size());
}

/// The elements of a matrix, line by line.
std::vector<uint64_t> collect(const Meeting& meeting, const Fragment& fragment,
                              uint32_t firstSource) {
  std::vector<uint64_t> elements(size_t{fragment.lines} * fragment.length);
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    for (uint32_t i = 0; i < fragment.perLane(); ++i) {
      const auto [line, along] = fragment.placeOf(lane, i);
      elements[line * fragment.length + along] = fragment.get(&meeting.in[lane][firstSource], i);
    }
  }
  return elements;
}

uint64_t dot(const Step& step, const std::array<Fragment, 4>& fragments, const uint64_t* row,
             const uint64_t* column, uint64_t addend) {
  const auto& [d, a, b, c] = fragments;
  if (d.type == Type::S32) {
    const auto valueOf = [](uint64_t bits, Type type) {
      return integerOf(bits, ir::widthOf(type), type == Type::S8 || type == Type::S4);
    };
    Int128 sum = ir::signExtend(addend, 32);
    for (uint32_t k = 0; k < a.length; ++k) {
      sum += step.has(Modifier::Xor) ? Int128{row[k] ^ column[k]}
                                     : valueOf(row[k], a.type) * valueOf(column[k], b.type);
    }
    return static_cast<uint64_t>(step.has(Modifier::SatFinite) ? saturate(sum, 32, true) : sum);
  }
  // The ISA sets only a least precision for sums narrower than f64.
  const auto fused = [](double x, double y, double z) { return std::fma(x, y, z); };
  double sum = decode(addend, c.type);
  for (uint32_t k = 0; k < a.length; ++k) {
    sum = computeRounding(roundingOf(step.modifiers), fused, decode(row[k], a.type),
                          decode(column[k], b.type), sum);
  }
  return encode(sum, d.type);
}

void multiply(Meeting& meeting, const Step& step) {
  const std::array<Fragment, 4> fragments = fragmentsOf(step);
  const Fragment& d = fragments[0];
  const size_t depth = fragments[1].length;
  const std::vector<uint64_t> a = collect(meeting, fragments[1], 0);
  const std::vector<uint64_t> b = collect(meeting, fragments[2], registersIn(step, 1));
  const std::vector<uint64_t> c =
      collect(meeting, fragments[3], registersIn(step, 1) + registersIn(step, 2));
  for (uint32_t lane = 0; lane < kWarpSize; ++lane) {
    for (uint32_t i = 0; i < d.perLane(); ++i) {
      const auto [row, column] = d.placeOf(lane, i);
      d.put(meeting.out[lane], i,
            dot(step, fragments, &a[row * depth], &b[column * depth], c[row * d.length + column]));
    }
  }
}

bool multipliesInQuadPairs(const Operation& operation) {
  return operation.is(Opcode::Mma) && operation.has(Modifier::M8N8K4) &&
         operation.types[1] == Type::F16;
}

/// The line of an element of such a product's matrix, and how far along it that is.
std::pair<uint32_t, uint32_t> placeInQuadPair(const Fragment& fragment, bool holdsLines,
                                              uint32_t lane, uint32_t i) {
  const uint32_t upper = lane < 16 ? 0 : 4;
  if (fragment.type == Type::F32)
    return {upper + (lane & 1) + (i & 2), (i & 4) + (lane & 2) + (i & 1)};
  return holdsLines ? std::pair(upper + lane % 4, i) : std::pair(upper + i, lane % 4);
}

/// Lanes 4q to 4q + 3, and the same plus 16, have product q to themselves.
void multiplyQuadPair(Meeting& meeting, const Step& step, uint32_t lanes) {
  const std::array<Fragment, 4> fragments = fragmentsOf(step);
  const std::array holdsLines{true, step.modifiers.hasAny({Modifier::RowCol, Modifier::RowRow}),
                              step.modifiers.hasAny({Modifier::RowCol, Modifier::ColCol}), true};
  std::array<std::array<std::array<uint64_t, 8>, 8>, 4> matrices{};
  for (uint32_t operand = 1; operand < 4; ++operand) {
    forEachLane(lanes, [&](uint32_t lane) {
      for (uint32_t i = 0; i < fragments[operand].length; ++i) {
        const auto [line, along] =
            placeInQuadPair(fragments[operand], holdsLines[operand], lane, i);
        matrices[operand][line][along] =
            fragments[operand].get(&meeting.in[lane][size_t{2} * (operand - 1)], i);
      }
    });
  }
  forEachLane(lanes, [&](uint32_t lane) {
    for (uint32_t i = 0; i < fragments[0].length; ++i) {
      const auto [row, column] = placeInQuadPair(fragments[0], true, lane, i);
      fragments[0].put(meeting.out[lane], i,
                       dot(step, fragments, matrices[1][row].data(), matrices[2][column].data(),
                           matrices[3][row][column]));
    }
  });
}

void accessFragment(const Thread& thread, const Fragment& fragment, const Values& in, Values& out) {
  const Step& step = thread.step;
  const bool isLoad = step.is(Opcode::WmmaLoad);
  const bool isContiguous = linesAreContiguous(step);
  const uint64_t stride = step.instruction->operands.size() == 3 ? in[step.sourceCount - 1]
                          : isContiguous                         ? fragment.length
                                                                 : fragment.lines;
  const uint32_t size = std::max(1U, fragment.width() / 8);
  for (uint32_t i = 0; i < registersIn(step, isLoad ? 0 : 1) * fragment.perRegister(); ++i) {
    const auto [line, along] = fragment.placeOf(thread.lane, i % fragment.perLane());
    const uint64_t bit =
        (isContiguous ? line * stride + along : along * stride + line) * fragment.width();
    const Place place = thread.locate(step.addresses[0].space, thread.addressOf(in) + bit / 8, size,
                                      size, isLoad ? Use::Read : Use::Write);
    isLoad ? fragment.put(out, i, thread.load(place, 0, size) >> (bit % 8))
           : thread.store(place, 0, size, fragment.get(&in[1], i));
  }
}

/// `ldmatrix`, `stmatrix` and `movmatrix`.
void moveTiles(Meeting& meeting, const Step& step, uint32_t lane) {
  const Fragment tile{Type::B16, 8, 8, true};
  for (uint32_t i = 0; i < 2 * matrixCount(step); ++i) {
    auto [row, column] = tile.placeOf(lane, i % 2);
    if (step.has(Modifier::Trans)) std::swap(row, column);
    if (step.is(Opcode::MoveMatrix)) {
      tile.put(meeting.out[lane], i, tile.get(meeting.in[row * 4 + column / 2].data(), column % 2));
      continue;
    }
    const bool isLoad = step.is(Opcode::LoadMatrix);
    const uint32_t giver = i / 2 * 8 + row;
    const Thread& owner = *meeting.threads[giver];
    const Place place = owner.locate(step.addresses[0].space, owner.addressOf(meeting.in[giver]),
                                     16, 16, isLoad ? Use::Read : Use::Write);
    const Thread& thread = *meeting.threads[lane];
    isLoad ? tile.put(meeting.out[lane], i, thread.load(place, 2 * column, 2))
           : thread.store(place, 2 * column, 2, tile.get(&meeting.in[lane][1], i));
  }
}

bool isWellFormed(const Operation& operation) {
  const auto fits = [&](const Fragment& fragment, size_t operand) {
    if (multipliesInQuadPairs(operation))
      return registersIn(operation, operand) * fragment.perRegister() == fragment.length;
    // `wmma` repeats f16 factors to fill eight registers.
    const bool repeats =
        !operation.is(Opcode::Mma) && !fragment.isSum && fragment.type == Type::F16;
    return fragment.length % (4 * fragment.perRegister()) == 0 && fragment.registers() <= 8 &&
           registersIn(operation, operand) == (repeats ? 8 : fragment.registers());
  };
  switch (operation.opcode) {
    case Opcode::MoveMatrix: return true;
    case Opcode::LoadMatrix: return registersIn(operation, 0) == matrixCount(operation);
    case Opcode::StoreMatrix: return registersIn(operation, 1) == matrixCount(operation);
    case Opcode::WmmaLoad:
      return fits(accessedFragment(operation), 0) &&
             (operation.width >= 8 || linesAreContiguous(operation));
    case Opcode::WmmaStore: return fits(accessedFragment(operation), 1);
    default: break;
  }
  const auto [d, a, b, c] = fragmentsOf(operation);
  return fits(d, 0) && fits(a, 1) && fits(b, 2) && fits(c, 3) && a.width() == b.width();
}

}  // namespace

void checkMatrix(const Operation& operation) {
  if (isWellFormed(operation)) return;
  throw DiagnosticError(
      operation.instruction->location,
      "'" + ir::spell(*operation.instruction) +
          "' is not supported in this shape, or has a fragment of the wrong length");
}

void executeMatrix(Meeting& meeting) {
  const Thread& first = meeting.first();
  const Step& step = first.step;
  if (meeting.lanes != UINT32_MAX)
    first.fail("a matrix instruction needs all 32 lanes of its warp");
  if (multipliesInQuadPairs(step)) {
    for (uint32_t pair = 0; pair < 4; ++pair)
      multiplyQuadPair(meeting, step, 0x000f000fU << 4 * pair);
    return;
  }
  if (step.is(Opcode::Mma) || step.is(Opcode::WmmaMma)) return multiply(meeting, step);

  // The warp makes the access as one, whichever lane holds an element.
  RaceDetector& races = first.warp.block.races;
  races.synchronize(first.warp.index, meeting.lanes);
  races.beginInstruction(0);
  if (step.is(Opcode::WmmaLoad) || step.is(Opcode::WmmaStore)) {
    const Fragment fragment = accessedFragment(step);
    for (uint32_t lane = 0; lane < kWarpSize; ++lane)
      accessFragment(*meeting.threads[lane], fragment, meeting.in[lane], meeting.out[lane]);
  } else {
    for (uint32_t lane = 0; lane < kWarpSize; ++lane) moveTiles(meeting, step, lane);
  }
  races.synchronize(first.warp.index, meeting.lanes);
}

}  // namespace ptxvk::reference
