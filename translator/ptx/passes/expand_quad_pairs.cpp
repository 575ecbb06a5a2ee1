// Lanes 4q to 4q + 3 and the same plus 16 share product q. The lower four hold lines 0 to 3 of each
// matrix, and the upper four the rest. A line is a row of A, C or D, or a column of B.

#include "translator/ptx/passes/expand_quad_pairs.h"

#include <fmt/format.h>
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Operand;
using ir::Type;
using Operands = std::vector<Operand>;

constexpr uint32_t kDepth = 4;
constexpr uint32_t kSums = 8;

class QuadPairExpander {
 public:
  QuadPairExpander(const ir::Instruction& product, ir::Builder& builder)
      : product_(product), builder_(builder) {
    lane_ = builder_.compute("lane", {"mov", {}, {Type::U32}}, {special(ir::Special::LaneId)});
  }

  void run() {
    const bool sumsAreFloats = product_.type() == Type::F32;
    const Operand half = builder_.compute("shr", Type::U32, {bitsOfLane(16), number(2)});
    // A lane has one row of halves, or two rows and four columns of floats.
    Operands rows{plus(half, bitsOfLane(sumsAreFloats ? 1 : 3))};
    if (sumsAreFloats) rows.push_back(plus(rows[0], number(2)));
    std::vector<Operands> rowsOfA;
    for (const Operand& row : rows)
      rowsOfA.push_back(
          line(1, row, product_.modifiers.hasAny({Modifier::RowCol, Modifier::RowRow})));

    Operands sums(kSums);
    for (uint32_t i = 0; i < kSums; ++i) {
      if (sumsAreFloats && (i & 2) != 0) continue;
      const Operand column = sumsAreFloats ? plus(bitsOfLane(2), number(i)) : number(i);
      const Operands columnOfB =
          line(2, column, product_.modifiers.hasAny({Modifier::RowCol, Modifier::ColCol}));
      for (size_t row = 0; row < rows.size(); ++row) {
        Operand& sum = sums[i + 2 * row] = addend(i + 2 * row, rows[row]);
        for (uint32_t k = 0; k < kDepth; ++k)
          sum = builder_.compute("sum", {"fma", {Modifier::Rn}, {Type::F32}},
                                 {rowsOfA[row][k], columnOfB[k], sum});
      }
    }
    for (size_t i = 0; i < fragment(0).size(); ++i) {
      sumsAreFloats ? builder_.copy(fragment(0)[i], sums[i])
                    : builder_.emit({"cvt", {Modifier::Rn}, {Type::F16x2, Type::F32}},
                                    {fragment(0)[i], sums[2 * i + 1], sums[2 * i]});
    }
  }

 private:
  [[nodiscard]] const Operands& fragment(size_t index) const {
    return product_.operands[index].elements;
  }

  Operand bitsOfLane(uint32_t mask) { return masked(lane_, mask); }
  Operand masked(const Operand& value, uint32_t mask) {
    return builder_.compute("and", Type::B32, {value, number(mask)});
  }
  Operand plus(const Operand& a, const Operand& b) {
    return builder_.compute("add", Type::U32, {a, b});
  }

  /// Half `index` of two registers of the lane that is `member` among the four that hold a line.
  Operand element(const Operand& first, const Operand& second, const Operand& line,
                  const Operand& member, const Operand& index) {
    const Operand source =
        builder_.compute("source", {"mad", {Modifier::Lo}, {Type::U32}},
                         {masked(line, 4), number(4), plus(bitsOfLane(12), member)});
    const auto fetch = [&](const Operand& reg) {
      return builder_.compute("fetched", {"shfl", {Modifier::Sync, Modifier::Idx}, {Type::B32}},
                              {reg, source, number(31), number(UINT32_MAX)});
    };
    if (index.isImmediate())
      return widened(fetch(index.value < 2 ? first : second), index.value % 2);
    const Operand bytes = builder_.compute("bytes", {"mad", {Modifier::Lo}, {Type::U32}},
                                           {index, number(0x22), number(0x10)});
    return widened(builder_.compute("prmt", Type::B32, {fetch(first), fetch(second), bytes}), 0);
  }

  Operand widened(const Operand& pair, uint64_t which) {
    const Operands halves{builder_.temporary("half", Type::B16),
                          builder_.temporary("half", Type::B16)};
    builder_.emit({"mov", {}, {Type::B32}}, {Operand::list(halves), pair});
    return builder_.compute("element", {"cvt", {}, {Type::F32, Type::F16}}, {halves[which]});
  }

  /// One lane holds a factor's line whole, or else four hold an element each.
  Operands line(size_t operand, const Operand& which, bool isWhole) {
    const Operand within = masked(which, 3);
    Operands elements;
    for (uint32_t k = 0; k < kDepth; ++k) {
      elements.push_back(element(fragment(operand)[0], fragment(operand)[1], which,
                                 isWhole ? within : number(k), isWhole ? number(k) : within));
    }
    return elements;
  }

  /// The element of C under element `index` of D.
  Operand addend(size_t index, const Operand& row) {
    const Operands& c = fragment(3);
    if (product_.types[3] == Type::F32) return c[index];
    if (product_.type() == Type::F16) return widened(c[index / 2], index % 2);
    return element(c[index / 4 * 2], c[index / 4 * 2 + 1], row, masked(row, 3),
                   plus(bitsOfLane(2), number(index % 2)));
  }

  const ir::Instruction& product_;
  ir::Builder& builder_;
  Operand lane_;
};

}  // namespace

bool multipliesInQuadPairs(const ir::Instruction& instruction) {
  return instruction.is(ir::Opcode::Mma) && instruction.has(Modifier::M8N8K4) &&
         instruction.types[1] == Type::F16;
}

void expandQuadPairs(const ir::Instruction& product, ir::Builder& builder) {
  for (size_t i = 0; i < product.operands.size(); ++i) {
    const size_t length = i == 1 || i == 2 ? 2 : kSums * ir::sizeOf(product.types[i]) / 4;
    if (product.operands[i].elements.size() != length || product.types[2] != Type::F16 ||
        ir::sizeOf(product.types[3]) > ir::sizeOf(product.type())) {
      throw DiagnosticError(
          product.location,
          fmt::format("'{}' is not supported in this shape, or has a fragment of the wrong length",
                      ir::spell(product)));
    }
  }
  QuadPairExpander(product, builder).run();
}

}  // namespace ptxvk::passes
