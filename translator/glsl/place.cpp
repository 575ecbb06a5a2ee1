#include "translator/glsl/place.h"

#include <bit>

namespace ptxvk::glsl {

using ir::Modifier;
using ir::Space;

namespace {

/// The function that turns a pointer into a device address. Empty if it is one already.
std::string_view placerOf(const Shader& shader, Space space, bool isWidePointer, bool isWatched) {
  if (space == Space::Shared) return "ptxInSpill";
  const bool mayBePinned = shader.options.reachesPinned;
  if (isWatched && isWidePointer)
    return mayBePinned ? "ptxWatchAddressOrPinned" : "ptxWatchAddress";
  if (isWatched) return mayBePinned ? "ptxWatchOffsetOrPinned" : "ptxWatchOffset";
  if (!isWidePointer) return mayBePinned ? "ptxInPoolOrPinned" : "ptxInPool";
  if (shader.target.runsOnHost) return mayBePinned ? "ptxKeepInPoolOrPinned" : "ptxKeepInPool";
  return mayBePinned ? "ptxRelocate" : "";
}

}  // namespace

std::string localWord(const Thread& thread, const std::string& address) {
  const std::string row =
      thread.shader.threadsPerInvocation > 1 ? '[' + thread.carriedIndex() + ']' : "";
  return fmt::format("ptxLocal{}[ptxLocalWord({})]", row, address);
}

Place::Place(Thread& thread, const ir::Operand& address, Space space)
    : thread_(thread), space_(space) {
  const ir::Operand& base = address.base();
  const Scalar pointer = bitsScalar(thread.shader.module.pointerType());
  const bool isInBlock = space == Space::Const || (space == Space::Global && base.isVariable());
  // Only a global address is ever wider than 32 bits.
  const Scalar type = space == Space::Global && !isInBlock ? pointer : Scalar::U32;
  const std::string start =
      base.isVariable() ? thread.shader.offsetOf(base.id) : thread.read(base, type);
  address_ = {plusConstant({start, type}, address.value), type};
  if (isInBlock) address_ = {"ptxVariables + " + group(address_.text), pointer};
  const Watched needed =
      thread.instruction.has(ir::Effect::WritesMemory) ? Watched::Stores : Watched::All;
  isWatched_ = space == Space::Global && !isInBlock && thread.shader.options.watched >= needed;
  thread.shader.watchesPointers |= isWatched_;
}

bool Place::isInBuffer() const {
  return space_ == Space::Shared ? thread_.shader.options.spillsShared : space_ != Space::Local;
}

bool Place::offers(const Cell& cell) const {
  const Target& target = thread_.shader.target;
  if (cell.name == "uint") return true;
  if (space_ == Space::Local) return false;
  if (!isInBuffer() && (!target.has(Feature::AliasedShared) || cell.bytes > 16)) return false;
  if (cell.bytes == 1) {
    return target.has(Feature::Int8) &&
           target.has(isInBuffer() ? Feature::Storage8 : Feature::AliasedShared8);
  }
  if (cell.bytes == 2) {
    return target.has(Feature::Int16) &&
           target.has(isInBuffer() ? Feature::Storage16 : Feature::AliasedShared16);
  }
  return true;
}

std::string Place::as(const Cell& cell) { return lvalue(cell, address_.text); }

void Place::pin() { address_.text = thread_.bind("address", address_); }

std::string Place::word(size_t index) {
  // Shared and local memory are indexed by word, which drops the low bits anyway.
  const bool isAligned =
      !isInBuffer() || thread_.width() * thread_.instruction.vectorLength() >= 32;
  const std::string mask = isWide(address_.type) ? " & ~3ul" : " & ~3u";
  return lvalue(Cell::of(Scalar::U32),
                isAligned ? plusConstant(address_, 4 * index) : group(address_.text) + mask);
}

std::string Place::bitInWord() const {
  return fmt::format("int({} & 3u) * 8", group(address_.text));
}

std::string_view Place::qualifiers() const {
  const ir::ModifierSet& modifiers = thread_.instruction.modifiers;
  if (thread_.instruction.form->family == ir::Family::Atomic) return "coherent ";
  if (space_ == Space::Const || modifiers.has(Modifier::Nc)) return "readonly restrict ";
  if (analysis::isStrong(thread_.instruction)) return "volatile ";
  const bool isCoherent = space_ == Space::Shared || thread_.shader.needsCoherence ||
                          modifiers.hasAny({Modifier::Cg, Modifier::Wt}) ||
                          thread_.shader.accessesAcrossBarriers.contains(&thread_.instruction);
  return isCoherent ? "coherent " : "";
}

std::string Place::lvalue(const Cell& cell, const std::string& address) {
  Shader& shader = thread_.shader;
  if (isInBuffer()) {
    const std::string type = shader.referenceTo(cell.name, cell.bytes, qualifiers());
    const std::string_view placer = placerOf(shader, space_, isWide(address_.type), isWatched_);
    return call(type, {placer.empty() ? address : call(placer, {address})}) + ".value";
  }
  if (space_ == Space::Local) return localWord(thread_, address);
  const bool isClamped = shader.target.runsOnHost || shader.module.addressSize == 32;
  const std::string offset = isClamped ? call("ptxInShared", {address}) : group(address);
  const int shift = std::countr_zero(cell.bytes);
  return fmt::format("{}[{}{}]", shader.sharedView(cell.name, cell.bytes), offset,
                     shift == 0 ? "" : fmt::format(" >> {}", shift));
}

}  // namespace ptxvk::glsl
