// Instructions whose results the ISA defines to the bit, which leaves out `.approx`.

#include "tools/development/random/statements.h"

namespace ptxvk::random {
namespace {

using ir::Type;

struct Row {
  std::string_view pattern;
  /// The choices for `T` and `U`.
  std::string_view first{};
  std::string_view second{};
  uint32_t architecture = 0;
};

constexpr std::string_view kBits = "b16 b32 b32 b64";
constexpr std::string_view kIntegers = "u16 s16 u32 s32 u32 s32 u64 s64";
constexpr std::string_view kWords = "u32 s32 u64 s64";
constexpr std::string_view kConvertible = "u8 s8 u16 s16 u32 s32 u64 s64";

// clang-format off
constexpr Row kIntegerRows[] = {
    {"?<add|sub|min|max>.$T =T, ~T, ~T;", kIntegers},
    {"?<add|sub|mul.lo>.$T =T, ^T, ~T;", kWords},
    {"?<add|sub>.sat.s32 =s32, ~s32, ~s32;"},
    {"?mul.<lo|hi>.$T =T, ~T, ~T;", kIntegers},
    {"?<mad.lo|mad.hi|sad>.$T =T, ~T, ~T, ~T;", kIntegers},
    {"?<mul.wide.$T =W, ~T, ~T|mad.wide.$T =W, ~T, ~T, ~W>;", "u16 s16 u32 s32"},
    {"?<mul24.lo.$T =T|mul24.hi.$T =T|mad24.lo.$T =T, ~T|mad24.hi.$T =T, ~T>, ~T, ~T;", "u32 s32"},
    {"?<mad|mad24>.hi.sat.s32 =s32, ~s32, ~s32, ~s32;"},
    // The divisor is never 0 or -1.
    {"or.$B &T, ~T, 2; and.$B &T, &T, <-5|-2|254>; ?<div|rem>.$T =T, ~T, &T;", kIntegers},
    {"?<abs|neg>.$T =T, ~T;", "s16 s32 s64"},
    {"add.cc.$T =T, ~T, ~T; <|addc.cc.$T =T, ~T, ~T;> <addc.$T =T|madc.lo.$T =T, ~T|madc.hi.$T =T, ~T>, ~T, ~T;", kWords},
    {"sub.cc.$T =T, ~T, ~T; <|subc.cc.$T =T, ~T, ~T;> subc.$T =T, ~T, ~T;", kWords},
    {"mad.<lo|hi>.cc.$T =T, ~T, ~T, ~T; addc.$T =T, ~T, ~T;", kWords},
    {"?<and|or|xor>.$T =T, ~T, ~T;", kBits},
    {"?<not|cnot|mov>.$T =T, ~T;", kBits},
    {"?<shl.$B|shr.$T> =T, ~T, <~u32|#70>;", kIntegers},
    {"?shf.<l|r>.<clamp|wrap>.b32 =b32, ~b32, ~b32, ~u32;", "", "", 32},
    {"?<popc.$T =u32|clz.$T =u32|brev.$T =T>, ~T;", "b32 b64"},
    {"?bfind<|.shiftamt>.$T =u32, ~T;", kWords},
    {"and.b32 &b32, ^b32, 127; ?<bfe.$T =T|bfi.$B =T, ~T>, ~T, <&u32|#70>, <&u32|#70>;", kWords},
    {"?prmt.b32<|||.f4e|.b4e|.rc8|.ecl|.ecr|.rc16> =b32, ~b32, ~b32, ~b32;"},
    {"?lop3.b32 =b32, ~b32, ~b32, ~b32, #256;", "", "", 50},
    {"?<dp4a|dp2a.lo|dp2a.hi>.$T.$U =u32, ~T, ~U, ~u32;", "u32 s32", "u32 s32", 61},
    {"?<bmsk.clamp.b32|bmsk.wrap.b32|szext.clamp.$T|szext.wrap.$T> =T, ~T, ~u32;", "u32 s32", "", 70},
    {"?<vadd|vsub|vabsdiff|vmin|vmax>.$T.$U.<u32|s32><|.sat> =T, ^U<|.b1|.h1>, ^U<|.b3|.h0>;", "u32 s32", "u32 s32"},
    {"?<vadd|vsub|vavrg|vabsdiff|vmin|vmax><2|4>.$T.$U.$U<|.sat|.add> =T, ^U, ^U, ^T;", "u32 s32", "u32 s32"},
    {"?setp.<eq|ne|lt|le|gt|ge>.$T =pred, ~T, ~T;", kIntegers},
    {"?setp.<eq|ne|lo|ls|hi|hs>.<and|or|xor>.$T <%p0|%p1>|%p2, ~T, ~T, <!|>^pred;", "u16 u32 u64"},
    {"?set.<eq|ne|lt|le|gt|ge>.$T.$U =T, ~U, ~U;", "u32 s32 f32", kIntegers},
    {"?<and|or|xor>.pred =pred, ^pred, ^pred;"},
    {"?<not|mov>.pred =pred, ^pred;"},
    {"?selp.$T =T, ~T, ~T, ^pred;", kBits},
    {"?slct.$T.s32 =T, ~T, ~T, ~s32;", kBits},
    {"?cvt.$T.$U =T, ^U;", kConvertible, kConvertible},
    {"?cvt.$T.$U =b32, ^b64;", "u8 s8 u16 s16", kConvertible},
    {"?cvt.sat.$T.$U =T, ^U;", "u8 s8 u16 s16", kWords},
    {"?cvt.sat.$T.$U =T, ^U;", "u32 s32", "u64 s64"},
    {"?<mov.b64 =b64, {^b32, ^b32}|mov.b32 =b32, {^b16, ^b16}|mov.b64 {%r1, %r2}, ^b64|mov.b32 {%h1, %h0}, ^b32>;"},
    {"?mov.u32 =u32, <%tid.x|%tid.y|%ntid.x|%ctaid.x|%nctaid.x|%laneid|%lanemask_lt|%lanemask_ge|%u0|%u0>;"},
};

/// For f32 and f64, which is `T`.
constexpr Row kFloatRows[] = {
    {"?<add|sub|mul><|.rn>.$T =T, ~T, ~T;"},
    {"?<add|sub|mul><|.rn>.$T =T, ^T, ^T;"},
    {"?<add|sub|mul>.<rz|rm|rp>.$T =T, ~T, ~T;"},
    {"?<fma|mad>.<rn|rn|rn|rz|rm|rp>.$T =T, ~T, ~T, ~T;"},
    {"?<div.rn.$T =T, ~T|rcp.rn.$T =T|sqrt.rn.$T =T|div.rm.$T =T, ~T|sqrt.rp.$T =T>, ~T;"},
    {"?<min|max>.$T =T, ~T, ~T;"},
    {"?<abs|neg|mov>.$T =T, ~T;"},
    {"mov.$T &T, ~T; setp.nan.$T &pred, &T, &T; @&pred mov.$B &T, 0; copysign.$T =T, &T, ~T;"},
    {"mov.$T &T, ^T; setp.num.$T &pred, &T, &T; @&pred mov.$B =B, &T;"},
    {"?mov.$B =T, ^B;"},
    {"?setp.<eq|ne|lt|le|gt|ge|equ|neu|ltu|leu|gtu|geu|num|nan>.$T =pred, ~T, ~T;"},
    {"?set.<eq|ne|lt|ge|neu|gtu>.<and|or|xor>.$U.$T =U, ~T, ~T, <!|>^pred;", "", "u32 f32"},
    {"?testp.<finite|infinite|number|notanumber|normal|subnormal>.$T =pred, ~T;"},
    {"?selp.$T =T, ~T, ~T, ^pred;"},
    {"?cvt.<rn|rn|rz|rm|rp>.$T.$U =T, ^U;", "", kConvertible},
    {"?cvt.<rni|rzi|rzi|rmi|rpi>.$U.$T =U, ^T;", "", kConvertible},
    {"?cvt<.rni|.rzi|.rmi|.rpi|.sat>.$T.$T =T, ^T;"},
    {"?<add|sub|mul><|.rn|.rz><.ftz|.sat|.ftz.sat>.f32 =f32, ~f32, ~f32;", "f32"},
    {"?<fma.rn.ftz.f32 =T, ~T|fma.rn.sat.f32 =T, ~T|div.rn.ftz.f32 =T|min.ftz.f32 =T|max.ftz.f32 =T>, ~T, ~T;", "f32"},
    {"?<abs.ftz.f32 =T|neg.ftz.f32 =T|sqrt.rn.ftz.f32 =T|setp.le.ftz.f32 =pred, ~T|cvt.rpi.ftz.s32.f32 =s32>, ^T;", "f32"},
    {"?<min|max>.NaN.f32 =f32, ~f32, ~f32;", "f32", "", 80},
    {"?slct<|.ftz>.$U.f32 =U, ~U, ~U, ~f32;", "f32", "b32 f32"},
    {"?cvt.f64.f32 =f64, ^f32;", "f64"},
    {"?cvt.<rn|rn|rz|rm|rp><||.ftz|.sat>.f32.f64 =f32, ^f64;", "f64"},
};

/// For f16 and bf16.
constexpr Row kHalfRows[] = {
    {"?<add|sub|mul><|.rn>.$T =T, ^T, ^T;"},
    {"?<add|sub|mul><.ftz|.sat>.f16 =T, ^T, ^T;", "f16"},
    {"?fma.rn.$T =T, ^T, ^T, ^T;"},
    {"?fma.rn.relu.$T =T, ^T, ^T, ^T;", "", "", 80},
    {"?<min|max><|.NaN>.$T =T, ^T, ^T;", "", "", 80},
    {"?<abs|neg>.$T =T, ^T;", "", "", 70},
    {"?setp.<eq|ne|lt|ge|equ|gtu|num>.$T =pred, ^T, ^T;"},
    {"?cvt.<rn|rz>.$T.$U =T, ^U;", "", "f32 f32 f64 s32 u16"},
    {"?cvt.f32.$T =f32, ^T;"},
    {"?cvt.<rni|rzi|rmi|rpi>.$U.$T =U, ^T;", "", "s16 u32 s32 s64"},
    {"?mov.b16 =T, ^b16;"},
};
// clang-format on

}  // namespace

Statement integerStatement(Writer& writer) {
  Row row = writer.pick(kIntegerRows);
  while (row.architecture > writer.architecture) row = writer.pick(kIntegerRows);
  const Type first = writer.pickType(row.first);
  return writer.statement(row.pattern, first, writer.pickType(row.second));
}

Statement floatStatement(Writer& writer, Type type) {
  while (true) {
    const Row row = ir::isHalf(type) ? writer.pick(kHalfRows) : writer.pick(kFloatRows);
    if (row.architecture <= writer.architecture &&
        (row.first.empty() || row.first == ir::nameOf(type)))
      return writer.statement(row.pattern, type, writer.pickType(row.second));
  }
}

}  // namespace ptxvk::random
