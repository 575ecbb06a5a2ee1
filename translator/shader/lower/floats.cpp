#include "translator/shader/lower/floats.h"

#include <algorithm>

#include "translator/shader/ir/floats.h"
#include "translator/shader/ir/rewriter.h"

namespace ptxvk::shader {
namespace {

bool isReal(Type type) { return type == kF32 || type == kF64; }

/// Whether it computes with floats, and does not only move them.
bool computes(const Function& function, const Instruction& instruction) {
  const Op op = instruction.op;
  if ((op < Op::Add || op > Op::Ge) && op != Op::Convert && (op < Op::Fma || op > Op::IsInfinite))
    return false;
  const Type from = function[instruction.operands[0]].type;
  return (isReal(from) || isReal(instruction.type)) && from != kF16 && instruction.type != kF16;
}

uint64_t exponentMaskOf(Type type) { return type.isWide() ? uint64_t{0x7ff} << 52 : 0xffU << 23; }

bool isZeroOrNotFinite(Value constant) {
  const uint64_t exponent = exponentMaskOf(constant.type());
  return (constant->immediate & ir::lowBits(constant.type().width() - 1)) == 0 ||
         (constant->immediate & exponent) == exponent;
}

/// Hides a value from the driver's optimiser.
Value opaque(Value real) { return callFor("ptxOpaque", {real}); }

/// What one target does with floats in one shader.
struct Behaviour {
  const Target& target;
  MathMode math;
  Subnormals subnormals;

  [[nodiscard]] const FloatBehaviour& of(Type type) const {
    return type.isWide() ? target.f64 : target.f32;
  }
  /// Whether values of the type are bits, which software computes with.
  [[nodiscard]] bool emulates(Type type) const {
    return type == kF64 && !target.has(Feature::Float64);
  }
  /// Software keeps every bit, whatever the shader's mode.
  [[nodiscard]] MathMode mathFor(Type type) const {
    return emulates(type) ? MathMode::Exact : math;
  }
  [[nodiscard]] bool keepsSubnormals(Type type) const {
    return of(type).keepsSubnormals && !emulates(type) &&
           (type == kF64 || subnormals == Subnormals::Kept);
  }
  /// Whether the driver would simplify arithmetic on zeros, infinities and NaN that the math mode
  /// promises to keep.
  [[nodiscard]] bool mustHideSpecials(Type type) const {
    return isReal(type) && math != MathMode::Fast && !of(type).keepsSpecials && !emulates(type);
  }
};

/// Lowers one operation.
class FloatLowering {
 public:
  FloatLowering(const Behaviour& device, Builder& out, const Instruction& instruction)
      : device_(device),
        out_(out),
        instruction_(instruction),
        type_(out[instruction.operands[0]].type()),
        math_(device.math) {}

  Value run() {
    Values in;
    for (const ValueId operand : instruction_.operands) in.push_back(flushed(out_[operand]));
    if (isComparison(instruction_.op)) return compare(in[0], in[1]);
    if (is(Op::Convert) && type_ == instruction_.type) return in[0];
    const bool mayBeTiny = !is(Op::Sqrt) && !is(Op::Rsqrt) && !is(Op::Log2) && !is(Op::Cos);
    return mayBeTiny ? flushed(lower(in)) : lower(in);
  }

 private:
  [[nodiscard]] bool is(Op op) const { return instruction_.is(op); }
  [[nodiscard]] bool isApproximate() const { return instruction_.has(Flag::Approximate); }
  [[nodiscard]] bool roundsToNearest() const {
    return !instruction_.flags.hasAny(kDirectedRounding);
  }
  [[nodiscard]] bool isSumOrProduct() const {
    return is(Op::Add) || is(Op::Sub) || is(Op::Mul) || is(Op::Fma);
  }
  /// In standard math, these alone treat subnormals as the device does.
  [[nodiscard]] bool isPlainArithmetic() const {
    return isSumOrProduct() && roundsToNearest() && !instruction_.has(Flag::Scaling);
  }
  [[nodiscard]] bool flushes(Type type) const {
    return instruction_.has(Flag::Flush) && (type == kF32 || (type == kF64 && isApproximate()));
  }
  /// Whether this operation's subnormals count, plain arithmetic aside.
  [[nodiscard]] bool honoursSubnormals(Type type) const {
    return device_.mathFor(type) != MathMode::Fast && !flushes(type);
  }
  /// The same, where the device would flush them.
  [[nodiscard]] bool mustKeepSubnormals(Type type) const {
    return honoursSubnormals(type) && !device_.keepsSubnormals(type);
  }
  /// Whether the device's own instruction does all that `.ftz` says.
  [[nodiscard]] bool flushesNatively() const {
    const FloatBehaviour& f32 = device_.target.f32;
    return device_.subnormals == Subnormals::Flushed && instruction_.has(Flag::Flush) &&
           isPlainArithmetic() && f32.flushesAsCuda && f32.keepsSpecials && f32.fusesFma;
  }

  /// Applies `.ftz`, where the device would not.
  [[nodiscard]] Value flushed(Value value) const {
    const Type type = value.type();
    const MathMode math = device_.mathFor(type);
    if (math == MathMode::Fast || !flushes(type) || flushesNatively() || isNormalConstant(value))
      return value;
    // Corrected and directed rounding work on the bits, and so keep subnormals on any device.
    const bool mayUseBits =
        !isApproximate() && (isSumOrProduct() || is(Op::Div) || is(Op::Reciprocal) || is(Op::Sqrt));
    const bool wouldKeep = device_.keepsSubnormals(type) || mayUseBits;
    if (math == MathMode::Standard && (isPlainArithmetic() || !wouldKeep)) return value;
    return callFor("ptxFlush", {value});
  }

  static bool isNormalConstant(Value value) {
    return value->is(Op::Constant) && (value->immediate & exponentMaskOf(value.type())) != 0;
  }

  Value native(Op op, const Values& operands) { return native(op, operands, type_); }
  Value native(Op op, const Values& operands, Type result) {
    return out_.add(op, result, operands, math_ == MathMode::Fast ? Flags{} : Flags{Flag::Precise});
  }

  /// A correctly rounded operation. `name` is as in the support library, and `isNativeRight` says
  /// that the device rounds it correctly, subnormals aside.
  Value rounded(Op op, std::string_view name, Values operands, bool isNativeRight = true) {
    const FloatBehaviour& behaviour = device_.of(type_);
    std::string_view way = "ptxSoft";
    if (roundsToNearest() && !device_.emulates(type_)) {
      const bool needsCheck =
          math_ == MathMode::Exact
              ? !(behaviour.keepsSpecials && (device_.keepsSubnormals(type_) || flushesNatively()))
              : mustKeepSubnormals(type_) && !isPlainArithmetic();
      if (math_ == MathMode::Fast || (isNativeRight && !needsCheck)) return native(op, operands);
      if (!isNativeRight && canUseDoubles(op)) return throughDoubles(op, operands);
      if (isNativeRight) way = "ptxExact";
      if (!isNativeRight && op != Op::Fma && behaviour.fusesFma) way = refinement(op);
    }
    if (op == Op::Sub) operands[1] = callFor("ptxNegate", {operands[1]});
    if (way == "ptxSoft") operands.push_back(roundingOf(out_, instruction_.flags));
    return callFor(std::string(way) += name, operands);
  }

  /// Operands at the ends of the range take less code where the device computes rightly with them.
  [[nodiscard]] std::string_view refinement(Op op) const {
    const bool isTrusted =
        type_ == kF32 && device_.keepsSubnormals(kF32) && device_.of(kF32).keepsSpecials;
    const bool canWiden =
        !device_.emulates(kF64) && device_.of(kF64).fusesFma && device_.of(kF64).keepsSpecials;
    return isTrusted && (op == Op::Sqrt || canWiden) ? "ptxShort" : "ptxRefined";
  }

  [[nodiscard]] bool canUseDoubles(Op op) const {
    const Target& target = device_.target;
    if (type_ != kF32 || target.f32.fusesFma || device_.emulates(kF64)) return false;
    return op == Op::Fma ? math_ == MathMode::Standard : target.f64.fusesFma;
  }

  Value throughDoubles(Op op, Values operands) {
    if (op == Op::Fma) return out_.intrinsic("ptxFmaThroughDoubles", kF32, operands);
    for (Value& operand : operands) operand = changeWidthToNearest(operand, kF64);
    return changeWidthToNearest(
        out_.intrinsic(op == Op::Div ? "ptxQuotientOfFloats" : "ptxRootOfFloat", kF64, operands),
        kF32);
  }

  Value one() { return out_.constant(type_, type_.isWide() ? 0x3ff0000000000000 : 0x3f800000); }

  Value divide(Value a, Value b) {
    // Vulkan's division is looser than `div.full`, and gives 0 for the largest divisors.
    if (!isApproximate() || device_.mathFor(type_) == MathMode::Exact)
      return rounded(Op::Div, "Div", {a, b}, device_.of(type_).roundsDivision);
    if (!honoursSubnormals(type_)) return native(Op::Div, {a, b});
    // Even a device that keeps subnormals divides by a reciprocal, which overflows for them.
    const bool canRefine = device_.of(type_).fusesFma && !device_.of(type_).roundsDivision;
    return callFor(std::string(canRefine ? refinement(Op::Div) : "ptxExact") += "Div", {a, b});
  }

  Value squareRoot(Value a) {
    const bool roundsSqrt = device_.of(type_).roundsSqrt;
    const bool isNativeEnough =
        isApproximate() || (math_ == MathMode::Standard && roundsToNearest() && roundsSqrt);
    if (isNativeEnough && !device_.emulates(type_)) {
      if (!honoursSubnormals(type_)) return native(Op::Sqrt, {a});
      if (type_ == kF32) return out_.intrinsic("ptxSqrtWithSubnormals", kF32, {a});
    }
    return rounded(Op::Sqrt, "Sqrt", {a}, roundsSqrt);
  }

  Value fusedMultiplyAdd(Values in) {
    const bool fuses = device_.of(type_).fusesFma;
    // Lavapipe rounds the product of two factors that it can tell are constant.
    if (fuses && roundsToNearest() && !device_.emulates(type_) &&
        (math_ == MathMode::Exact || (in[0]->is(Op::Constant) && in[1]->is(Op::Constant))))
      in[0] = opaque(in[0]);
    return rounded(Op::Fma, "Fma", in, fuses);
  }

  Value changeSign(Value a) {
    // What `fuseProducts` has negated goes into plain arithmetic.
    const bool usesBits = (mustKeepSubnormals(type_) && !instruction_.has(Flag::MayFuse)) ||
                          device_.mustHideSpecials(type_);
    return usesBits ? callFor(is(Op::Abs) ? "ptxAbs" : "ptxNegate", {a})
                    : native(instruction_.op, {a});
  }

  Value extreme(const Values& in) {
    const bool usesBits = device_.mathFor(type_) == MathMode::Exact ||
                          device_.mustHideSpecials(type_) || mustKeepSubnormals(type_);
    if (usesBits) return callFor(is(Op::Min) ? "ptxExactMin" : "ptxExactMax", in);
    return callFor(is(Op::Min) ? "ptxMin" : "ptxMax", in);
  }

  Value test(Op op, Value a) {
    if (!device_.emulates(type_)) return out_.add(op, kBool, {a});
    return out_.intrinsic(op == Op::IsNan ? "ptxIsNanF64" : "ptxIsInfiniteF64", kBool, {a});
  }

  Value compare(Value a, Value b) {
    // Beside a normal number, a subnormal compares as zero does.
    if (device_.emulates(type_) ||
        (mustKeepSubnormals(type_) && !isNormalConstant(a) && !isNormalConstant(b))) {
      constexpr std::string_view kNames[] = {"ptxIsEqual", "ptxIsNotEqual",
                                             "ptxIsLess",  "ptxIsLessOrEqual",
                                             "ptxIsLess",  "ptxIsLessOrEqual"};
      const std::string_view name =
          kNames[static_cast<size_t>(instruction_.op) - static_cast<size_t>(Op::Eq)];
      if (is(Op::Gt) || is(Op::Ge)) std::swap(a, b);
      return out_.intrinsic(functionFor(name, type_), kBool, {a, b});
    }
    if (!is(Op::Ne)) return binary(instruction_.op, a, b);
    // GLSL's `!=` is true for a NaN.
    const Value isLess = binary(Op::Lt, a, b);
    return isLess | binary(Op::Gt, a, b);
  }

  Value roundToWhole(Value a) {
    if (type_ == kF64)
      return out_.intrinsic("ptxRoundToWholeF64", kF64, {a, roundingOf(out_, instruction_.flags)});
    const bool isUp = instruction_.has(Flag::Up);
    if (!isUp && !instruction_.has(Flag::Down))
      return out_.intrinsic(roundsToNearest() ? "roundEven" : "trunc", kF32, {a});
    if (honoursSubnormals(kF32)) a = out_.intrinsic("ptxLiftSubnormal", kF32, {a});
    return out_.intrinsic(isUp ? "ceil" : "floor", kF32, {a});
  }

  Value packed(Value real) {
    const Type to = instruction_.type;
    return out_.intrinsic(functionFor("ptxPack", to), to,
                          {real, roundingOf(out_, instruction_.flags)});
  }

  Value fromInteger(Value whole) {
    // Drivers may narrow 64 bits in two steps, and so round twice.
    if (!device_.emulates(instruction_.type) && roundsToNearest() &&
        (!type_.isWide() || math_ == MathMode::Fast))
      return native(Op::Convert, {whole}, instruction_.type);
    return packed(type_.isSigned() ? out_.intrinsic("ptxFromSigned", kReal, {whole.to(kS64)})
                                   : out_.intrinsic("ptxFromUnsigned", kReal, {whole.to(kU64)}));
  }

  Value changeWidth(Value a) {
    const Type to = instruction_.type;
    const bool isNativeExact = device_.keepsSubnormals(kF32) && device_.keepsSubnormals(kF64) &&
                               device_.of(kF32).keepsSpecials && device_.of(kF64).keepsSpecials;
    if (!roundsToNearest() || (device_.mathFor(kF64) == MathMode::Exact && !isNativeExact))
      return packed(out_.intrinsic(functionFor("ptxUnpack", type_), kReal, {a}));
    return changeWidthToNearest(a, to);
  }

  Value changeWidthToNearest(Value a, Type to) {
    if (!mustKeepSubnormals(kF32)) return native(Op::Convert, {a}, to);
    return out_.intrinsic(to == kF64 ? "ptxWidenWithSubnormals" : "ptxNarrowWithSubnormals", to,
                          {a});
  }

  /// No float control covers the approximate functions, so their subnormals always need care.
  Value approximate(Value a) {
    const bool keeps = honoursSubnormals(type_);
    const bool isFast = math_ == MathMode::Fast;
    std::string_view name;
    if (is(Op::Rsqrt) && keeps) name = "ptxRsqrtWithSubnormals";
    if (is(Op::Log2) && keeps) name = "ptxLog2WithSubnormals";
    if (is(Op::Exp2) && !isFast) name = keeps ? "ptxExp2WithSubnormals" : "ptxExp2";
    if ((is(Op::Sin) || is(Op::Cos)) && !isFast && !device_.target.f32.hasAccurateSine)
      name = is(Op::Sin) ? "ptxSin" : "ptxCos";
    return name.empty() ? native(instruction_.op, {a}) : out_.intrinsic(name, kF32, {a});
  }

  Value lower(const Values& in) {
    const Value a = in[0];
    const Value b = in.back();
    switch (instruction_.op) {
      case Op::Add: return rounded(Op::Add, "Add", in);
      case Op::Sub:
        return rounded(Op::Sub, "Add",
                       {a, a.id == b.id && device_.mustHideSpecials(type_) ? opaque(b) : b});
      case Op::Mul: return rounded(Op::Mul, "Mul", in);
      case Op::Fma: return fusedMultiplyAdd(in);
      case Op::Div:
        if (!isApproximate() || math_ == MathMode::Fast) return divide(a, b);
        return divide(a, out_.intrinsic("ptxApproximateDivisor", kF32, {b}));
      case Op::Reciprocal: return divide(one(), a);
      case Op::Sqrt: return squareRoot(a);
      case Op::Rsqrt: return type_ == kF64 ? divide(one(), squareRoot(a)) : approximate(a);
      case Op::Abs:
      case Op::Neg: return changeSign(a);
      case Op::Min:
      case Op::Max: return extreme(in);
      case Op::IsNan:
      case Op::IsInfinite: return test(instruction_.op, a);
      case Op::RoundToWhole: return roundToWhole(a);
      case Op::Convert: return type_.isFloat() ? changeWidth(a) : fromInteger(a);
      default: return approximate(a);
    }
  }

  const Behaviour& device_;
  Builder& out_;
  const Instruction& instruction_;
  /// Of the operands.
  const Type type_;
  const MathMode math_;
};

void hideSpecials(const Behaviour& device, Value value) {
  for (size_t i = 0; i < value->operands.size(); ++i) {
    const Value operand = value.operand(i);
    // A driver may take `a < b ? a : b` for a minimum, which treats NaN otherwise.
    if (device.mustHideSpecials(operand.type()) &&
        ((value->is(Op::Select) && i == 2) ||
         (operand->is(Op::Constant) && isZeroOrNotFinite(operand))))
      value->operands[i] = opaque(operand).id;
  }
}

/// Whether its result depends on how the device treats f32 subnormals.
bool meetsSubnormals(const Function& function, const Instruction& instruction) {
  if (!computes(function, instruction) || instruction.is(Op::Abs) || instruction.is(Op::Neg) ||
      instruction.op >= Op::IsNan)
    return false;
  if (instruction.is(Op::RoundToWhole) && !instruction.flags.hasAny({Flag::Down, Flag::Up}))
    return false;
  const Type from = function[instruction.operands[0]].type;
  return from == kF32 || (from == kF64 && instruction.type == kF32);
}

}  // namespace

void chooseSubnormalMode(Module& module, const Target& target, MathMode math) {
  size_t flushing = 0;
  size_t keeping = 0;
  forEachInstruction(module, [&](const Function& function, const Instruction& instruction) {
    if (meetsSubnormals(function, instruction))
      ++(instruction.has(Flag::Flush) ? flushing : keeping);
  });
  if (flushing != 0 && keeping == 0 && target.has(Feature::FlushSubnormals32) &&
      (math != MathMode::Exact || target.f32.flushesAsCuda))
    module.subnormals = Subnormals::Flushed;
}

void lowerFloats(Module& module, const Target& target, MathMode math) {
  const Behaviour device{target, math, module.subnormals};
  rewriteEach(module, [&](Builder& out, Value value) -> Replacement {
    hideSpecials(device, value);
    if (!computes(out.function, *value)) return std::nullopt;
    return FloatLowering(device, out, *value).run();
  });
  if (device.emulates(kF64))
    retype(module, [](Type type) {
      return type.scalar == Scalar::F64 ? vectorOf(kU64, type.length) : type;
    });
}

}  // namespace ptxvk::shader
