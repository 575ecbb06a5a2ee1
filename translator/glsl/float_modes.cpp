#include "translator/glsl/float_modes.h"

#include <fmt/format.h>

namespace ptxvk::glsl {
namespace {

struct FloatMode {
  Feature feature;
  uint32_t width;
  std::string_view name;
  uint32_t capability;
  uint32_t mode;
};

// glslang keeps only the last width of each mode, and `vulkan::compileGlsl` restores the others.
// With f32 last, a stock glslang keeps the one that matters most.
constexpr FloatMode kFloatModes[] = {
    {Feature::PreserveSpecials16, 16, "SignedZeroInfNanPreserve", 4466, 4461},
    {Feature::PreserveSpecials64, 64, "SignedZeroInfNanPreserve", 4466, 4461},
    {Feature::PreserveSpecials32, 32, "SignedZeroInfNanPreserve", 4466, 4461},
    {Feature::RoundToEven16, 16, "RoundingModeRTE", 4467, 4462},
    {Feature::RoundToEven64, 64, "RoundingModeRTE", 4467, 4462},
    {Feature::RoundToEven32, 32, "RoundingModeRTE", 4467, 4462},
    {Feature::PreserveSubnormals16, 16, "DenormPreserve", 4464, 4459},
    {Feature::PreserveSubnormals64, 64, "DenormPreserve", 4464, 4459},
    {Feature::PreserveSubnormals32, 32, "DenormPreserve", 4464, 4459},
    {Feature::FlushSubnormals32, 32, "DenormFlushToZero", 4465, 4460}};

}  // namespace

FeatureSet floatModesFor(const Target& target, uint32_t width, Subnormals subnormals) {
  FeatureSet modes;
  for (const FloatMode& mode : kFloatModes) {
    if (mode.width == width && target.has(mode.feature)) modes.insert(mode.feature);
  }
  modes.erase(subnormals == Subnormals::Kept ? Feature::FlushSubnormals32
                                             : Feature::PreserveSubnormals32);
  return modes;
}

std::string executionModes(const FeatureSet& modes) {
  std::string text;
  for (const FloatMode& mode : kFloatModes) {
    if (!modes.has(mode.feature)) continue;
    text += fmt::format("spirv_execution_mode(capabilities = [{}], {}, {});  // {}\n",
                        mode.capability, mode.mode, mode.width, mode.name);
  }
  return text;
}

}  // namespace ptxvk::glsl
