// Each thread has a slice of global, shared and local memory to itself, so nothing races.

#include <fmt/format.h>

#include "tools/development/random/statements.h"

namespace ptxvk::random {
namespace {

using ir::Type;

/// Some `kSliceBytes` of memory.
struct Slice {
  std::string_view space;
  std::string_view base;
  /// A generic pointer may point to local memory, which has none.
  bool hasAtomics = false;
};

constexpr Slice kOfAnyFunction[] = {{".local", "%local"}, {"", "%q0"}, {"", "%q1"}};
constexpr Slice kOfKernel[] = {{".global", "%global", true},
                               {".shared", "%shared", true},
                               {".local", "%local"},
                               {"", "%q0"},
                               {"", "%q1"}};
constexpr Slice kTables[] = {{".const", "constants"}, {".global", "table"}};

struct Address {
  std::string setUp;
  std::string operand;
};

Address addressIn(Writer& writer, const Slice& slice, uint32_t size) {
  const uint32_t offset = writer.below(kSliceBytes / size) * size;
  switch (writer.below(4)) {
    case 0:
      return {fmt::format("and.b32 &b32, ^b32, {}; cvt.$P.u32 %offset, &b32; mov.$P %at, {}; "
                          "add.$P %at, <%at, %offset|%offset, %at>;",
                          kSliceBytes - size, slice.base),
              "[%at]"};
    case 1: {
      // As compilers do, this leaves the slice and lets the displacement come back.
      const int away = writer.pick(std::array{-4096, -16, 16, 4096});
      return {fmt::format("mov.$P %at, {}; add.$P %at, %at, {};", slice.base, away),
              fmt::format("[%at+{}]", static_cast<int>(offset) - away)};
    }
    default: return {"", fmt::format("[{}+{}]", slice.base, offset)};
  }
}

Statement transfer(Writer& writer, const Slice& slice, bool isStore) {
  // The bits of a NaN must not reach memory.
  const Type type = writer.pickType(isStore ? "u8 s8 b16 u32 b32 s32 u64"
                                            : "u8 s8 u16 s16 u32 s32 b32 u64 f32 f64");
  const uint32_t size = ir::sizeOf(type);
  const uint32_t length =
      ir::isFloat(type) ? 1 : writer.pick(std::array{1U, 1U, 1U, 2U, size == 8 ? 2U : 4U});
  std::string values = isStore ? "^T" : "=T";
  if (length > 1) {
    values = size == 8 ? "{%d1, %d0}" : length == 2 ? "{%r3, %r0}" : "{%r1, %r0, %r3, %r2}";
  } else if (!ir::isFloat(type) && size < 8 && writer.chance(40)) {
    values = values[0] + std::string(writer.chance(70) ? "b32" : "b64");
  }
  const bool isVolatile = (slice.hasAtomics || slice.space.empty()) && writer.chance(10);
  const std::string suffixes = fmt::format("{}{}{}.$T", isVolatile ? ".volatile" : "", slice.space,
                                           length == 1 ? "" : fmt::format(".v{}", length));
  const Address address = addressIn(writer, slice, size * length);
  return writer.statement(
      isStore ? fmt::format("{}?st{} {}, {};", address.setUp, suffixes, address.operand, values)
              : fmt::format("{}?ld{} {}, {};", address.setUp, suffixes, values, address.operand),
      type);
}

Statement atomic(Writer& writer, const Slice& slice) {
  const Type type = writer.pickType(writer.architecture < 32 ? "u32 s32" : "u32 s32 u32 u64");
  const Address address = addressIn(writer, slice, ir::sizeOf(type));
  const std::string_view operation = type == Type::U32 && writer.chance(30)
                                         ? "<inc|dec>.u32"
                                         : "<add.$T|min.$T|max.$T|and.$B|or.$B|xor.$B|exch.$B>";
  return writer.statement(writer.chance(15)
                              ? fmt::format("{}?atom{}.cas.$B =T, {}, ~T, ~T;", address.setUp,
                                            slice.space, address.operand)
                              : fmt::format("{}?atom{}.{} =T, {}, ~T;", address.setUp, slice.space,
                                            operation, address.operand),
                          type);
}

/// Each counter has one operation, whose order does not matter.
constexpr std::string_view kCount =
    "<?red.global.add.u32 [%data], ~u32|?red.global.max.s32 [%data+4], ~s32|?red.global.add.u64 "
    "[%data+8], ~u64|"
    "?atom.global.xor.b32 &b32, [%data+16], ~b32|?red.global.inc.u32 [%data+20], 37|"
    "cvt.rn.f32.u8 &f32, ^u8; ?red.global.add.f32 [%data+24], &f32>;";

}  // namespace

Statement memoryStatement(Writer& writer, bool isInKernel) {
  if (writer.chance(12)) return transfer(writer, writer.pick(kTables), false);
  if (isInKernel && writer.chance(8)) return writer.statement(kCount);
  const Slice slice = isInKernel ? writer.pick(kOfKernel) : writer.pick(kOfAnyFunction);
  if (slice.space.empty() && writer.chance(10))
    return writer.statement(fmt::format("?isspacep.<global|shared|local> =pred, {};", slice.base));
  if (slice.hasAtomics && writer.chance(25)) return atomic(writer, slice);
  return transfer(writer, slice, writer.chance(50));
}

Statement pointerStatement(Writer& writer, bool isInKernel) {
  switch (writer.below(5)) {
    case 0: return writer.statement("selp.$P %q#2, %q0, %q1, ^pred;");
    // No analysis follows a pointer through memory.
    case 1: return writer.statement("st.local.$P [spill], %q#2; ?ld.local.$P %q#2, [spill];");
    default: break;
  }
  const Slice slice = isInKernel ? kOfKernel[writer.below(3)] : kOfAnyFunction[0];
  return writer.statement(fmt::format("?cvta{}.$P %q#2, {};", slice.space, slice.base));
}

}  // namespace ptxvk::random
