#include "translator/glsl/requirements.h"

#include <fmt/format.h>

#include <set>

#include "translator/glsl/float_modes.h"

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
constexpr std::string_view kDoubles = "double uint64BitsToDouble doubleBitsToUint64";

constexpr Requirement kRequirements[] = {
    {"main", "GL_EXT_shader_explicit_arithmetic_types_int64", {Int64}},
    {"buffer_reference", "GL_EXT_buffer_reference", {DeviceAddress}},
    {kDoubles, "", {Float64}},
    {kHalves, "GL_EXT_shader_explicit_arithmetic_types_float16", {Float16}},
    {"clock2x32ARB", "GL_ARB_shader_clock", {Clock}},
    {"clockRealtime2x32EXT", "GL_EXT_shader_realtime_clock", {DeviceClock}},
    {"uint8_t", "GL_EXT_shader_explicit_arithmetic_types_int8", {Int8}},
    {"uint16_t", "GL_EXT_shader_explicit_arithmetic_types_int16", {Int16}},
    {"PtxUint8 PtxCoherentUint8 PtxVolatileUint8", "GL_EXT_shader_8bit_storage", {Storage8}},
    {"PtxUint16 PtxCoherentUint16 PtxVolatileUint16", "GL_EXT_shader_16bit_storage", {Storage16}},
    {"controlBarrier atomicLoad atomicStore", "GL_KHR_memory_scope_semantics"},
    {"gl_SubgroupInvocationID subgroupElect subgroupBarrier subgroupMemoryBarrier "
     "subgroupMemoryBarrierBuffer subgroupMemoryBarrierShared",
     "GL_KHR_shader_subgroup_basic"},
    {"subgroupAny", "GL_KHR_shader_subgroup_vote", {SubgroupVote}},
    {"subgroupBallot", "GL_KHR_shader_subgroup_ballot", {SubgroupBallot}},
    {"subgroupShuffle", "GL_KHR_shader_subgroup_shuffle", {SubgroupShuffle}},
    {"maximally_reconverges", "GL_EXT_maximal_reconvergence", {MaximalReconvergence}},
    {"nonuniformEXT", "GL_EXT_nonuniform_qualifier", {DescriptorArrays}},
    {"texelFetch", "GL_EXT_samplerless_texture_functions"},
    {"ptxTexels2D", "", {SampledIndexing}},
    {"ptxSurfaces2D ptxSurfaces2DOf1", "", {StorageIndexing}},
    {"ptxSurfaces2D", "", {ReadWithoutFormat, WriteWithoutFormat}},
    {"spirv_instruction", "GL_EXT_spirv_intrinsics"},
};

/// Features that the emitters may ask for themselves, where no identifier gives them away.
constexpr std::pair<Feature, std::string_view> kExtensionsOfFeatures[] = {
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

std::string declareRequirements(Shader& shader, const IdentifierSet& used, Manifest& manifest) {
  std::set<std::string_view> extensions;
  manifest.features = manifest.features | shader.features;
  for (const Requirement& requirement : kRequirements) {
    if (!usesAny(used, requirement.identifiers)) continue;
    if (!requirement.extension.empty()) extensions.insert(requirement.extension);
    manifest.features = manifest.features | requirement.features;
  }
  for (const auto& [feature, extension] : kExtensionsOfFeatures) {
    if (manifest.features.has(feature)) extensions.insert(extension);
  }
  (manifest.features - shader.target.features).forEach([&](Feature feature) {
    shader.diagnostics.push_back(
        {shader.module.functions[0].location,
         fmt::format("this kernel needs {}, which the target lacks", nameOf(feature))});
  });

  FeatureSet modes;
  if (shader.math != MathMode::Fast) {
    if (usesAny(used, kFloats)) modes = floatModesFor(shader.target, 32, shader.subnormals);
    if (usesAny(used, kHalves)) modes = modes | floatModesFor(shader.target, 16);
    if (usesAny(used, kDoubles)) modes = modes | floatModesFor(shader.target, 64);
  }
  if (!modes.empty()) extensions.insert("GL_EXT_spirv_intrinsics");
  manifest.features = manifest.features | modes;

  std::string text;
  for (const std::string_view extension : extensions)
    text += fmt::format("#extension {} : require\n", extension);
  return text + executionModes(modes);
}

}  // namespace ptxvk::glsl
