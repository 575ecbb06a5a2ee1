#include "translator/glsl/requirements.h"

#include <fmt/format.h>

#include <set>

#include "translator/glsl/float_modes.h"
#include "translator/glsl/identifiers.h"

namespace ptxvk::glsl {
namespace {

struct Requirement {
  /// Any of these identifiers calls for it.
  std::string_view identifiers;
  std::string_view extension;
  FeatureSet features{};
};

using enum Feature;

constexpr std::string_view kHalves = "float16_t f16vec2 unpackFloat2x16";
constexpr std::string_view kFloats = "float uintBitsToFloat floatBitsToUint";
constexpr std::string_view kDoubles =
    "double uint64BitsToDouble doubleBitsToUint64 unpackDouble2x32";

constexpr Requirement kRequirements[] = {
    {"buffer_reference", "", {DeviceAddress}},
    {kDoubles, "", {Float64}},
    {kHalves, "GL_EXT_shader_explicit_arithmetic_types_float16", {Float16}},
    {"clock2x32ARB", "GL_ARB_shader_clock", {Clock}},
    {"clockRealtime2x32EXT", "GL_EXT_shader_realtime_clock", {DeviceClock}},
    {"uint8_t", "GL_EXT_shader_explicit_arithmetic_types_int8", {Int8}},
    {"uint16_t", "GL_EXT_shader_explicit_arithmetic_types_int16", {Int16}},
    {"coopmat controlBarrier atomicLoad atomicStore", "GL_KHR_memory_scope_semantics"},
    {"gl_SubgroupInvocationID subgroupElect subgroupBarrier subgroupMemoryBarrier "
     "subgroupMemoryBarrierBuffer subgroupMemoryBarrierShared",
     "GL_KHR_shader_subgroup_basic"},
    {"subgroupAny", "GL_KHR_shader_subgroup_vote", {SubgroupVote}},
    {"subgroupBallot", "GL_KHR_shader_subgroup_ballot", {SubgroupBallot}},
    {"subgroupShuffle subgroupShuffleXor", "GL_KHR_shader_subgroup_shuffle", {SubgroupShuffle}},
    {"subgroupAdd subgroupMin subgroupMax subgroupAnd subgroupOr subgroupXor",
     "GL_KHR_shader_subgroup_arithmetic",
     {SubgroupArithmetic}},
    {"coopmat",
     "GL_KHR_cooperative_matrix",
     {CooperativeMatrix, MemoryModel, MemoryModelDeviceScope}},
    {"nonuniformEXT", "GL_EXT_nonuniform_qualifier", {DescriptorArrays}},
    {"texelFetch", "GL_EXT_samplerless_texture_functions"},
    {"ptxTexels2D", "", {SampledIndexing}},
    {"ptxSurfaces2D ptxSurfaces2DOf1", "", {StorageIndexing}},
    {"ptxSurfaces2D", "", {ReadWithoutFormat, WriteWithoutFormat}},
    {"spirv_instruction", "GL_EXT_spirv_intrinsics"},
};

/// For the features that no one identifier stands for.
constexpr std::pair<Feature, std::string_view> kExtensionsOfFeatures[] = {
    {Int64, "GL_EXT_shader_explicit_arithmetic_types_int64"},
    {DeviceAddress, "GL_EXT_buffer_reference"},
    {Storage8, "GL_EXT_shader_8bit_storage"},
    {Storage16, "GL_EXT_shader_16bit_storage"},
    {MaximalReconvergence, "GL_EXT_maximal_reconvergence"},
    {AliasedShared, "GL_EXT_shared_memory_block"},
    {ReadWithoutFormat, "GL_EXT_shader_image_load_formatted"},
    {BufferInt64Atomics, "GL_EXT_shader_atomic_int64"},
    {SharedInt64Atomics, "GL_EXT_shader_atomic_int64"},
    {BufferFloatAdd, "GL_EXT_shader_atomic_float"},
    {SharedFloatAdd, "GL_EXT_shader_atomic_float"}};

bool usesAny(const IdentifierSet& used, std::string_view identifiers) {
  bool found = false;
  forEachIdentifier(identifiers, [&](std::string_view name) { found |= used.contains(name); });
  return found;
}

}  // namespace

std::string declareRequirements(const shader::Module& module, const IdentifierSet& used,
                                const Target& target, Manifest& manifest) {
  std::set<std::string_view> extensions;
  manifest.features.insert(Int64);
  for (const Requirement& requirement : kRequirements) {
    if (!usesAny(used, requirement.identifiers)) continue;
    if (!requirement.extension.empty()) extensions.insert(requirement.extension);
    manifest.features = manifest.features | requirement.features;
  }
  for (const auto& [feature, extension] : kExtensionsOfFeatures) {
    if (manifest.features.has(feature)) extensions.insert(extension);
  }
  FeatureSet modes;
  if (manifest.math != MathMode::Fast) {
    if (usesAny(used, kFloats)) modes = floatModesFor(target, 32, module.subnormals);
    if (usesAny(used, kHalves)) modes = modes | floatModesFor(target, 16);
    if (usesAny(used, kDoubles)) modes = modes | floatModesFor(target, 64);
  }
  if (!modes.empty()) extensions.insert("GL_EXT_spirv_intrinsics");
  manifest.features = manifest.features | modes;

  std::string text;
  for (const std::string_view extension : extensions)
    text += fmt::format("#extension {} : require\n", extension);
  if (manifest.features.has(MemoryModel)) text += "#pragma use_vulkan_memory_model\n";
  return text + executionModes(modes);
}

}  // namespace ptxvk::glsl
