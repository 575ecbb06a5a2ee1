#include "translator/ptx/ir/opcodes.h"

namespace ptxvk::ir {
namespace {

using E = Effect;
using F = Family;
using M = Modifier;
using O = Opcode;
using R = Role;
using T = Type;
using Roles = std::array<Role, 6>;
using Types = std::array<TypeSet, 4>;
using Groups = std::array<ModifierSet, 5>;

constexpr Types of(TypeSet a, TypeSet b = {}, TypeSet c = {}, TypeSet d = {}) {
  return {a, b, c, d};
}
constexpr Groups needs(ModifierSet a, ModifierSet b = {}, ModifierSet c = {}, ModifierSet d = {},
                       ModifierSet e = {}) {
  return {a, b, c, d, e};
}

constexpr TypeSet kPred{T::Pred};
constexpr TypeSet kB32{T::B32};
constexpr TypeSet kB64{T::B64};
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

constexpr TypeSet kHalfScalars{T::F16, T::BF16};
constexpr TypeSet kHalfPairs{T::F16x2, T::BF16x2};
constexpr TypeSet kHalfTypes = kHalfScalars | kHalfPairs;
constexpr TypeSet kIntPairs{T::U16x2, T::S16x2};
constexpr TypeSet kFp8{T::E4M3, T::E5M2};
constexpr TypeSet kFp8Pairs{T::E4M3x2, T::E5M2x2};
constexpr TypeSet kBytes{T::U8, T::S8};
constexpr TypeSet kNibbles{T::U4, T::S4};
constexpr TypeSet kAccumulators{T::F16, T::F32};
constexpr TypeSet kFactors = kHalfScalars | kBytes | kNibbles | TypeSet{T::TF32, T::F64, T::B1};
constexpr TypeSet kPointers{T::U32, T::U64};
constexpr TypeSet kSetResults = kNarrowInts | kF32 | kHalfScalars;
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
constexpr ModifierSet kFlatOrLayered = kDims | ModifierSet{M::Layered1, M::Layered2};
constexpr ModifierSet kCubes{M::Cube, M::LayeredCube};
constexpr ModifierSet kGathered{M::Dim2, M::Layered2};
constexpr ModifierSet kChannels{M::ChannelR, M::ChannelG, M::B, M::ChannelA};
constexpr ModifierSet kExtents{M::Width, M::Height, M::Depth};
constexpr ModifierSet kSampling{M::NormalizedCoords, M::FilterMode,   M::AddressMode0,
                                M::AddressMode1,     M::AddressMode2, M::ForceUnnormalized};
constexpr ModifierSet kOutOfRange{M::Trap, M::Clamp, M::Zero};
constexpr ModifierSet kShuffles{M::Up, M::Down, M::Bfly, M::Idx};
constexpr ModifierSet kVotes{M::All, M::Any, M::Uni};
constexpr ModifierSet kBarrier{M::Cta, M::Aligned};
constexpr ModifierSet kArrivals{M::Arrive, M::ArriveDrop};
constexpr ModifierSet kArrival{M::Shared, M::Cta, M::Release, M::Relaxed};
constexpr ModifierSet kWaits{M::TestWait, M::TryWait};
constexpr ModifierSet kWait{M::Shared, M::Cta, M::Acquire, M::Relaxed};
constexpr ModifierSet kCarry{M::Carry};
constexpr ModifierSet kAligned{M::Aligned};
constexpr ModifierSet kClampOrWrap{M::Clamp, M::Wrap};
constexpr ModifierSet kNarrowing{M::Relu, M::SatFinite};
constexpr ModifierSet kAtomicVectors{M::V2, M::V4, M::V8};
constexpr ModifierSet kLayout{M::Row, M::Col};
constexpr ModifierSet kLayouts{M::RowCol, M::RowRow, M::ColRow, M::ColCol};
constexpr ModifierSet kMmaShapes{M::M8N8K4,   M::M8N8K16,   M::M8N8K32,  M::M8N8K128,
                                 M::M16N8K4,  M::M16N8K8,   M::M16N8K16, M::M16N8K32,
                                 M::M16N8K64, M::M16N8K128, M::M16N8K256};
constexpr ModifierSet kWmmaShapes{M::M16N16K16, M::M32N8K16, M::M8N32K16, M::M16N16K8,
                                  M::M8N8K4,    M::M8N8K32,  M::M8N8K128};
constexpr ModifierSet kMatrixCounts{M::X1, M::X2, M::X4};
constexpr ModifierSet kFragmentAccess{M::Aligned, M::Global, M::Shared};
constexpr ModifierSet kBitProducts{M::And, M::Xor, M::Popc};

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
constexpr Roles kOffsetFetch{R::Loaded, R::ImageAt, R::TexelOffset};
constexpr Roles kLevelFetch{R::Loaded, R::ImageAt, R::SecondValue};
constexpr Roles kOffsetLevelFetch{R::Loaded, R::ImageAt, R::SecondValue, R::TexelOffset};
constexpr Roles kGradFetch{R::Loaded, R::ImageAt, R::Gradient, R::Gradient};
constexpr Roles kOffsetGradFetch{R::Loaded, R::ImageAt, R::Gradient, R::Gradient, R::TexelOffset};
constexpr Roles kBarVote{R::Result, R::U32, R::Predicate};
constexpr Roles kCountedBarVote{R::Result, R::U32, R::U32, R::Predicate};
constexpr Roles kCvtPair{R::Result, R::SecondValue, R::SecondValue};
constexpr Roles kVectorAtom{R::Loaded, R::Address, R::Stored};
constexpr Roles kVectorRed{R::Address, R::Stored};
constexpr Roles kVideo{R::VideoResult, R::VideoValue, R::VideoValue};
constexpr Roles kVideoWith{R::VideoResult, R::VideoValue, R::VideoValue, R::VideoValue};
constexpr Roles kMma{R::FragmentResult, R::Fragment, R::Fragment, R::Fragment};
constexpr Types kVideoTypes = of(kInts32, kInts32, kInts32);

constexpr EffectSet kReads{E::ReadsMemory};
constexpr EffectSet kWrites{E::WritesMemory};
constexpr EffectSet kUpdates = kReads | kWrites;
constexpr EffectSet kKept{E::SideEffect};
constexpr EffectSet kWarp{E::WarpCollective};
constexpr EffectSet kBlock{E::BlockCollective, E::SideEffect};

constexpr Form video(Opcode opcode, std::string_view name, Roles operands, Groups required = {}) {
  return {opcode,
          name,
          F::Video,
          operands,
          kVideoTypes,
          required,
          operands == kVideoWith ? kSat | kIntAtomics : kSat};
}
constexpr Form videoLanes(Opcode opcode, std::string_view name) {
  return {opcode, name, F::Video, kVideoWith, kVideoTypes, {}, {M::Sat, M::Add}};
}
/// `level` says how the level is chosen. `.base` is the same as no choice.
constexpr Form tex(Roles operands, TypeSet coordinates, ModifierSet geometries,
                   ModifierSet level = {}) {
  return {O::Tex,
          "tex",
          F::Image,
          operands,
          of(kTexels | TypeSet{T::F16}, coordinates),
          needs(geometries, {M::V4}, level),
          level.empty() ? ModifierSet{M::Base} : ModifierSet{},
          kReads};
}
/// The same with its four halves in two registers.
constexpr Form paired(Form form) {
  form.types[0] = {T::F16x2};
  form.required[1] = {M::V2};
  return form;
}

// Rounding modifiers that PTX 1.4 and later require are optional here, because 1.3 has none.
// clang-format off
constexpr Form kForms[] = {
    {O::Add, "add", F::Integer, kBinary, of(kInts)},
    {O::Add, "add", F::Integer, kBinary, of(kS32), needs(kSat)},
    {O::Add, "add", F::Float, kBinary, of(kF32), {}, kRounding | kFtzSat},
    {O::Add, "add", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Add, "add", F::Half, kBinary, of(kHalfTypes), {}, kFtzSat | ModifierSet{M::Rn}},
    {O::Add, "add", F::Carry, kBinary, of(kWordInts), needs(kCarry)},
    {O::Add, "add", F::Integer, kBinary, of(kIntPairs)},
    {O::Addc, "addc", F::Carry, kBinary, of(kWordInts), {}, kCarry},
    {O::Sub, "sub", F::Integer, kBinary, of(kInts)},
    {O::Sub, "sub", F::Integer, kBinary, of(kS32), needs(kSat)},
    {O::Sub, "sub", F::Float, kBinary, of(kF32), {}, kRounding | kFtzSat},
    {O::Sub, "sub", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Sub, "sub", F::Half, kBinary, of(kHalfTypes), {}, kFtzSat | ModifierSet{M::Rn}},
    {O::Sub, "sub", F::Carry, kBinary, of(kWordInts), needs(kCarry)},
    {O::Subc, "subc", F::Carry, kBinary, of(kWordInts), {}, kCarry},
    {O::Mul, "mul", F::Integer, kBinary, of(kInts), needs(kHalves)},
    {O::Mul, "mul", F::Integer, {R::WideResult, R::Value, R::Value}, of(kNarrowInts), needs({M::Wide})},
    {O::Mul, "mul", F::Float, kBinary, of(kF32), {}, kRounding | kFtzSat},
    {O::Mul, "mul", F::Float, kBinary, of(kF64), {}, kRounding},
    {O::Mul, "mul", F::Half, kBinary, of(kHalfTypes), {}, kFtzSat | ModifierSet{M::Rn}},
    {O::Mad, "mad", F::Integer, kTernary, of(kInts), needs(kHalves)},
    {O::Mad, "mad", F::Integer, kTernary, of(kS32), needs({M::Hi}, kSat)},
    {O::Mad, "mad", F::Integer, {R::WideResult, R::Value, R::Value, R::WideValue}, of(kNarrowInts), needs({M::Wide})},
    {O::Fma, "mad", F::Float, kTernary, of(kF32), {}, kRounding | kFtzSat},
    {O::Fma, "mad", F::Float, kTernary, of(kF64), {}, kRounding},
    {O::Mad, "mad", F::Carry, kTernary, of(kWordInts), needs(kHalves, kCarry)},
    {O::Madc, "madc", F::Carry, kTernary, of(kWordInts), needs(kHalves), kCarry},
    {O::Fma, "fma", F::Float, kTernary, of(kF32), needs(kRounding), kFtzSat},
    {O::Fma, "fma", F::Float, kTernary, of(kF64), needs(kRounding)},
    {O::Fma, "fma", F::Half, kTernary, of(kHalfTypes), needs({M::Rn}), kFtzSat | ModifierSet{M::Relu}},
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
    {O::Abs, "abs", F::Half, kUnary, of(kHalfTypes), {}, kFtz},
    {O::Neg, "neg", F::Integer, kUnary, of(kSigned)},
    {O::Neg, "neg", F::Float, kUnary, of(kF32), {}, kFtz},
    {O::Neg, "neg", F::Float, kUnary, of(kF64)},
    {O::Neg, "neg", F::Half, kUnary, of(kHalfTypes), {}, kFtz},
    {O::Min, "min", F::Integer, kBinary, of(kInts)},
    {O::Min, "min", F::Integer, kBinary, of(kS32), needs({M::Relu})},
    {O::Min, "min", F::Float, kBinary, of(kF32), {}, kFtz | kNanRules},
    {O::Min, "min", F::Float, kBinary, of(kF64)},
    {O::Min, "min", F::Float, kTernary, of(kF32), {}, {M::Ftz, M::KeepNan, M::Abs}},
    {O::Min, "min", F::Half, kBinary, of(kHalfTypes), {}, kFtz | kNanRules},
    {O::Min, "min", F::Integer, kBinary, of(kIntPairs), {}, {M::Relu}},
    {O::Max, "max", F::Integer, kBinary, of(kInts)},
    {O::Max, "max", F::Integer, kBinary, of(kS32), needs({M::Relu})},
    {O::Max, "max", F::Float, kBinary, of(kF32), {}, kFtz | kNanRules},
    {O::Max, "max", F::Float, kBinary, of(kF64)},
    {O::Max, "max", F::Float, kTernary, of(kF32), {}, {M::Ftz, M::KeepNan, M::Abs}},
    {O::Max, "max", F::Half, kBinary, of(kHalfTypes), {}, kFtz | kNanRules},
    {O::Max, "max", F::Integer, kBinary, of(kIntPairs), {}, {M::Relu}},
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
    {O::Ex2, "ex2", F::Half, kUnary, of(kHalfTypes), needs(kApprox), kFtz},
    {O::Tanh, "tanh", F::Float, kUnary, of(kF32), needs(kApprox)},
    {O::Tanh, "tanh", F::Half, kUnary, of(kHalfTypes), needs(kApprox)},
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
    {O::Lop3, "lop3", F::Bits, {R::ResultAndPredicate, R::Value, R::Value, R::Value, R::U32, R::Predicate}, of(kB32), needs({M::And, M::Or})},
    {O::Fns, "fns", F::Bits, kTernary, of(kB32)},
    {O::Bmsk, "bmsk", F::Bits, kBinary, of(kB32), needs(kClampOrWrap)},
    {O::Szext, "szext", F::Bits, kShift, of(kInts32), needs(kClampOrWrap)},

    video(O::VideoAdd, "vadd", kVideo), video(O::VideoAdd, "vadd", kVideoWith),
    videoLanes(O::VideoAdd, "vadd2"), videoLanes(O::VideoAdd, "vadd4"),
    video(O::VideoSub, "vsub", kVideo), video(O::VideoSub, "vsub", kVideoWith),
    videoLanes(O::VideoSub, "vsub2"), videoLanes(O::VideoSub, "vsub4"),
    video(O::VideoAbsDiff, "vabsdiff", kVideo), video(O::VideoAbsDiff, "vabsdiff", kVideoWith),
    videoLanes(O::VideoAbsDiff, "vabsdiff2"), videoLanes(O::VideoAbsDiff, "vabsdiff4"),
    video(O::VideoMin, "vmin", kVideo), video(O::VideoMin, "vmin", kVideoWith),
    videoLanes(O::VideoMin, "vmin2"), videoLanes(O::VideoMin, "vmin4"),
    video(O::VideoMax, "vmax", kVideo), video(O::VideoMax, "vmax", kVideoWith),
    videoLanes(O::VideoMax, "vmax2"), videoLanes(O::VideoMax, "vmax4"),
    videoLanes(O::VideoAverage, "vavrg2"), videoLanes(O::VideoAverage, "vavrg4"),
    video(O::VideoShl, "vshl", kVideo, needs(kClampOrWrap)), video(O::VideoShl, "vshl", kVideoWith, needs(kClampOrWrap)),
    video(O::VideoShr, "vshr", kVideo, needs(kClampOrWrap)), video(O::VideoShr, "vshr", kVideoWith, needs(kClampOrWrap)),
    {O::VideoMad, "vmad", F::Video, kVideoWith, kVideoTypes, {}, {M::Po, M::Sat, M::Shr7, M::Shr15}},
    {O::VideoSet, "vset", F::Video, kVideo, of(kInts32, kInts32), needs(kOrder)},
    {O::VideoSet, "vset", F::Video, kVideoWith, of(kInts32, kInts32), needs(kOrder), kIntAtomics},
    {O::VideoSet, "vset2", F::Video, kVideoWith, of(kInts32, kInts32), needs(kOrder), {M::Add}},
    {O::VideoSet, "vset4", F::Video, kVideoWith, of(kInts32, kInts32), needs(kOrder), {M::Add}},

    {O::Setp, "setp", F::Compare, kSetp, of(kBits), needs(kEquality)},
    {O::Setp, "setp", F::Compare, kSetp, of(kInts), needs(kIntOrder)},
    {O::Setp, "setp", F::Compare, kSetp, of(kFloats | kHalfTypes), needs(kFloatOrder), kFtz},
    {O::Setp, "setp", F::Compare, kSetpWith, of(kBits), needs(kEquality, kLogic)},
    {O::Setp, "setp", F::Compare, kSetpWith, of(kInts), needs(kIntOrder, kLogic)},
    {O::Setp, "setp", F::Compare, kSetpWith, of(kFloats | kHalfTypes), needs(kFloatOrder, kLogic), kFtz},
    {O::Set, "set", F::Compare, kSet, of(kSetResults, kBits), needs(kEquality)},
    {O::Set, "set", F::Compare, kSet, of(kSetResults, kInts), needs(kIntOrder)},
    {O::Set, "set", F::Compare, kSet, of(kSetResults, kAllFloats), needs(kFloatOrder), kFtz},
    {O::Set, "set", F::Compare, kSetWith, of(kSetResults, kBits), needs(kEquality, kLogic)},
    {O::Set, "set", F::Compare, kSetWith, of(kSetResults, kInts), needs(kIntOrder, kLogic)},
    {O::Set, "set", F::Compare, kSetWith, of(kSetResults, kAllFloats), needs(kFloatOrder, kLogic), kFtz},
    {O::Set, "set", F::Compare, kSet, of(kInts32 | kHalfPairs, kHalfPairs), needs(kFloatOrder), kFtz},
    {O::Set, "set", F::Compare, kSetWith, of(kInts32 | kHalfPairs, kHalfPairs), needs(kFloatOrder, kLogic), kFtz},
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
    {O::Cvt, "cvt", F::Convert, kCvt, of(kHalfScalars, kF32), needs({M::Rn, M::Rz}), kNarrowing},
    {O::Cvt, "cvt", F::Convert, kCvt, of({T::TF32}, kF32), needs({M::Rna, M::Rn, M::Rz}), kNarrowing},
    {O::Cvt, "cvt", F::Convert, kCvtPair, of(kHalfPairs, kF32), needs({M::Rn, M::Rz}), kNarrowing},
    {O::Cvt, "cvt", F::Convert, kCvtPair, of(kFp8Pairs, kF32), needs({M::Rn}, {M::SatFinite}), {M::Relu}},
    {O::Cvt, "cvt", F::Convert, kCvt, of(kFp8Pairs, {T::F16x2}), needs({M::Rn}, {M::SatFinite}), {M::Relu}},
    {O::Cvt, "cvt", F::Convert, kCvt, of({T::F16x2}, kFp8Pairs), needs({M::Rn}), {M::Relu}},
    {O::CvtPack, "cvt", F::Convert, {R::U32Result, R::SecondValue, R::SecondValue}, of({T::U16, T::S16}, kS32), needs({M::Pack}, kSat)},
    {O::CvtPack, "cvt", F::Convert, {R::U32Result, R::SecondValue, R::SecondValue, R::U32}, of(kBytes | kNibbles | TypeSet{T::U2, T::S2}, kS32, kB32), needs({M::Pack}, kSat)},

    {O::Ld, "ld", F::Memory, {R::Loaded, R::Address}, of(kStorable), {}, kLoad, kReads},
    {O::Ld, "ldu", F::Memory, {R::Loaded, R::Address}, of(kStorable), {}, kVectors | ModifierSet{M::Global}, kReads},
    {O::St, "st", F::Memory, {R::Address, R::Stored}, of(kStorable), {}, kStore, kWrites},
    {O::Fence, "membar", F::Memory, {}, {}, needs({M::Cta, M::Gl, M::Sys}), {}, kKept},
    {O::Hint, "membar", F::Memory, {}, {}, needs({M::Proxy}, {M::Alias})},
    {O::Fence, "fence", F::Memory, {}, {}, needs(kScopes), {M::Sc, M::AcqRel, M::Acquire, M::Release}, kKept},
    {O::Hint, "fence", F::Memory, {}, {}, needs({M::Proxy}, {M::Alias, M::Async}), {M::Global, M::Shared}},
    {O::Hint, "griddepcontrol", F::Memory, {}, {}, needs({M::LaunchDependents, M::Wait})},
    {O::Hint, "createpolicy", F::Memory, {R::Result}, of(kB64), needs({M::Fractional})},
    {O::Hint, "createpolicy", F::Memory, {R::Result, R::F32}, of(kB64), needs({M::Fractional})},
    {O::Hint, "createpolicy", F::Memory, {R::Result, R::Address, R::U32, R::U32}, of(kB64), needs({M::Range}), {M::Global}},
    {O::Hint, "createpolicy", F::Memory, kUnary, of(kB64), needs({M::Converted}, {M::L2})},
    {O::Hint, "applypriority", F::Memory, {R::Address, R::U32}, {}, {}, {M::Global}},
    {O::Hint, "discard", F::Memory, {R::Address, R::U32}, {}, needs({M::L2}), {M::Global}},
    {O::Alloca, "alloca", F::Stack, kUnary, of(kPointers), {}, {}, kKept},
    {O::Alloca, "alloca", F::Stack, kShift, of(kPointers), {}, {}, kKept},
    {O::StackSave, "stacksave", F::Stack, {R::Result}, of(kPointers), {}, {}, kKept},
    {O::StackRestore, "stackrestore", F::Stack, {R::Value}, of(kPointers), {}, {}, kKept},
    {O::BarrierInit, "mbarrier", F::MemoryBarrier, {R::Address, R::U32}, of(kB64), needs({M::Init}), {M::Shared}, kWrites},
    {O::Hint, "mbarrier", F::Memory, {R::Address}, of(kB64), needs({M::Invalidate}), {M::Shared}},
    {O::BarrierArrive, "mbarrier", F::MemoryBarrier, {R::Result, R::Address}, of(kB64), needs(kArrivals), kArrival, kUpdates},
    {O::BarrierArrive, "mbarrier", F::MemoryBarrier, {R::Result, R::Address, R::U32}, of(kB64), needs(kArrivals), kArrival | ModifierSet{M::NoComplete}, kUpdates},
    {O::BarrierTest, "mbarrier", F::MemoryBarrier, {R::PredicateResult, R::Address, R::Value}, of(kB64), needs(kWaits), kWait, kReads},
    {O::BarrierTest, "mbarrier", F::MemoryBarrier, {R::PredicateResult, R::Address, R::U32}, of(kB64), needs(kWaits, {M::Parity}), kWait, kReads},
    {O::BarrierTest, "mbarrier", F::MemoryBarrier, {R::PredicateResult, R::Address, R::Value, R::U32}, of(kB64), needs({M::TryWait}), kWait, kReads},
    {O::BarrierTest, "mbarrier", F::MemoryBarrier, {R::PredicateResult, R::Address, R::U32, R::U32}, of(kB64), needs({M::TryWait}, {M::Parity}), kWait, kReads},
    {O::BarrierPending, "mbarrier", F::MemoryBarrier, kCount, of(kB64), needs({M::PendingCount})},
    {O::Hint, "prefetch", F::Memory, {R::Address}, {}, {}, {M::Global, M::Local, M::L1, M::L2}},
    {O::Hint, "prefetchu", F::Memory, {R::Address}, {}, needs({M::L1})},
    {O::Hint, "nanosleep", F::Memory, {R::U32}, of(kU32)},
    {O::CopyAsync, "cp", F::Copy, {R::Address, R::GlobalAddress, R::U32}, {}, needs({M::Async}, {M::Ca, M::Cg}, {M::Shared}, {M::Global}), {}, kUpdates},
    {O::CopyAsync, "cp", F::Copy, {R::Address, R::GlobalAddress, R::U32, R::SizeOrPredicate}, {}, needs({M::Async}, {M::Ca, M::Cg}, {M::Shared}, {M::Global}), {}, kUpdates},
    {O::BarrierArrive, "cp", F::MemoryBarrier, {R::Address}, of(kB64), needs({M::Async}, {M::MemoryBarrier}, {M::Arrive}), {M::NoIncrement, M::Shared}, kUpdates},
    {O::Hint, "cp", F::Memory, {}, {}, needs({M::Async}, {M::CommitGroup, M::WaitAll})},
    {O::Hint, "cp", F::Memory, {R::U32}, {}, needs({M::Async}, {M::WaitGroup})},
    {O::Atom, "atom", F::Atomic, kAtom, of(kWordBits), needs(kLogic | ModifierSet{M::Exch}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kAtom, of(kWordInts), needs(kIntAtomics), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kAtom, of(kU32), needs({M::Inc, M::Dec}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kAtom, of(kFloats), needs({M::Add}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, {R::Result, R::Address, R::Value, R::Value}, of(kBits), needs({M::Cas}), kAtomic, kUpdates},
    {O::Atom, "atom", F::Atomic, kVectorAtom, of(kHalfTypes), needs(kIntAtomics, {M::NoFtz}), kAtomic | kAtomicVectors, kUpdates},
    {O::Atom, "atom", F::Atomic, kVectorAtom, of(kF32), needs({M::Add}, kVectors), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kWordBits), needs(kLogic), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kWordInts), needs(kIntAtomics), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kU32), needs({M::Inc, M::Dec}), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kRed, of(kFloats), needs({M::Add}), kAtomic, kUpdates},
    {O::Red, "red", F::Atomic, kVectorRed, of(kHalfTypes), needs(kIntAtomics, {M::NoFtz}), kAtomic | kAtomicVectors, kUpdates},
    {O::Red, "red", F::Atomic, kVectorRed, of(kF32), needs({M::Add}, kVectors), kAtomic, kUpdates},

    tex(kFetch, kS32 | kF32, kFlatOrLayered), paired(tex(kFetch, kS32 | kF32, kFlatOrLayered)),
    tex(kOffsetFetch, kS32 | kF32, kFlatOrLayered), paired(tex(kOffsetFetch, kS32 | kF32, kFlatOrLayered)),
    tex(kFetch, kF32, kCubes), paired(tex(kFetch, kF32, kCubes)),
    tex(kLevelFetch, kS32 | kF32, kFlatOrLayered, {M::Level}), paired(tex(kLevelFetch, kS32 | kF32, kFlatOrLayered, {M::Level})),
    tex(kOffsetLevelFetch, kS32 | kF32, kFlatOrLayered, {M::Level}), paired(tex(kOffsetLevelFetch, kS32 | kF32, kFlatOrLayered, {M::Level})),
    tex(kLevelFetch, kF32, kCubes, {M::Level}), paired(tex(kLevelFetch, kF32, kCubes, {M::Level})),
    tex(kGradFetch, kF32, kFlatOrLayered | kCubes, {M::Grad}), paired(tex(kGradFetch, kF32, kFlatOrLayered | kCubes, {M::Grad})),
    tex(kOffsetGradFetch, kF32, kFlatOrLayered, {M::Grad}), paired(tex(kOffsetGradFetch, kF32, kFlatOrLayered, {M::Grad})),
    {O::Tld4, "tld4", F::Image, kFetch, of(kTexels, kF32), needs(kChannels, kGathered | kCubes, {M::V4}), {}, kReads},
    {O::Tld4, "tld4", F::Image, kOffsetFetch, of(kTexels, kF32), needs(kChannels, kGathered, {M::V4}), {}, kReads},
    {O::Txq, "txq", F::Image, {R::Result, R::Image}, of(kB32), needs(kExtents | kSampling | ModifierSet{M::ArraySize, M::LevelCount}), {}, kReads},
    {O::Txq, "txq", F::Image, {R::Result, R::Image, R::U32}, of(kB32), needs({M::Level}, kExtents), {}, kReads},
    {O::Suq, "suq", F::Image, {R::Result, R::Image}, of(kB32), needs(kExtents | ModifierSet{M::ArraySize}), {}, kReads},
    {O::Suld, "suld", F::Image, kFetch, of(kRawTexels), needs({M::B}, kFlatOrLayered), kVectors | kOutOfRange | kCacheOperators, kReads | kKept},
    {O::Suld, "suld", F::Image, kFetch, of(kB32 | kTexels), needs({M::Formatted}, kFlatOrLayered), kVectors | kOutOfRange | kCacheOperators, kReads | kKept},
    {O::Sust, "sust", F::Image, {R::ImageAt, R::Stored}, of(kRawTexels), needs({M::B}, kFlatOrLayered), kVectors | kOutOfRange | kCacheOperators, kWrites},
    {O::Sust, "sust", F::Image, {R::ImageAt, R::Stored}, of(kB32 | kTexels), needs({M::Formatted}, kFlatOrLayered), kVectors | kOutOfRange, kWrites},
    {O::Sured, "sured", F::Image, {R::ImageAt, R::Value}, of(kB32 | kWordInts | TypeSet{T::B64}), needs({M::B, M::Formatted}, kDims, kIntAtomics | ModifierSet{M::And, M::Or}), kOutOfRange, kUpdates},

    {O::Shfl, "shfl", F::Warp, {R::ResultAndPredicate, R::Value, R::U32, R::U32}, of(kB32), needs(kShuffles), {}, kWarp},
    {O::Shfl, "shfl", F::Warp, {R::ResultAndPredicate, R::Value, R::U32, R::U32, R::U32}, of(kB32), needs(kShuffles, kSync), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate}, of(kPred), needs(kVotes), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate}, of(kB32), needs({M::Ballot}), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate, R::U32}, of(kPred), needs(kVotes, kSync), {}, kWarp},
    {O::Vote, "vote", F::Warp, {R::Result, R::Predicate, R::U32}, of(kB32), needs({M::Ballot}, kSync), {}, kWarp},
    {O::ActiveMask, "activemask", F::Warp, {R::Result}, of(kB32), {}, {}, kWarp},
    {O::Match, "match", F::Warp, {R::U32Result, R::Value, R::U32}, of(kWordBits), needs({M::Any}, kSync), {}, kWarp},
    {O::Match, "match", F::Warp, {R::U32AndPredicate, R::Value, R::U32}, of(kWordBits), needs({M::All}, kSync), {}, kWarp},
    {O::Redux, "redux", F::Warp, kShift, of(kInts32), needs(kSync, kIntAtomics), {}, kWarp},
    {O::Redux, "redux", F::Warp, kShift, of(kB32), needs(kSync, kLogic), {}, kWarp},
    {O::Elect, "elect", F::Warp, {R::U32AndPredicate, R::U32}, {}, needs(kSync), {}, kWarp},
    {O::BarWarp, "bar", F::Warp, {R::U32}, {}, needs({M::Warp}, kSync), {}, kWarp | kKept},
    {O::BarSync, "bar", F::Barrier, {R::U32}, {}, needs(kSync), {M::Cta}, kBlock},
    {O::BarRed, "bar", F::Barrier, kBarVote, of(kU32), needs({M::Red}, {M::Popc}), {M::Cta}, kBlock},
    {O::BarRed, "bar", F::Barrier, kBarVote, of(kPred), needs({M::Red}, {M::And, M::Or}), {M::Cta}, kBlock},
    {O::BarSync, "bar", F::Barrier, {R::U32, R::U32}, {}, needs(kSync), {M::Cta}, kBlock},
    {O::BarArrive, "bar", F::Barrier, {R::U32, R::U32}, {}, needs({M::Arrive}), {M::Cta}, kBlock},
    {O::BarRed, "bar", F::Barrier, kCountedBarVote, of(kU32), needs({M::Red}, {M::Popc}), {M::Cta}, kBlock},
    {O::BarRed, "bar", F::Barrier, kCountedBarVote, of(kPred), needs({M::Red}, {M::And, M::Or}), {M::Cta}, kBlock},
    {O::BarSync, "barrier", F::Barrier, {R::U32}, {}, needs(kSync), kBarrier, kBlock},
    {O::BarRed, "barrier", F::Barrier, kBarVote, of(kU32), needs({M::Red}, {M::Popc}), kBarrier, kBlock},
    {O::BarRed, "barrier", F::Barrier, kBarVote, of(kPred), needs({M::Red}, {M::And, M::Or}), kBarrier, kBlock},
    {O::BarSync, "barrier", F::Barrier, {R::U32, R::U32}, {}, needs(kSync), kBarrier, kBlock},
    {O::BarArrive, "barrier", F::Barrier, {R::U32, R::U32}, {}, needs({M::Arrive}), kBarrier, kBlock},
    {O::BarRed, "barrier", F::Barrier, kCountedBarVote, of(kU32), needs({M::Red}, {M::Popc}), kBarrier, kBlock},
    {O::BarRed, "barrier", F::Barrier, kCountedBarVote, of(kPred), needs({M::Red}, {M::And, M::Or}), kBarrier, kBlock},

    {O::Mma, "mma", F::Matrix, kMma, of(kAccumulators, kFp8 | TypeSet{T::F16}, kFp8 | TypeSet{T::F16}, kAccumulators), needs(kSync, kAligned, kMmaShapes, {M::RowCol}), {}, kWarp},
    {O::Mma, "mma", F::Matrix, kMma, of(kAccumulators, {T::F16}, {T::F16}, kAccumulators), needs(kSync, kAligned, {M::M8N8K4}, kLayouts), {}, kWarp},
    {O::Mma, "mma", F::Matrix, kMma, of(kF32, {T::BF16, T::TF32}, {T::BF16, T::TF32}, kF32), needs(kSync, kAligned, kMmaShapes, {M::RowCol}), {}, kWarp},
    {O::Mma, "mma", F::Matrix, kMma, of(kF64, kF64, kF64, kF64), needs(kSync, kAligned, kMmaShapes, {M::RowCol}), kRounding, kWarp},
    {O::Mma, "mma", F::Matrix, kMma, of(kS32, kBytes | kNibbles, kBytes | kNibbles, kS32), needs(kSync, kAligned, kMmaShapes, {M::RowCol}), {M::SatFinite}, kWarp},
    {O::Mma, "mma", F::Matrix, kMma, of(kS32, {T::B1}, {T::B1}, kS32), needs(kSync, kMmaShapes, {M::RowCol}, {M::And, M::Xor}, {M::Popc}), kAligned, kWarp},
    {O::WmmaMma, "wmma", F::Matrix, kMma, of(kAccumulators, kAccumulators), needs({M::Mma}, kSync, kWmmaShapes, kLayouts), kAligned, kWarp},
    {O::WmmaMma, "wmma", F::Matrix, kMma, of(kFloats | kS32, kFactors, kFactors, kFloats | kS32), needs({M::Mma}, kSync, kWmmaShapes, kLayouts), kAligned | kRounding | kBitProducts | ModifierSet{M::SatFinite}, kWarp},
    {O::WmmaLoad, "wmma", F::Matrix, {R::FragmentResult, R::Address}, of(kFactors | kF32 | kS32), needs({M::Load}, {M::ChannelA, M::B, M::C}, kSync, kWmmaShapes, kLayout), kFragmentAccess, kWarp | kReads},
    {O::WmmaLoad, "wmma", F::Matrix, {R::FragmentResult, R::Address, R::U32}, of(kFactors | kF32 | kS32), needs({M::Load}, {M::ChannelA, M::B, M::C}, kSync, kWmmaShapes, kLayout), kFragmentAccess, kWarp | kReads},
    {O::WmmaStore, "wmma", F::Matrix, {R::Address, R::Fragment}, of(kAccumulators | kF64 | kS32), needs({M::Store}, {M::D}, kSync, kWmmaShapes, kLayout), kFragmentAccess, kWarp | kWrites},
    {O::WmmaStore, "wmma", F::Matrix, {R::Address, R::Fragment, R::U32}, of(kAccumulators | kF64 | kS32), needs({M::Store}, {M::D}, kSync, kWmmaShapes, kLayout), kFragmentAccess, kWarp | kWrites},
    {O::LoadMatrix, "ldmatrix", F::Matrix, {R::FragmentResult, R::Address}, of({T::B16}), needs(kSync, kAligned, {M::M8N8}, kMatrixCounts), {M::Trans, M::Shared}, kWarp | kReads},
    {O::StoreMatrix, "stmatrix", F::Matrix, {R::Address, R::Fragment}, of({T::B16}), needs(kSync, kAligned, {M::M8N8}, kMatrixCounts), {M::Trans, M::Shared}, kWarp | kWrites},
    {O::MoveMatrix, "movmatrix", F::Matrix, {R::U32Result, R::U32}, of({T::B16}), needs(kSync, kAligned, {M::M8N8}, {M::Trans}), {}, kWarp},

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
    kAtomicVectors,
    kIntAtomics,
    {M::Shr7, M::Shr15},
    kPermutations,
    kOutOfRange,
};

}  // namespace

std::string_view whyMeaningless(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (has("wgmma") || has("tcgen05") || name == "setmaxnreg")
    return "warpgroup and tensor memory instructions";
  if (name.ends_with("tensormap") || name == ".tensor" || name.starts_with(".tensormap::"))
    return "tensor maps";
  if (has("cluster") || name == "mapa" || name == "getctarank") return "clusters of blocks";
  if (name.starts_with("_rt_") || name.starts_with("_optix_")) return "OptiX calls";
  if (has("cudaLaunchDevice") || has("cudaGetParameterBuffer") || has("cudaCDP2"))
    return "device-side launches";
  return {};
}

std::span<const Form> allForms() { return kForms; }
std::span<const ModifierSet> exclusiveModifiers() { return kExclusive; }

}  // namespace ptxvk::ir
