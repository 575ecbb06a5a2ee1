#include "translator/glsl/thread.h"

#include <bit>
#include <cmath>

#include "translator/glsl/floats.h"
#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

using ir::Operand;

bool isZeroOrNotFinite(uint64_t bits, ir::Type type) {
  const double value = type == ir::Type::F64 ? std::bit_cast<double>(bits)
                                             : std::bit_cast<float>(static_cast<uint32_t>(bits));
  return value == 0 || !std::isfinite(value);
}

bool computesOnLiterals(const ir::Instruction& instruction) {
  const ir::Family family = instruction.form->family;
  bool computes = family == ir::Family::Float || family == ir::Family::Convert ||
                  (family == ir::Family::Compare && !instruction.is(ir::Opcode::Selp));
  ir::forEachSource(instruction, [&](const Operand& source) {
    computes &=
        source.isImmediate() || !ir::isFloat(source.type) || instruction.is(ir::Opcode::Slct);
  });
  return computes;
}

/// A subgroup's clock has only 20 bits on RDNA 2 and 3. The device's is scaled to the 1 GHz that
/// programs are told of.
std::string clockOf(const Target& target) {
  if (!target.has(Feature::DeviceClock))
    return target.has(Feature::Clock) ? "ptxClock()" : "ptxCountedClock()";
  return fmt::format("ptxDeviceClock({}ul)", target.nanosecondsPerTick);
}

std::string lowBitsOf(const std::string& text, uint32_t width) {
  return group(text) + " & " + uintLiteral(ir::lowBits(width));
}

std::string signExtended(const Value& value, uint32_t width) {
  return fmt::format("bitfieldExtract({}, 0, {})", reinterpret(value, Scalar::S32).text, width);
}

}  // namespace

FunctionWriter::FunctionWriter(Shader& owner, ir::FunctionId id)
    : shader(owner),
      function(owner.module.functions[id]),
      storage(owner.storage[id]),
      copies(function.isKernel ? owner.threadsPerInvocation : 1),
      variables_(function.registers.size()) {}

std::vector<CodeWriter::VariableId> FunctionWriter::addVariables(const std::string& name,
                                                                 Scalar type) {
  const std::string stem = out.claimName(name);
  if (copies == 1) return {out.addVariable(stem, type)};
  std::vector<CodeWriter::VariableId> ids;
  for (uint32_t copy = 0; copy < copies; ++copy) {
    ids.push_back(out.addVariable(out.claimName(fmt::format("{}_t{}", stem, copy)), type));
  }
  return ids;
}

CodeWriter::VariableId FunctionWriter::variableFor(ir::RegisterId id, uint32_t copy) {
  if (variables_[id].empty()) {
    variables_[id] = addVariables(localIdentifier(function.registers[id].name), storage[id]);
  }
  return variables_[id][copy];
}

Scalar Thread::cheapestScalar(const Operand& operand) const {
  const Scalar bitsType = bitsScalar(operand.type);
  if (!operand.isRegister() || ir::widthOf(operand.type) < 32) return bitsType;
  const Scalar held = function_.storage[operand.id];
  return held == (isWide(bitsType) ? Scalar::F64 : Scalar::F32) ? held : bitsType;
}

std::string Thread::read(const Operand& source, Scalar type) {
  const uint32_t bitCount = ir::widthOf(source.type);
  const bool extendsSign = type == Scalar::S32 && bitCount < 32;
  if (source.isImmediate()) {
    const uint64_t bits =
        extendsSign ? static_cast<uint64_t>(ir::signExtend(source.value, bitCount)) : source.value;
    const Value constant = literal(bits, type);
    if (type != Scalar::F32 && type != Scalar::F64) return constant.text;
    const ir::Type real = type == Scalar::F32 ? ir::Type::F32 : ir::Type::F64;
    if (shader.mustHideSpecials(real) && isZeroOrNotFinite(bits, real))
      return opaque(constant.text, real);
    // glslang folds floats wrongly: it divides by -0 as by 0, and orders NaN.
    return computesOnLiterals(instruction) ? bind("constant", constant) : constant.text;
  }
  Value value = stored(source, type);
  if (type == Scalar::Bool) return source.negated ? negate(value.text) : value.text;
  if (isWide(value.type) != isWide(type)) {
    const Scalar resized = isWide(type) ? Scalar::U64 : Scalar::U32;
    value = {
        call(nameOf(resized), {reinterpret(value, isWide(type) ? Scalar::U32 : Scalar::U64).text}),
        resized};
  }
  if (extendsSign) return signExtended(value, bitCount);
  const bool hasExcess =
      bitCount < 32 && (!source.isRegister() ||
                        ir::widthOf(function_.function.registers[source.id].type) > bitCount);
  if (hasExcess) value = {lowBitsOf(reinterpret(value, Scalar::U32).text, bitCount)};
  return group(reinterpret(value, type).text);
}

Value Thread::stored(const Operand& source, Scalar wanted) {
  if (source.isRegister()) return out.use(function_.variableFor(source.id, copy_));
  if (!source.isVariable()) return special(source);
  const ir::Variable& variable = shader.module.variables[source.id];
  if (ir::isOpaque(variable.type)) return loadHandle(*this, source.id);
  Value offset{plusConstant({shader.offsetOf(source.id)}, source.value)};
  if (variable.space != ir::Space::Global) return offset;
  if (!isWide(wanted) && shader.module.addressSize == 64)
    refuse("cannot hold a global address in 32 bits");
  return {"ptxVariables + " + offset.text, bitsScalar(shader.module.pointerType())};
}

void Thread::write(const Operand& result, Value value, Excess excess) {
  if (!result.isRegister()) return;
  const Scalar held = function_.storage[result.id];
  const uint32_t bitCount = ir::widthOf(result.type);
  const uint32_t capacity = ir::widthOf(function_.function.registers[result.id].type);
  const bool extendsSign = ir::isSigned(result.type) && capacity > bitCount;
  if (held != Scalar::Bool && bitCount < 32) {
    if (extendsSign) value = {signExtended(value, bitCount), Scalar::S32};
    if (extendsSign ? capacity < 32 : excess == Excess::MayBeSet) {
      value = {lowBitsOf(reinterpret(value, Scalar::U32).text, extendsSign ? capacity : bitCount)};
    }
  }
  if (isWide(held) && !isWide(value.type)) {
    const Scalar wide = extendsSign ? Scalar::S64 : Scalar::U64;
    value = {call(nameOf(wide), {reinterpret(value, extendsSign ? Scalar::S32 : Scalar::U32).text}),
             wide};
  }

  const CodeWriter::VariableId variable = function_.variableFor(result.id, copy_);
  std::string text = reinterpret(std::move(value), held).text;
  if (!mask_.empty()) text = call("mix", {out.use(variable).text, text, mask_});
  const ir::Family family = instruction.form->family;
  const bool rounds = family == ir::Family::Float || family == ir::Family::Half ||
                      (family == ir::Family::Convert && ir::isFloat(result.type));
  out.assign(variable, text, rounds && shader.math != MathMode::Fast);
}

std::string Thread::bind(const std::string& hint, const Value& value) {
  return out.temporary(hint, nameOf(value.type), value.text);
}

std::string Thread::carriedIndex() const {
  const bool isParameter = shader.threadsPerInvocation > 1 && !function_.function.isKernel;
  return isParameter ? "thread" : uintLiteral(copy_);
}

std::string Thread::threadIndex() const {
  return shader.usesWarps ? call("ptxThreadIndex", {carriedIndex()}) : "gl_LocalInvocationIndex";
}

Value Thread::special(const Operand& source) const {
  using enum ir::Special;
  const std::string component = std::string(".") + "xyz"[source.value];
  const std::string lane = fmt::format("({} % ptxWarpSize)", threadIndex());
  const std::string clock = clockOf(shader.target);
  const bool isSplit = shader.options.splitsGrid;
  switch (static_cast<ir::Special>(source.id)) {
    case Tid:
      return {(shader.usesWarps ? call("ptxThreadId", {carriedIndex()}) : "gl_LocalInvocationID") +
              component};
    case Ntid: return {(shader.usesWarps ? "ptxBlock" : "gl_WorkGroupSize") + component};
    case Ctaid:
      return {"gl_WorkGroupID" + component + (isSplit ? " + ptxGridStart" + component : "")};
    case Nctaid: return {(isSplit ? "ptxGridSize" : "gl_NumWorkGroups") + component};
    case LaneId: return {lane};
    case WarpId: return {threadIndex() + " / ptxWarpSize"};
    case NWarpId: return {"1024u / ptxWarpSize"};
    case LaneMaskEq: return {"1u << " + lane};
    case LaneMaskLe: return {"(2u << " + lane + ") - 1u"};
    case LaneMaskLt: return {"(1u << " + lane + ") - 1u"};
    case LaneMaskGe: return {"~0u << " + lane};
    case LaneMaskGt: return {"~1u << " + lane};
    case DynamicSharedSize: return {"ptxDynamicSharedBytes"};
    case TotalSharedSize:
      return {plusConstant({"ptxDynamicSharedBytes"}, shader.sizes.staticShared)};
    // Vulkan does not say where a workgroup runs, so the device is one multiprocessor.
    case SmId: return {"0u"};
    case NSmId: return {"1u"};
    case Clock: return {call("uint", {clock})};
    case ClockHi: return {call("uint", {clock + " >> 32"})};
    case Clock64: return {clock, Scalar::U64};
  }
  return {};
}

void Thread::refuse(std::string_view why) const {
  throw DiagnosticError(instruction.location, fmt::format("'{}' {}", ir::spell(instruction), why));
}

void Thread::require(Feature feature) const {
  if (!shader.target.has(feature))
    refuse(fmt::format("needs {}, which the target lacks", nameOf(feature)));
  shader.features.insert(feature);
}

}  // namespace ptxvk::glsl
