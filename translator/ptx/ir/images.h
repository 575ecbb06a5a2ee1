#pragma once

#include <string_view>

#include "translator/ptx/ir/instruction.h"

// The operands of texture and surface instructions.
namespace ptxvk::ir {

/// Whether the list of coordinates starts with a layer.
inline bool hasLayer(const Instruction& access) {
  return access.modifiers.hasAny({Modifier::Layered1, Modifier::Layered2, Modifier::LayeredCube});
}

inline bool isCube(const Instruction& access) {
  return access.modifiers.hasAny({Modifier::Cube, Modifier::LayeredCube});
}

/// Without the layer. Those of a cube are a direction.
inline uint32_t coordinateCount(const Instruction& access) {
  if (access.has(Modifier::Dim3) || isCube(access)) return 3;
  return access.modifiers.hasAny({Modifier::Dim2, Modifier::Layered2}) ? 2 : 1;
}

/// The separate sampler of `[handle, sampler, {coordinates}]`, or null.
inline const Operand* samplerIn(const Operand& image) {
  return image.elements.size() == 3 ? &image.elements[1] : nullptr;
}

/// Null if the instruction has none.
inline const Operand* texelOffsetOf(const Instruction& access) {
  const bool hasOne = access.form->operands[access.operands.size() - 1] == Role::TexelOffset;
  return hasOne ? &access.operands.back() : nullptr;
}

/// A `.samplerref` holds its settings themselves, in four bits each.
struct SamplerField {
  Modifier property;
  uint32_t shift;
  /// The names of its values in an initialiser, by the numbers that `txq` reports.
  std::array<std::string_view, 5> values;

  [[nodiscard]] constexpr uint32_t of(uint64_t sampler) const { return sampler >> shift & 15; }
};

inline constexpr std::array<std::string_view, 5> kAddressModeNames{
    "wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border"};
inline constexpr SamplerField kSamplerFields[] = {{Modifier::AddressMode0, 0, kAddressModeNames},
                                                  {Modifier::AddressMode1, 4, kAddressModeNames},
                                                  {Modifier::AddressMode2, 8, kAddressModeNames},
                                                  {Modifier::FilterMode, 12, {"nearest", "linear"}},
                                                  {Modifier::ForceUnnormalized, 16, {"0", "1"}}};

/// The field that a `txq` asks of a sampler, or null if it asks about a texture. `held` is the type
/// of the variable that it names, or `Type::None` for a register.
inline const SamplerField* queriedSamplerField(const Instruction& query, Type held,
                                               bool hasIndependentSamplers) {
  const bool namesSampler = held == Type::SamplerRef || query.has(Modifier::ForceUnnormalized) ||
                            (held == Type::None && hasIndependentSamplers);
  for (const SamplerField& field : kSamplerFields) {
    if (namesSampler && query.has(field.property)) return &field;
  }
  return nullptr;
}

}  // namespace ptxvk::ir
