#include "translator/glsl/floats.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Type;

/// A correctly rounded operation, and the ways to get it.
struct Rounded {
  /// As in the support library's names.
  std::string_view name;
  std::vector<std::string> operands;
  std::string native;
  /// Whether the device rounds `native` correctly, subnormals aside.
  bool isNativeRight = true;
  /// Whether the library can correct it with a fused multiply-add.
  bool canRefine = false;
};

std::string compute(const Thread& thread, Rounded operation) {
  const Type type = thread.instruction.type();
  const auto helper = [&](std::string_view way) {
    return call(helperFor(fmt::format("ptx{}{}", way, operation.name), type), operation.operands);
  };
  const MathMode math = thread.shader.math;
  const FloatBehaviour& behaviour = thread.shader.behaviourOf(type);
  if (roundsToNearest(thread) && !thread.shader.emulates(type)) {
    if (math == MathMode::Fast) return operation.native;
    const bool needsCheck =
        math == MathMode::Exact
            ? !(behaviour.keepsSpecials &&
                (thread.shader.keepsSubnormals(type) || flushesNatively(thread)))
            : mustKeepSubnormals(thread, type) && !isPlainArithmetic(thread);
    if (operation.isNativeRight) return needsCheck ? helper("Exact") : operation.native;
    if (operation.canRefine && type == Type::F32 && thread.shader.target.f32.fusesFma)
      return helper("Refined");
  }
  operation.operands.push_back(roundingOf(thread));
  return helper("Soft");
}

const FloatBehaviour& behaviourOf(const Thread& thread) {
  return thread.shader.behaviourOf(thread.instruction.type());
}

std::string one(const Thread& thread) {
  const Type type = thread.instruction.type();
  return literal(type == Type::F64 ? 0x3ff0000000000000 : 0x3f800000, thread.scalarFor(type)).text;
}

std::string divide(const Thread& thread, const std::string& a, const std::string& b) {
  const Type type = thread.instruction.type();
  const Rounded division{"Div", {a, b}, a + " / " + b, behaviourOf(thread).roundsDivision, true};
  // Even a device that keeps subnormals divides by a reciprocal, which overflows for them.
  if (thread.has(Modifier::Approx) && thread.shader.mathFor(type) != MathMode::Exact)
    return honoursSubnormals(thread, type) ? call(helperFor("ptxExactDiv", type), {a, b})
                                           : division.native;
  // Vulkan's division is looser than `div.full`, and gives 0 for the largest divisors.
  return compute(thread, division);
}

std::string squareRoot(const Thread& thread, const std::string& a) {
  const Type type = thread.instruction.type();
  const bool isNativeEnough =
      thread.has(Modifier::Approx) || (thread.shader.math == MathMode::Standard &&
                                       roundsToNearest(thread) && behaviourOf(thread).roundsSqrt);
  if (isNativeEnough && !thread.shader.emulates(type)) {
    if (!honoursSubnormals(thread, type)) return call("sqrt", {a});
    if (type == Type::F32) return call("ptxSqrtWithSubnormals", {a});
  }
  return compute(thread, {"Sqrt", {a}, call("sqrt", {a}), behaviourOf(thread).roundsSqrt, true});
}

std::string fusedMultiplyAdd(Thread& thread, const std::string& a, const std::string& b) {
  const Type type = thread.instruction.type();
  const std::vector<ir::Operand>& all = thread.instruction.operands;
  const bool isNative =
      behaviourOf(thread).fusesFma && roundsToNearest(thread) && !thread.shader.emulates(type);
  // Lavapipe rounds the product of two factors that it can tell are constant.
  const bool hides = isNative && (thread.shader.math == MathMode::Exact ||
                                  (all[1].isImmediate() && all[2].isImmediate()));
  const std::vector<std::string> operands{hides ? opaque(a, type) : a, b, readFloat(thread, 3)};
  return compute(thread, {"Fma", operands, call("fma", operands), behaviourOf(thread).fusesFma});
}

std::string extreme(const Thread& thread, const std::string& a, const std::string& b) {
  const Type type = thread.instruction.type();
  const bool usesBits = thread.shader.mathFor(type) == MathMode::Exact ||
                        thread.shader.mustHideSpecials(type) || mustKeepSubnormals(thread, type);
  const std::string name = fmt::format("ptx{}{}", usesBits ? "Exact" : "",
                                       thread.instruction.is(Opcode::Min) ? "Min" : "Max");
  std::string result = call(helperFor(name, type), {a, b});
  if (thread.has(Modifier::XorSign) != thread.has(Modifier::Abs) &&
      thread.instruction.operands.size() == 3)
    thread.refuse("needs both .xorsign and .abs");
  if (thread.has(Modifier::XorSign)) {
    const std::string magnitude =
        call(helperFor(name, type), {call("ptxAbsF32", {a}), call("ptxAbsF32", {b})});
    result = call("ptxWithProductSign", {magnitude, a, b});
  }
  return thread.has(Modifier::KeepNan) ? call("ptxKeepNan", {result, a, b}) : result;
}

std::string unary(const Thread& thread, const std::string& a) {
  const Type type = thread.instruction.type();
  // No float control covers the approximate functions.
  const bool keeps = honoursSubnormals(thread, type);
  const bool signsByBits = mustKeepSubnormals(thread, type) || thread.shader.mustHideSpecials(type);
  const bool isFast = thread.shader.math == MathMode::Fast;
  const bool usesOwnSine = isFast || thread.shader.target.f32.hasAccurateSine;
  switch (thread.instruction.opcode()) {
    case Opcode::Abs: return call(signsByBits ? helperFor("ptxAbs", type) : "abs", {a});
    case Opcode::Neg:
      return signsByBits          ? call(helperFor("ptxNegate", type), {a})
             : a.starts_with('-') ? a.substr(1)
                                  : '-' + a;
    case Opcode::Rcp: return divide(thread, one(thread), a);
    case Opcode::Sqrt: return squareRoot(thread, a);
    case Opcode::Rsqrt:
      if (type == Type::F64) return divide(thread, one(thread), squareRoot(thread, a));
      return call(keeps ? "ptxRsqrtWithSubnormals" : "inversesqrt", {a});
    case Opcode::Lg2: return call(keeps ? "ptxLog2WithSubnormals" : "log2", {a});
    case Opcode::Ex2:
      return call(isFast ? "exp2" : keeps ? "ptxExp2WithSubnormals" : "ptxExp2", {a});
    case Opcode::Sin: return call(usesOwnSine ? "sin" : "ptxSin", {a});
    case Opcode::Cos: return call(usesOwnSine ? "cos" : "ptxCos", {a});
    default: return call("ptxTanh", {a});
  }
}

std::string binary(Thread& thread, const std::string& a, const std::string& b) {
  const Type type = thread.instruction.type();
  switch (thread.instruction.opcode()) {
    case Opcode::Add: return compute(thread, {"Add", {a, b}, a + " + " + b});
    case Opcode::Sub: {
      const std::string term = a == b && thread.shader.mustHideSpecials(type) ? opaque(b, type) : b;
      return compute(thread,
                     {"Add", {a, call(helperFor("ptxNegate", type), {b})}, a + " - " + term});
    }
    case Opcode::Mul: return compute(thread, {"Mul", {a, b}, a + " * " + b});
    case Opcode::Div:
      return divide(thread, a,
                    thread.has(Modifier::Approx) && thread.shader.math != MathMode::Fast
                        ? call("ptxApproximateDivisor", {b})
                        : b);
    case Opcode::Copysign: return call(helperFor("ptxCopySign", type), {a, b});
    case Opcode::Fma: return fusedMultiplyAdd(thread, a, b);
    default:
      if (thread.instruction.operands.size() == 3) return extreme(thread, a, b);
      const auto operand = [&](const std::string& x) {
        return thread.has(Modifier::Abs) ? call("ptxAbsF32", {x}) : x;
      };
      return extreme(thread, extreme(thread, operand(a), operand(b)),
                     operand(readFloat(thread, 3)));
  }
}

}  // namespace

void emitFloat(Thread& thread) {
  const std::string a = readFloat(thread, 1);
  writeFloat(thread, thread.instruction.operands.size() == 2
                         ? unary(thread, a)
                         : binary(thread, a, readFloat(thread, 2)));
}

}  // namespace ptxvk::glsl
