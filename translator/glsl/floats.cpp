#include "translator/glsl/floats.h"

namespace ptxvk::glsl {

using ir::Modifier;
using ir::Type;

std::string helperFor(std::string_view stem, Type type) {
  return std::string(stem) + (type == Type::F64 ? "F64" : "F32");
}

namespace {

/// `.ftz` is about f32 alone, except in the approximate f64 instructions.
bool flushes(const Thread& thread, Type type) {
  return thread.has(Modifier::Ftz) &&
         (type == Type::F32 || (type == Type::F64 && thread.has(Modifier::Approx)));
}

}  // namespace

std::string opaque(const std::string& value, Type type) {
  return call(helperFor("ptxOpaque", type), {value});
}

std::string isNan(const Thread& thread, const std::string& value, Type type) {
  return call(thread.shader.emulates(type) ? "ptxIsNanF64" : "isnan", {value});
}

bool isPlainArithmetic(const Thread& thread) {
  using enum ir::Opcode;
  const ir::Opcode opcode = thread.instruction.opcode();
  return (opcode == Add || opcode == Sub || opcode == Mul || opcode == Fma) &&
         roundsToNearest(thread) && !thread.shader.scalings.contains(&thread.instruction);
}

bool honoursSubnormals(const Thread& thread, Type type) {
  return thread.shader.mathFor(type) != MathMode::Fast && !flushes(thread, type);
}

bool mustKeepSubnormals(const Thread& thread, Type type) {
  return honoursSubnormals(thread, type) && !thread.shader.keepsSubnormals(type);
}

bool flushesNatively(const Thread& thread) {
  const FloatBehaviour& f32 = thread.shader.target.f32;
  return thread.shader.subnormals == Subnormals::Flushed && thread.has(Modifier::Ftz) &&
         isPlainArithmetic(thread) && f32.flushesAsCuda && f32.keepsSpecials && f32.fusesFma;
}

std::string flushed(const Thread& thread, std::string value, Type type) {
  const MathMode math = thread.shader.mathFor(type);
  if (math == MathMode::Fast || !flushes(thread, type) || flushesNatively(thread)) return value;
  // Corrected and directed rounding work on the bits, and so keep subnormals on any device.
  const bool mayUseBits =
      thread.instruction.form->family == ir::Family::Float &&
      thread.instruction.modifiers.hasAny({Modifier::Rn, Modifier::Rz, Modifier::Rm, Modifier::Rp});
  const bool wouldKeep = thread.shader.keepsSubnormals(type) || mayUseBits;
  if (math == MathMode::Standard && (isPlainArithmetic(thread) || !wouldKeep)) return value;
  return call(helperFor("ptxFlush", type), {value});
}

std::string readFloat(Thread& thread, size_t index) {
  return flushed(thread, thread.value(index), thread.operand(index).type);
}

void writeFloat(Thread& thread, std::string value) {
  const Type type = thread.instruction.type();
  value = flushed(thread, std::move(value), type);
  thread.result(thread.has(Modifier::Sat) ? call(helperFor("ptxSaturate", type), {value}) : value);
}

std::string roundingOf(const Thread& thread) {
  const ir::ModifierSet& modifiers = thread.instruction.modifiers;
  if (modifiers.hasAny({Modifier::Rz, Modifier::Rzi})) return "ptxTowardZero";
  if (modifiers.hasAny({Modifier::Rm, Modifier::Rmi})) return "ptxDown";
  return modifiers.hasAny({Modifier::Rp, Modifier::Rpi}) ? "ptxUp" : "ptxNearest";
}

bool roundsToNearest(const Thread& thread) { return roundingOf(thread) == "ptxNearest"; }

}  // namespace ptxvk::glsl
