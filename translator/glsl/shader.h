#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "translator/glsl/fixed_bindings.h"
#include "translator/glsl/float_modes.h"
#include "translator/glsl/identifiers.h"
#include "translator/glsl/value.h"
#include "translator/ptx/analysis/memory_order.h"
#include "translator/ptx/ir/module.h"
#include "translator/ptx/ir/unique_names.h"
#include "translator/ptx/passes/lay_out_memory.h"
#include "translator/target/target.h"

namespace ptxvk::glsl {

/// What holds for a whole shader, and the global declarations that its code has asked for.
class Shader {
 public:
  Shader(const ir::Module& kernelModule, const passes::MemorySizes& memory, const Target& device,
         const TranslationOptions& choices, Diagnostics& errors);

  const ir::Module& module;
  const passes::MemorySizes sizes;
  const Target& target;
  const TranslationOptions options;
  const MathMode math;
  Diagnostics& diagnostics;

  /// Threads are laid out by subgroup, so that the lanes of a warp can reach each other.
  bool usesWarps = false;
  /// How many threads each invocation carries.
  uint32_t threadsPerInvocation = 1;
  /// The kernel orders its global accesses for other blocks, so none may linger in a cache.
  bool needsCoherence = false;
  /// Those of the analyses of the same names.
  analysis::InstructionSet accessesAcrossBarriers, polls, scalings;
  /// What the device is asked to do with f32 subnormals.
  Subnormals subnormals = Subnormals::Kept;
  /// Some access has been emitted that reports a stray pointer.
  bool watchesPointers = false;

  /// The GLSL type of each register, for each function.
  std::vector<std::vector<Scalar>> storage;
  std::vector<std::string> functionNames;
  /// The features that instructions have asked for by name.
  FeatureSet features;
  /// If the options ask for them.
  std::optional<FixedBindings> fixedBindings;

  /// Whether values of the type are bits, which software computes with.
  [[nodiscard]] bool emulates(ir::Type type) const {
    return type == ir::Type::F64 && !target.has(Feature::Float64);
  }
  /// Software keeps every bit, whatever the shader's mode.
  [[nodiscard]] MathMode mathFor(ir::Type type) const {
    return emulates(type) ? MathMode::Exact : math;
  }
  [[nodiscard]] const FloatBehaviour& behaviourOf(ir::Type type) const {
    return type == ir::Type::F64 ? target.f64 : target.f32;
  }
  /// Whether the device's own arithmetic does, in this shader.
  [[nodiscard]] bool keepsSubnormals(ir::Type type) const {
    return behaviourOf(type).keepsSubnormals && !emulates(type) &&
           (type == ir::Type::F64 || subnormals == Subnormals::Kept);
  }
  /// Whether the driver would simplify arithmetic on zeros, infinities and NaN that the math mode
  /// promises to keep.
  [[nodiscard]] bool mustHideSpecials(ir::Type type) const {
    return math != MathMode::Fast && !behaviourOf(type).keepsSpecials && !emulates(type);
  }

  /// A `uint` constant for a variable's offset in its space.
  std::string offsetOf(ir::VariableId id);
  /// A `buffer_reference` type whose `value` is one `element` of `size` bytes.
  std::string referenceTo(std::string_view element, uint32_t size, std::string_view qualifiers);
  /// The array that sees shared memory as `element`s of `size` bytes.
  std::string sharedView(std::string_view element, uint32_t size);
  /// The member of the parameter block at `offset`, which is declared on first use.
  Value parameterAt(uint64_t offset, Scalar type, std::string_view ptxName);

  struct SharedView {
    std::string element;
    uint32_t size;
  };

  [[nodiscard]] const std::map<std::string, SharedView>& sharedViews() const {
    return sharedViews_;
  }
  [[nodiscard]] const std::string& declarations() const { return declarations_; }
  [[nodiscard]] const std::map<uint64_t, Value>& parameterMembers() const { return parameters_; }

 private:
  ir::UniqueNames names_;
  std::map<ir::VariableId, std::string> offsets_;
  std::set<std::string> references_;
  std::map<uint64_t, Value> parameters_;
  std::map<std::string, SharedView> sharedViews_;
  std::string declarations_;
};

}  // namespace ptxvk::glsl
