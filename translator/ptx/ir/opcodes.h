#pragma once

#include <array>
#include <span>
#include <string_view>

#include "translator/ptx/ir/modifiers.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::ir {

// clang-format off
enum class Opcode : uint8_t {
  Add, Sub, Mul, Mad, Mul24, Mad24, Sad, Div, Rem, Abs, Neg, Min, Max, Dp4a, Dp2a, Addc, Subc, Madc,
  Fma, Rcp, Sqrt, Rsqrt, Sin, Cos, Lg2, Ex2, Tanh, Copysign, Testp,
  And, Or, Xor, Not, Cnot, Shl, Shr, Shf, Popc, Clz, Brev, Bfind, Bfe, Bfi, Prmt, Lop3, Fns,
  Bmsk, Szext,
  VideoAdd, VideoSub, VideoAbsDiff, VideoMin, VideoMax, VideoAverage, VideoShl, VideoShr, VideoMad,
  VideoSet,
  Set, Setp, Selp, Slct,
  Mov, Cvt, CvtPack, Cvta, Isspacep,
  Ld, St, Atom, Red, Fence, Hint, CopyAsync, Alloca, StackSave, StackRestore,
  BarrierInit, BarrierArrive, BarrierTest, BarrierPending,
  Tex, Tld4, Txq, Suld, Sust, Sured, Suq,
  Shfl, Vote, ActiveMask, Match, Redux, Elect, BarWarp, BarSync, BarArrive, BarRed,
  Mma, WmmaLoad, WmmaStore, WmmaMma, LoadMatrix, StoreMatrix, MoveMatrix,
  Call, Trap,
};
// clang-format on

/// The instruction family, which decides what builds its shader IR.
enum class Family : uint8_t {
  Integer,
  Float,
  Half,
  Bits,
  Video,
  Compare,
  Move,
  Convert,
  Memory,
  Atomic,
  Image,
  Warp,
  Barrier,
  Control,
  /// Passes turn these into other instructions.
  Stack,
  Carry,
  Copy,
  MemoryBarrier,
  Matrix,
};

/// What an operand looks like and which type it has. Results come first, and only once.
enum class Role : uint8_t {
  None,
  Result,      ///< Of the instruction's first type.
  WideResult,  ///< Twice as wide as that.
  U32Result,
  PredicateResult,
  PredicatePair,       ///< `p` or `p|q`.
  ResultAndPredicate,  ///< `d` or `d|p`.
  ConvertedResult,     ///< May be a wider register.
  MovedResult,         ///< May be a list to unpack into.
  Loaded,              ///< One register or a list; each may be wider than the type.
  U32AndPredicate,     ///< `d` or `d|p`.
  VideoResult,         ///< May have a selector.
  FragmentResult,      ///< A list of any length.
  CallResults,
  Value,        ///< Of the instruction's first type.
  SecondValue,  ///< Of its second type.
  WideValue,
  U32,
  F32,
  Predicate,       ///< May be negated.
  ConvertedValue,  ///< Of the second type, possibly in a wider register.
  MovedValue,      ///< May be a list to pack, or the address of a variable.
  Pointer,         ///< A value or the address of a variable.
  AnyPointer,      ///< A 32- or 64-bit value.
  Stored,
  Address,
  GlobalAddress,  ///< A second address, after a shared one.
  Image,          ///< `[handle]`.
  ImageAt,        ///< `[handle, {coordinates}]`, or for a texture `[handle, sampler, {...}]`.
  Gradient,       ///< An f32 for each coordinate of an image.
  TexelOffset,    ///< An s32 for each.
  VideoValue,     ///< May have a selector, or be negated.
  Fragment,
  SizeOrPredicate,
  Callee,
  CallArguments,
};

constexpr bool isResult(Role role) { return role != Role::None && role <= Role::CallResults; }

enum class Effect : uint8_t {
  ReadsMemory,
  WritesMemory,
  /// Matters even though it writes no memory itself.
  SideEffect,
  /// The lanes of a warp must reach it together.
  WarpCollective,
  /// The threads of a block must reach it together.
  BlockCollective,
  Count
};

using EffectSet = EnumSet<Effect>;

/// One row of the opcode table: a shape of one instruction. A suffix absent from every row of a
/// name is rejected.
struct Form {
  Opcode opcode;
  std::string_view name;
  Family family;
  std::array<Role, 6> operands;
  /// The choices for each type suffix.
  std::array<TypeSet, 4> types{};
  /// Exactly one modifier of each of these sets must be present.
  std::array<ModifierSet, 5> required{};
  ModifierSet optional{};
  EffectSet effects{};

  [[nodiscard]] constexpr size_t operandCount() const {
    size_t count = 0;
    while (count < operands.size() && operands[count] != Role::None) ++count;
    return count;
  }
  [[nodiscard]] constexpr ModifierSet allowed() const {
    return optional | required[0] | required[1] | required[2] | required[3] | required[4];
  }
};

/// The opcode table. The rows of one name are adjacent.
std::span<const Form> allForms();

/// The feature that an instruction, suffix, register or function belongs to, if it is one of those
/// that have no meaning on Vulkan. Otherwise empty.
std::string_view whyMeaningless(std::string_view name);

/// Sets of modifiers of which an instruction may carry at most one.
std::span<const ModifierSet> exclusiveModifiers();

}  // namespace ptxvk::ir
