// A warp's lanes form 8 groups of 4. A fragment register holds a run of elements along k (along n
// for an accumulator): the group picks the line within a tile of 8, and the lane within the group
// picks the run. `wmma` leaves its layout open, so it uses that of `mma`.

#include "translator/ptx/passes/expand_matrices.h"

#include <fmt/format.h>

#include <charconv>
#include <tuple>
#include <utility>

#include "translator/ptx/ir/builder.h"
#include "translator/ptx/passes/expand_quad_pairs.h"
#include "translator/ptx/passes/operands.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Type;
using Operands = std::vector<Operand>;

struct Shape {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t k = 0;
};

Shape shapeOf(const ir::Instruction& instruction) {
  Shape shape;
  instruction.modifiers.forEach([&](Modifier modifier) {
    if (modifier < Modifier::M8N8K4 || modifier > Modifier::M8N32K16) return;
    const std::string_view name = ir::nameOf(modifier);
    const char* at = name.data();
    for (uint32_t* extent : {&shape.m, &shape.n, &shape.k})
      at = std::from_chars(at + 1, name.data() + name.size(), *extent).ptr;
  });
  return shape;
}

uint32_t elementsPerRegister(Type type) { return std::max(1U, 32 / ir::widthOf(type)); }

bool suitsCooperativeMatrices(const ir::Instruction& product) {
  using Types = std::array<Type, 4>;
  const Shape shape = shapeOf(product);
  const bool sumsHalves =
      product.is(Opcode::Mma)
          ? product.types == Types{Type::F32, Type::F16, Type::F16, Type::F32}
          : product.is(Opcode::WmmaMma) && product.types == Types{Type::F32, Type::F32};
  return sumsHalves && shape.m == 16 && shape.k == 16;
}

/// Returns a copy of a block, which runs in its place if cooperative matrices find no room.
ir::BlockId addFallback(const ir::Module& module, ir::Function& function, ir::BlockId block) {
  const ir::BlockId whole = ir::splitBlock(function, block, 0);
  function.blocks[whole].instructions[0].awaits = ir::Awaits::WholeWarp;
  const ir::BlockId fallback = function.addBlock(function.blocks[whole]);
  ir::Builder builder(module, function, function.blocks[block].instructions,
                      function.blocks[whole].instructions[0].location);
  const Operand bytes = builder.compute("mov", Type::U32, {special(ir::Special::MatrixBytes)});
  function.blocks[block].terminator = ir::Terminator::branch(
      builder.compute("has_room", {"setp", {Modifier::Ne}, {Type::U32}}, {bytes, number(0)}), whole,
      fallback);
  return fallback;
}

class MatrixExpander {
 public:
  MatrixExpander(const ir::Module& module, ir::Function& function, ir::BlockId block)
      : function_(function),
        block_(block),
        instruction_(function.blocks[block].instructions[0]),
        builder_(module, function, code_, instruction_.location),
        shape_(shapeOf(instruction_)) {
    const Operand lane =
        builder_.compute("lane", {"mov", {}, {Type::U32}}, {special(ir::Special::LaneId)});
    group_ = builder_.compute("group", {"shr", {}, {Type::U32}}, {lane, number(2)});
    member_ = builder_.compute("member", {"and", {}, {Type::B32}}, {lane, number(3)});
  }

  void run() {
    expand();
    endBlock();
  }

 private:
  void expand() {
    if (multipliesInQuadPairs(instruction_)) return expandQuadPairs(instruction_, builder_);
    if (instruction_.is(Opcode::Mma) || instruction_.is(Opcode::WmmaMma)) return multiply();
    if (instruction_.is(Opcode::MoveMatrix)) return transpose();
    // Other lanes wrote what this one loads, or will read what it stores.
    synchronize();
    instruction_.is(Opcode::WmmaLoad) || instruction_.is(Opcode::WmmaStore) ? accessFragment()
                                                                            : accessRows();
    if (!instruction_.hasResult()) synchronize();
  }

  void endBlock() {
    for (ir::Instruction& part : code_) part.awaits = ir::Awaits::WholeWarp;
    function_.blocks[block_].instructions = std::exchange(code_, {});
  }

  ir::BlockId startBlock() {
    const size_t size = code_.size();
    endBlock();
    return block_ = ir::splitBlock(function_, block_, size);
  }

  /// A real loop. Unrolled, a product takes a driver minutes to compile.
  void repeat(std::string_view name, size_t count,
              const std::function<void(const Operand&)>& body) {
    const Operand counter = builder_.compute(name, {"mov", {}, {Type::U32}}, {number(0)});
    if (count == 1) return body(counter);
    const ir::BlockId loop = startBlock();
    body(counter);
    builder_.emit({"add", {}, {Type::U32}}, {counter, counter, number(1)});
    const Operand again =
        builder_.compute("again", {"setp", {Modifier::Lt}, {Type::U32}}, {counter, number(count)});
    const ir::BlockId last = block_;
    const ir::BlockId next = startBlock();
    function_.blocks[last].terminator = ir::Terminator::branch(again, loop, next);
  }

  Operands copyOf(Operands registers) {
    for (Operand& reg : registers) reg = builder_.compute("factor", {"mov", {}, {reg.type}}, {reg});
    return registers;
  }

  /// Brings the registers of the next run to the front, since a loop cannot index them.
  void advance(const Operands& registers, size_t perRun) {
    for (size_t i = perRun; i < registers.size(); ++i)
      builder_.copy(registers[i - perRun], registers[i]);
  }

  [[noreturn]] void refuse(std::string_view why) const {
    throw DiagnosticError(instruction_.location,
                          fmt::format("'{}' {}", ir::spell(instruction_), why));
  }

  const Operands& fragment(size_t index, size_t length) const {
    const Operands& registers = instruction_.operands[index].elements;
    // wmma pads the fragments of f16 factors to eight registers.
    const bool isPadded = instruction_.form->name == "wmma" && registers.size() == 8 && length < 8;
    if (length == 0 || (registers.size() != length && !isPadded))
      refuse("is not supported in this shape, or has a fragment of the wrong length");
    return registers;
  }

  void synchronize() {
    builder_.emit({"bar", {Modifier::Warp, Modifier::Sync}}, {number(UINT32_MAX)});
  }

  Operand scaled(const Operand& value, const Operand& factor, const Operand& offset) {
    return builder_.compute("index", {"mad", {Modifier::Lo}, {Type::U32}}, {value, factor, offset});
  }

  Operand fromLane(const Operand& value, const Operand& lane) {
    if (ir::widthOf(value.type) < 64) {
      return builder_.compute("fetched", {"shfl", {Modifier::Sync, Modifier::Idx}, {Type::B32}},
                              {value, lane, number(31), number(UINT32_MAX)});
    }
    const Operands halves = split(value, 2, Type::B32);
    return builder_.compute(
        "mov", Type::B64, {Operand::list({fromLane(halves[0], lane), fromLane(halves[1], lane)})});
  }

  Operands split(const Operand& whole, uint32_t count, Type part) {
    Operands parts;
    for (uint32_t i = 0; i < count; ++i) parts.push_back(builder_.temporary("part", part));
    builder_.emit({"mov", {}, {ir::integerType(ir::TypeKind::Bits, count * ir::widthOf(part))}},
                  {Operand::list(parts), whole});
    return parts;
  }

  /// The elements of a register as f32, f64 or s32. Single bits stay together.
  Operands widen(const Operand& reg, Type type) {
    Operands elements;
    if (type == Type::TF32) return {builder_.compute("and", Type::B32, {reg, number(0xffffe000)})};
    if (elementsPerRegister(type) == 1 || type == Type::B1) return {reg};
    if (type == Type::E4M3 || type == Type::E5M2) {
      for (const Operand& pair : split(reg, 2, Type::B16)) {
        const ir::Mnemonic toHalves{
            "cvt", {Modifier::Rn}, {Type::F16x2, type == Type::E4M3 ? Type::E4M3x2 : Type::E5M2x2}};
        for (const Operand& element :
             widen(builder_.compute("halves", toHalves, {pair}), Type::F16))
          elements.push_back(element);
      }
    } else if (ir::isHalf(type)) {
      for (const Operand& half : split(reg, 2, Type::B16))
        elements.push_back(builder_.compute("element", {"cvt", {}, {Type::F32, type}}, {half}));
    } else {
      const uint32_t width = ir::widthOf(type);
      for (uint32_t bit = 0; bit < 32; bit += width) {
        elements.push_back(
            builder_.compute("bfe", type == Type::S8 || type == Type::S4 ? Type::S32 : Type::U32,
                             {reg, number(bit), number(width)}));
      }
    }
    return elements;
  }

  /// The run of a row of A or a column of B that one member of group `group` holds.
  Operands fetchRun(const Operand& reg, Type type, const Operand& group, const Operand& member) {
    return widen(fromLane(reg, scaled(group, number(4), member)), type);
  }

  void addProduct(const Operand& sum, const Operand& a, const Operand& b, Type factor) {
    if (factor == Type::B1) {
      const Operand bits =
          builder_.compute(instruction_.has(Modifier::And) ? "and" : "xor", Type::B32, {a, b});
      builder_.emit({"add", {}, {Type::U32}},
                    {sum, sum, builder_.compute("popc", Type::B32, {bits})});
    } else if (instruction_.type() == Type::S32) {
      builder_.emit({"mad", {Modifier::Lo}, {Type::U32}}, {sum, a, b, sum});
    } else {
      ir::ModifierSet rounding =
          instruction_.modifiers & ir::ModifierSet{Modifier::Rz, Modifier::Rm, Modifier::Rp};
      if (rounding.empty()) rounding.insert(Modifier::Rn);
      builder_.emit({"fma", rounding, {factor == Type::F64 ? factor : Type::F32}},
                    {sum, a, b, sum});
    }
  }

  void writeSums(const Operands& sums, const Operands& addends) {
    const Type type = instruction_.type();
    const size_t count = sums.size() / elementsPerRegister(type);
    const Operands& results = fragment(0, count);
    Operands totals = sums;
    // Integers saturate once, on the whole sum.
    for (size_t i = 0; type == Type::S32 && i < count; ++i) {
      ir::Mnemonic add{"add", {}, {type}};
      if (instruction_.has(Modifier::SatFinite)) add.modifiers.insert(Modifier::Sat);
      totals[i] = builder_.compute("total", add, {sums[i], addends[i]});
    }
    for (size_t i = 0; i < count; ++i) {
      type == Type::F16 ? builder_.emit({"cvt", {Modifier::Rn}, {Type::F16x2, Type::F32}},
                                        {results[i], totals[2 * i + 1], totals[2 * i]})
                        : builder_.emit({"mov", {}, {results[i].type}}, {results[i], totals[i]});
    }
  }

  void multiply() {
    const auto& types = instruction_.types;
    const bool namesFactors = types[3] != Type::None;
    const Type typeA = namesFactors ? types[1] : Type::F16;
    const Type typeB = namesFactors ? types[2] : Type::F16;
    const Type typeC = types[namesFactors ? 3 : 1];
    const size_t rowTiles = shape_.m / 8;
    const size_t columnTiles = shape_.n / 8;
    const size_t runs = shape_.k / (4 * elementsPerRegister(typeA));
    if (ir::widthOf(typeA) != ir::widthOf(typeB)) refuse("needs factors of one width");
    const Operands& a = fragment(1, rowTiles * runs);
    const Operands& b = fragment(2, columnTiles * runs);

    Operands addends;
    for (const Operand& reg :
         fragment(3, 2 * rowTiles * columnTiles / elementsPerRegister(typeC))) {
      for (const Operand& element : widen(reg, typeC)) addends.push_back(element);
    }
    addends.resize(2 * rowTiles * columnTiles);
    Operands sums;
    for (const Operand& addend : addends) {
      sums.push_back(builder_.compute("sum", {"mov", {}, {addend.type}},
                                      {typeC == Type::S32 ? number(0) : addend}));
    }
    const Operands nextOfA =
        copyOf({a.begin(), a.begin() + static_cast<ptrdiff_t>(rowTiles * runs)});
    const Operands nextOfB =
        copyOf({b.begin(), b.begin() + static_cast<ptrdiff_t>(columnTiles * runs)});
    repeat("run", runs, [&](const Operand&) {
      repeat("from", 4, [&](const Operand& from) {
        // The mask shows where the shuffles can read from.
        const Operand member = builder_.compute("and", Type::B32, {from, number(3)});
        std::vector<Operands> rows(rowTiles);
        for (size_t i = 0; i < rows.size(); ++i)
          rows[i] = fetchRun(nextOfA[i], typeA, group_, member);
        for (size_t column = 0; column < 2 * columnTiles; ++column) {
          const Operands factors = fetchRun(nextOfB[column / 2], typeB,
                                            scaled(member_, number(2), number(column % 2)), member);
          for (size_t row = 0; row < rowTiles; ++row) {
            const Operand& sum = sums[2 * (column / 2 * rowTiles + row) + column % 2];
            for (size_t k = 0; k < factors.size(); ++k)
              addProduct(sum, rows[row][k], factors[k], typeA);
          }
        }
      });
      advance(nextOfA, rowTiles);
      advance(nextOfB, columnTiles);
    });
    writeSums(sums, addends);
  }

  /// The instruction's address, in a new register.
  Operand baseAddress() {
    const Operand& address = *instruction_.address();
    Operand base = address.base();
    const bool isGenericName = base.isVariable() && instruction_.space() == ir::Space::Generic;
    if (isGenericName) refuse("needs a state space to name a variable");
    if (base.isVariable()) base = builder_.compute("mov", base.type, {base});
    return builder_.compute("add", base.type, {base, number(address.value)});
  }

  Operand offsetBy(const Operand& base, const Operand& bytes) {
    const Operand offset = builder_.temporary("offset", base.type);
    builder_.copy(offset, bytes);
    return Operand::address(builder_.compute("add", base.type, {base, offset}));
  }

  /// Loads or stores a register as `addresses.size()` equal parts.
  void accessParts(const Operand& reg, const Operands& addresses) {
    const auto count = static_cast<uint32_t>(addresses.size());
    const Type part = ir::integerType(ir::TypeKind::Bits, ir::widthOf(reg.type) / count);
    const ir::ModifierSet space = instruction_.modifiers & ir::kSpaceModifiers;
    if (instruction_.hasResult()) {
      Operands parts;
      for (const Operand& address : addresses)
        parts.push_back(builder_.compute("part", {"ld", space, {part}}, {address}));
      builder_.emit({"mov", {}, {reg.type}}, {reg, Operand::list(parts)});
      return;
    }
    const Operands parts = count == 1 ? Operands{reg} : split(reg, count, part);
    for (uint32_t i = 0; i < count; ++i)
      builder_.emit({"st", space, {part}}, {addresses[i], parts[i]});
  }

  void accessFragment() {
    const Type type = instruction_.type();
    const bool isB = instruction_.has(Modifier::B);
    const bool isSum = !isB && !instruction_.has(Modifier::ChannelA);
    const uint32_t lines = isB ? shape_.n : shape_.m;
    const uint32_t length = isSum ? shape_.n : shape_.k;
    const uint32_t perRegister = elementsPerRegister(type);
    const uint32_t runLength = isSum ? 2 : perRegister;
    const size_t needed = size_t{lines} * length / 32 / perRegister;
    const Operands& registers = fragment(instruction_.hasResult() ? 0 : 1, needed);
    const bool runsAreAdjacent = instruction_.has(Modifier::Row) != isB;
    if (!runsAreAdjacent && ir::widthOf(type) < 8) refuse("needs rows of A and columns of B");
    const Operand stride = instruction_.operands.size() == 3
                               ? instruction_.operands[2]
                               : number(runsAreAdjacent ? length : lines);
    const Operand base = baseAddress();

    for (size_t i = 0; i < registers.size(); ++i) {
      const size_t first = i % needed * perRegister;
      const size_t run = first / runLength;
      const Operand line = scaled(group_, number(1), number(run % (lines / 8) * 8));
      Operands addresses;
      for (uint32_t part = 0; part < (runsAreAdjacent ? 1 : perRegister); ++part) {
        const Operand along =
            scaled(member_, number(runLength),
                   number(run / (lines / 8) * 4 * runLength + first % runLength + part));
        const Operand element =
            runsAreAdjacent ? scaled(line, stride, along) : scaled(along, stride, line);
        const Operand bytes =
            ir::widthOf(type) < 8
                ? builder_.compute("div", Type::U32, {element, number(8 / ir::widthOf(type))})
                : scaled(element, number(ir::sizeOf(type)), number(0));
        addresses.push_back(offsetBy(base, bytes));
      }
      accessParts(registers[i], addresses);
    }
  }

  /// `ldmatrix` and `stmatrix`: lane 8m + r gives the address of row r of matrix m.
  void accessRows() {
    const uint32_t count = instruction_.has(Modifier::X4)   ? 4
                           : instruction_.has(Modifier::X2) ? 2
                                                            : 1;
    const Operands& registers = fragment(instruction_.hasResult() ? 0 : 1, count);
    const Operand base = baseAddress();
    const auto at = [&](const Operand& lane, const Operand& bytes) {
      Operand row = fromLane(base, lane);
      row.type = base.type;
      return offsetBy(row, bytes);
    };
    for (uint32_t m = 0; m < count; ++m) {
      Operands addresses;
      for (uint32_t i = 0; i < 2 && instruction_.has(Modifier::Trans); ++i) {
        addresses.push_back(at(scaled(member_, number(2), number(8 * m + i)),
                               scaled(group_, number(2), number(0))));
      }
      if (addresses.empty())
        addresses.push_back(at(scaled(group_, number(1), number(uint64_t{8} * m)),
                               scaled(member_, number(4), number(0))));
      accessParts(registers[m], addresses);
    }
  }

  void transpose() {
    const Operand source =
        scaled(member_, number(8), builder_.compute("shr", Type::U32, {group_, number(1)}));
    const Operand even = fromLane(instruction_.operands[1], source);
    const Operand odd = fromLane(instruction_.operands[1], scaled(source, number(1), number(4)));
    const Operand halves = scaled(builder_.compute("and", Type::B32, {group_, number(1)}),
                                  number(0x2222), number(0x5410));
    builder_.emit({"prmt", {}, {Type::B32}}, {instruction_.operands[0], even, odd, halves});
  }

  ir::Function& function_;
  /// The block that `code_` will fill.
  ir::BlockId block_;
  const ir::Instruction instruction_;
  std::vector<ir::Instruction> code_;
  ir::Builder builder_;
  const Shape shape_;
  Operand group_;
  Operand member_;
};

}  // namespace

void expandMatrices(const ir::Module& module, ir::Function& function, bool keepsProducts) {
  const auto isMatrix = [](const ir::Instruction& i) {
    return i.form->family == ir::Family::Matrix;
  };
  for (ir::BlockId block : ir::isolateInstructions(function, isMatrix)) {
    if (keepsProducts && suitsCooperativeMatrices(function.blocks[block].instructions[0]))
      block = addFallback(module, function, block);
    MatrixExpander(module, function, block).run();
  }
}

}  // namespace ptxvk::passes
