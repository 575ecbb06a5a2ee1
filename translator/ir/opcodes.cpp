#include "translator/ir/opcodes.h"

namespace ptxvk::ir {
namespace {

using E = Effect;
using F = Family;
using M = Modifier;
using O = Opcode;
using R = Role;
using T = Type;
using Roles = std::array<Role, 5>;
using Types = std::array<TypeSet, 2>;
using Groups = std::array<ModifierSet, 4>;

constexpr Types of(TypeSet first, TypeSet second = {}) { return {first, second}; }
constexpr Groups needs(ModifierSet a, ModifierSet b = {}, ModifierSet c = {}, ModifierSet d = {}) {
  return {a, b, c, d};
}

constexpr TypeSet kPred{T::Pred};
constexpr TypeSet kB32{T::B32};
constexpr TypeSet kS32{T::S32};
constexpr TypeSet kU32{T::U32};
constexpr TypeSet kF32{T::F32};
constexpr TypeSet kF64{T::F64};
constexpr TypeSet kFloats{T::F32, T::F64};
constexpr TypeSet kBits{T::B16, T::B32, T::B64};
constexpr TypeSet kWordBits{T::B32, T::B64};
constexpr TypeSet kSigned{T::S16, T::S32, T::S64};
constexpr TypeSet kUnsigned{T::U16, T::U32, T::U64};
constexpr TypeSet kInts = kSigned | kUnsigned;
constexpr TypeSet kInts32{T::U32, T::S32};
constexpr TypeSet kWordInts = kInts32 | TypeSet{T::U64, T::S64};
constexpr TypeSet kNarrowInts = kInts32 | TypeSet{T::U16, T::S16};
constexpr TypeSet kAllInts = kInts | TypeSet{T::U8, T::S8};
constexpr TypeSet kValues = kBits | kInts | kFloats;
constexpr TypeSet kStorable = kValues | TypeSet{T::B8, T::U8, T::S8};
constexpr TypeSet kAllFloats = kFloats | TypeSet{T::F16, T::BF16};
constexpr TypeSet kPointers{T::U32, T::U64};
constexpr TypeSet kSetResults = kInts32 | kF32;
constexpr TypeSet kTexels = kInts32 | kF32;
constexpr TypeSet kRawTexels = kBits | TypeSet{T::B8};

constexpr ModifierSet kFtz{M::Ftz};
constexpr ModifierSet kSat{M::Sat};
constexpr ModifierSet kSync{M::Sync};
constexpr ModifierSet kApprox{M::Approx};
constexpr ModifierSet kFtzSat{M::Ftz, M::Sat};
constexpr ModifierSet kRounding{M::Rn, M::Rz, M::Rm, M::Rp};
constexpr ModifierSet kIntRounding{M::Rni, M::Rzi, M::Rmi, M::Rpi};
constexpr ModifierSet kHalves{M::Lo, M::Hi};
constexpr ModifierSet kEquality{M::Eq, M::Ne};
constexpr ModifierSet kOrder = kEquality | ModifierSet{M::Lt, M::Le, M::Gt, M::Ge};
constexpr ModifierSet kIntOrder = kOrder | ModifierSet{M::Lo, M::Ls, M::Hi, M::Hs};
constexpr ModifierSet kFloatOrder =
    kOrder | ModifierSet{M::Equ, M::Neu, M::Ltu, M::Leu, M::Gtu, M::Geu, M::Num, M::Nan};
constexpr ModifierSet kLogic{M::And, M::Or, M::Xor};
constexpr ModifierSet kNanRules{M::KeepNan, M::XorSign, M::Abs};
constexpr ModifierSet kClasses{M::Finite,     M::Infinite, M::Number,
                               M::NotANumber, M::Normal,   M::Subnormal};
constexpr ModifierSet kPermutations{M::F4e, M::B4e, M::Rc8, M::Ecl, M::Ecr, M::Rc16};
constexpr ModifierSet kVectors{M::V2, M::V4};
constexpr ModifierSet kScopes{M::Cta, M::Gpu, M::Sys};
constexpr ModifierSet kOrderings{M::Relaxed, M::Acquire, M::Release, M::AcqRel};
constexpr ModifierSet kCacheOperators{M::Ca, M::Cg, M::Cs, M::Lu, M::Cv, M::Wb, M::Wt};
constexpr ModifierSet kAccess = kVectors | kScopes | ModifierSet{M::Weak, M::Volatile, M::Relaxed};
constexpr ModifierSet kLoad =
    kAccess | kSpaceModifiers | ModifierSet{M::Acquire, M::Ca, M::Cg, M::Cs, M::Lu, M::Cv, M::Nc};
constexpr ModifierSet kStore = kAccess | (kSpaceModifiers - ModifierSet{M::Const}) |
                               ModifierSet{M::Release, M::Wb, M::Cg, M::Cs, M::Wt};
constexpr ModifierSet kAtomic = kScopes | kOrderings | ModifierSet{M::Global, M::Shared};
constexpr ModifierSet kIntAtomics{M::Add, M::Min, M::Max};
constexpr ModifierSet kDims{M::Dim1, M::Dim2, M::Dim3};
constexpr ModifierSet kChannels{M::ChannelR, M::ChannelG, M::B, M::ChannelA};
constexpr ModifierSet kExtents{M::Width, M::Height, M::Depth};
constexpr ModifierSet kSampling{M::NormalizedCoords, M::FilterMode, M::AddressMode0,
                                M::AddressMode1, M::AddressMode2};
constexpr ModifierSet kOutOfRange{M::Trap, M::Clamp, M::Zero};
constexpr ModifierSet kShuffles{M::Up, M::Down, M::Bfly, M::Idx};
constexpr ModifierSet kVotes{M::All, M::Any, M::Uni};
constexpr ModifierSet kBarrier{M::Cta, M::Aligned};

constexpr Roles kUnary{R::Result, R::Value};
constexpr Roles kBinary{R::Result, R::Value, R::Value};
constexpr Roles kTernary{R::Result, R::Value, R::Value, R::Value};
constexpr Roles kCount{R::U32Result, R::Value};
constexpr Roles kShift{R::Result, R::Value, R::U32};
constexpr Roles kDot{R::U32Result, R::Value, R::SecondValue, R::U32};
constexpr Roles kSetp{R::PredicatePair, R::Value, R::Value};
constexpr Roles kSetpWith{R::PredicatePair, R::Value, R::Value, R::Predicate};
constexpr Roles kSet{R::Result, R::SecondValue, R::SecondValue};
constexpr Roles kSetWith{R::Result, R::SecondValue, R::SecondValue, R::Predicate};
constexpr Roles kCvt{R::ConvertedResult, R::ConvertedValue};
constexpr Roles kAtom{R::Result, R::Address, R::Value};
constexpr Roles kRed{R::Address, R::Value};
constexpr Roles kFetch{R::Loaded, R::ImageAt};
constexpr Roles kBarCount{R::Result, R::U32, R::Predicate};

constexpr EffectSet kReads{E::ReadsMemory};
constexpr EffectSet kWrites{E::WritesMemory};
constexpr EffectSet kUpdates = kReads | kWrites;
constexpr EffectSet kKept{E::SideEffect};
constexpr EffectSet kWarp{E::WarpCollective};
constexpr EffectSet kBlock{E::BlockCollective, E::SideEffect};

// Rounding modifiers that PTX 1.4 and later require are optional here, because 1.3 has none.
// clang-format off
constexpr Form kForms[] = {
    {O::Add, "add", F::Integer, kBinary, of(kInts)},
    {O::Add, "add", F::Integer, kBinary, of(kS32), needs(kSat)},
    {O::Add, "add", F::Float, kBinary, of(kF32), {}, kRounding | kFtzSat},
    {O::Add, "add", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Sub, "sub", F::Integer, kBinary, of(kInts)},
    {O::Sub, "sub", F::Integer, kBinary, of(kS32), needs(kSat)},
    {O::Sub, "sub", F::Float, kBinary, of(kF32), {}, kRounding | kFtzSat},
    {O::Sub, "sub", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Mul, "mul", F::Integer, kBinary, of(kInts), needs(kHalves)},
    {O::Mul, "mul", F::Integer, {R::WideResult, R::Value, R::Value}, of(kNarrowInts), needs({M::Wide})},
    {O::Mul, "mul", F::Float, kBinary, of(kF32), {}, kRounding | kFtzSat},
    {O::Mul, "mul", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Mad, "mad", F::Integer, kTernary, of(kInts), needs(kHalves)},
    {O::Mad, "mad", F::Integer, kTernary, of(kS32), needs({M::Hi}, kSat)},
    {O::Mad, "mad", F::Integer, {R::WideResult, R::Value, R::Value, R::WideValue}, of(kNarrowInts), needs({M::Wide})},
    {O::Fma, "mad", F::Float, kTernary, of(kF32), {}, kRounding | kFtzSat},
    {O::Fma, "mad", F::Float, kTernary, of(kF64), {}, kRounding},
    {O::Fma, "fma", F::Float, kTernary, of(kF32), needs(kRounding), kFtzSat},
    {O::Fma, "fma", F::Float, kTernary, of(kF64), needs(kRounding)},
    {O::Mul24, "mul24", F::Integer, kBinary, of(kInts32), needs(kHalves)},
    {O::Mad24, "mad24", F::Integer, kTernary, of(kInts32), needs(kHalves)},
    {O::Mad24, "mad24", F::Integer, kTernary, of(kS32), needs({M::Hi}, kSat)},
    {O::Sad, "sad", F::Integer, kTernary, of(kInts)},
    {O::Div, "div", F::Integer, kBinary, of(kInts)},
    {O::Div, "div", F::Float, kBinary, of(kF32), {}, kRounding | ModifierSet{M::Approx, M::Full, M::Ftz}},
    {O::Div, "div", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Rem, "rem", F::Integer, kBinary, of(kInts)},
    {O::Abs, "abs", F::Integer, kUnary, of(kSigned)},
    {O::Abs, "abs", F::Float, kUnary, of(kF32), {}, kFtz},
    {O::Abs, "abs", F::Float, kUnary, of(kF64)},
    {O::Neg, "neg", F::Integer, kUnary, of(kSigned)},
    {O::Neg, "neg", F::Float, kUnary, of(kF32), {}, kFtz},
    {O::Neg, "neg", F::Float, kUnary, of(kF64)},
    {O::Min, "min", F::Integer, kBinary, of(kInts)},
    {O::Min, "min", F::Integer, kBinary, of(kS32), needs({M::Relu})},
    {O::Min, "min", F::Float, kBinary, of(kF32), {}, kFtz | kNanRules},
    {O::Min, "min", F::Float, kBinary, of(kF64)},
    {O::Max, "max", F::Integer, kBinary, of(kInts)},
    {O::Max, "max", F::Integer, kBinary, of(kS32), needs({M::Relu})},
    {O::Max, "max", F::Float, kBinary, of(kF32), {}, kFtz | kNanRules},
    {O::Max, "max", F::Float, kBinary, of(kF64)},
    {O::Dp4a, "dp4a", F::Integer, kDot, of(kInts32, kInts32)},
    {O::Dp2a, "dp2a", F::Integer, kDot, of(kInts32, kInts32), needs(kHalves)},

    {O::Rcp, "rcp", F::Float, kUnary, of(kFloats), {}, kRounding | kApprox | kFtz},
    {O::Sqrt, "sqrt", F::Float, kUnary, of(kF32), {}, kRounding | kApprox | kFtz},
    {O::Sqrt, "sqrt", F::Float, kUnary, of(kF64), {}, kRounding},
    {O::Rsqrt, "rsqrt", F::Float, kUnary, of(kFloats), {}, kApprox | kFtz},
    {O::Sin, "sin", F::Float, kUnary, of(kF32), {}, kApprox | kFtz},
    {O::Cos, "cos", F::Float, kUnary, of(kF32), {}, kApprox | kFtz},
    {O::Lg2, "lg2", F::Float, kUnary, of(kF32), {}, kApprox | kFtz},
    {O::Ex2, "ex2", F::Float, kUnary, of(kF32), {}, kApprox | kFtz},
    {O::Tanh, "tanh", F::Float, kUnary, of(kF32), needs(kApprox)},
    {O::Copysign, "copysign", F::Float, kBinary, of(kFloats)},

    {O::And, "and", F::Bits, kBinary, of(kBits | kPred)},
    {O::Or, "or", F::Bits, kBinary, of(kBits | kPred)},
    {O::Xor, "xor", F::Bits, kBinary, of(kBits | kPred)},
    {O::Not, "not", F::Bits, kUnary, of(kBits | kPred)},
    {O::Cnot, "cnot", F::Bits, kUnary, of(kBits)},
    {O::Shl, "shl", F::Bits, kShift, of(kBits)},
    {O::Shr, "shr", F::Bits, kShift, of(kBits | kInts)},
    {O::Shf, "shf", F::Bits, {R::Result, R::Value, R::Value, R::U32}, of(kB32), needs({M::Left, M::ChannelR}, {M::Clamp, M::Wrap})},
    {O::Popc, "popc", F::Bits, kCount, of(kWordBits)},
    {O::Clz, "clz", F::Bits, kCount, of(kWordBits)},
    {O::Brev, "brev", F::Bits, kUnary, of(kWordBits)},
    {O::Bfind, "bfind", F::Bits, kCount, of(kWordInts), {}, {M::ShiftAmount}},
    {O::Bfe, "bfe", F::Bits, {R::Result, R::Value, R::U32, R::U32}, of(kWordInts)},
    {O::Bfi, "bfi", F::Bits, {R::Result, R::Value, R::Value, R::U32, R::U32}, of(kWordBits)},
    {O::Prmt, "prmt", F::Bits, kTernary, of(kB32), {}, kPermutations},
    {O::Lop3, "lop3", F::Bits, {R::Result, R::Value, R::Value, R::Value, R::U32}, of(kB32)},

    {O::Setp, "setp", F::Compare, kSetp, of(kBits), needs(kEquality)},
    {O::Setp, "setp", F::Compare, kSetp, of(kInts), needs(kIntOrder)},
    {O::Setp, "setp", F::Compare, kSetp, of(kFloats), needs(kFloatOrder), kFtz},
    {O::Setp, "setp", F::Compare, kSetpWith, of(kBits), needs(kEquality, kLogic)},
    {O::Setp, "setp", F::Compare, kSetpWith, of(kInts), needs(kIntOrder, kLogic)},
    {O::Setp, "setp", F::Compare, kSetpWith, of(kFloats), needs(kFloatOrder, kLogic), kFtz},
    {O::Set, "set", F::Compare, kSet, of(kSetResults, kBits), needs(kEquality)},
    {O::Set, "set", F::Compare, kSet, of(kSetResults, kInts), needs(kIntOrder)},
    {O::Set, "set", F::Compare, kSet, of(kSetResults, kFloats), needs(kFloatOrder), kFtz},
    {O::Set, "set", F::Compare, kSetWith, of(kSetResults, kBits), needs(kEquality, kLogic)},
    {O::Set, "set", F::Compare, kSetWith, of(kSetResults, kInts), needs(kIntOrder, kLogic)},
    {O::Set, "set", F::Compare, kSetWith, of(kSetResults, kFloats), needs(kFloatOrder, kLogic), kFtz},
    {O::Selp, "selp", F::Compare, {R::Result, R::Value, R::Value, R::Predicate}, of(kValues)},
    {O::Slct, "slct", F::Compare, {R::Result, R::Value, R::Value, R::SecondValue}, of(kValues, kS32)},
    {O::Slct, "slct", F::Compare, {R::Result, R::Value, R::Value, R::SecondValue}, of(kValues, kF32), {}, kFtz},
    {O::Testp, "testp", F::Compare, {R::PredicateResult, R::Value}, of(kFloats), needs(kClasses)},

    {O::Mov, "mov", F::Move, {R::MovedResult, R::MovedValue}, of(kValues | kPred), {}, kVectors},
    {O::Cvta, "cvta", F::Move, {R::Result, R::Pointer}, of(kPointers), needs(kSpaceModifiers), {M::To}},
    {O::Isspacep, "isspacep", F::Move, {R::PredicateResult, R::AnyPointer}, {}, needs(kSpaceModifiers - ModifierSet{M::Param})},
    {O::Cvt, "cvt", F::Convert, kCvt, of(kAllInts, kAllInts), {}, kSat},
    {O::Cvt, "cvt", F::Convert, kCvt, of(kAllInts, kAllFloats), needs(kIntRounding), kFtzSat},
    {O::Cvt, "cvt", F::Convert, kCvt, of(kAllFloats, kAllInts), needs(kRounding), kFtzSat},
    {O::Cvt, "cvt", F::Convert, kCvt, of(kAllFloats, kAllFloats), {}, kRounding | kIntRounding | kFtzSat},

    {O::Ld, "ld", F::Memory, {R::Loaded, R::Address}, of(kStorable), {}, kLoad, kReads},
    {O::Ld, "ldu", F::Memory, {R::Loaded, R::Address}, of(kStorable), {}, kVectors | ModifierSet{M::Global}, kReads},
    {O::St, "st", F::Memory, {R::Address, R::Stored}, of(kStorable), {}, kStore, kWrites},
    {O::Fence, "membar", F::Memory, {}, {}, needs({M::Cta, M::Gl, M::Sys}), {}, kKept},
    {O::Fence, "fence", F::Memory, {}, {}, needs(kScopes), {M::Sc, M::AcqRel, M::Acquire, M::Release}, kKept},
    {O::Prefetch, "prefetch", F::Memory, {R::Address}, {}, {}, {M::Global, M::Local, M::L1, M::L2}},
    {O::Prefetch, "prefetchu", F::Memory, {R::Address}, {}, needs({M::L1})},
    {O::Atom, "atom", F::Atomic, kAtom, of(kWordBits), needs(kLogic | ModifierSet{M::Exch}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kAtom, of(kWordInts), needs(kIntAtomics), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kAtom, of(kU32), needs({M::Inc, M::Dec}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kAtom, of(kFloats), needs({M::Add}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, {R::Result, R::Address, R::Value, R::Value}, of(kBits), needs({M::Cas}), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kWordBits), needs(kLogic), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kWordInts), needs(kIntAtomics), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kU32), needs({M::Inc, M::Dec}), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kFloats), needs({M::Add}), kAtomic, kUpdates},

    {O::Tex, "tex", F::Image, kFetch, of(kTexels | TypeSet{T::F16}, kS32 | kF32), needs(kDims, {M::V4}), {M::Base}, kReads},
    {O::Tex, "tex", F::Image, kFetch, of({T::F16x2}, kS32 | kF32), needs(kDims, {M::V2}), {M::Base}, kReads},
    {O::Tex, "tex", F::Image, {R::Loaded, R::ImageAt, R::SecondValue}, of(kTexels | TypeSet{T::F16}, kS32 | kF32), needs(kDims, {M::V4}, {M::Level}), {}, kReads},
    {O::Tex, "tex", F::Image, {R::Loaded, R::ImageAt, R::SecondValue}, of({T::F16x2}, kS32 | kF32), needs(kDims, {M::V2}, {M::Level}), {}, kReads},
    {O::Tld4, "tld4", F::Image, kFetch, of(kTexels, kF32), needs(kChannels, {M::Dim2}, {M::V4}), {}, kReads},
    {O::Txq, "txq", F::Image, {R::Result, R::Image}, of(kB32), needs(kExtents | kSampling), {}, kReads},
    {O::Suq, "suq", F::Image, {R::Result, R::Image}, of(kB32), needs(kExtents), {}, kReads},
    {O::Suld, "suld", F::Image, kFetch, of(kRawTexels), needs({M::B}, kDims), kVectors | kOutOfRange | kCacheOperators, kReads | kKept},
    {O::Sust, "sust", F::Image, {R::ImageAt, R::Stored}, of(kRawTexels), needs({M::B}, kDims), kVectors | kOutOfRange | kCacheOperators, kWrites},
    {O::Sust, "sust", F::Image, {R::ImageAt, R::Stored}, of(kB32 | kTexels), needs({M::Formatted}, kDims), kVectors | kOutOfRange, kWrites},

    {O::Shfl, "shfl", F::Warp, {R::ResultAndPredicate, R::Value, R::U32, R::U32}, of(kB32), needs(kShuffles), {}, kWarp},
    {O::Shfl, "shfl", F::Warp, {R::ResultAndPredicate, R::Value, R::U32, R::U32, R::U32}, of(kB32), needs(kShuffles, kSync), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate}, of(kPred), needs(kVotes), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate}, of(kB32), needs({M::Ballot}), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate, R::U32}, of(kPred), needs(kVotes, kSync), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate, R::U32}, of(kB32), needs({M::Ballot}, kSync), {}, kWarp},
    {O::ActiveMask, "activemask", F::Warp, {R::Result}, of(kB32), {}, {}, kWarp},
    {O::BarWarp, "bar", F::Warp, {R::U32}, {}, needs({M::Warp}, kSync), {}, kWarp | kKept},
    {O::BarSync, "bar", F::Barrier, {R::U32}, {}, needs(kSync), {M::Cta}, kBlock},
    {O::BarRed, "bar", F::Barrier, kBarCount, of(kU32), needs({M::Red}, {M::Popc}), {M::Cta}, kBlock},
    {O::BarRed, "bar", F::Barrier, kBarCount, of(kPred), needs({M::Red}, {M::And, M::Or}), {M::Cta}, kBlock},
    {O::BarSync, "barrier", F::Barrier, {R::U32}, {}, needs(kSync), kBarrier, kBlock},
    {O::BarRed, "barrier", F::Barrier, kBarCount, of(kU32), needs({M::Red}, {M::Popc}), kBarrier, kBlock},
    {O::BarRed, "barrier", F::Barrier, kBarCount, of(kPred), needs({M::Red}, {M::And, M::Or}), kBarrier, kBlock},

    {O::Call, "call", F::Control, {R::CallResults, R::Callee, R::CallArguments}, {}, {}, {M::Uni}, kUpdates},
    {O::Trap, "trap", F::Control, {}, {}, {}, {}, kKept},
};
// clang-format on

constexpr ModifierSet kExclusive[] = {
    kRounding | kIntRounding | ModifierSet{M::Approx, M::Full},
    kOrderings | ModifierSet{M::Weak, M::Volatile, M::Sc},
    kSpaceModifiers,
    kScopes,
    kCacheOperators,
    kVectors,
    kPermutations,
    kOutOfRange,
};

}  // namespace

std::span<const Form> allForms() { return kForms; }
std::span<const ModifierSet> exclusiveModifiers() { return kExclusive; }

}  // namespace ptxvk::ir
