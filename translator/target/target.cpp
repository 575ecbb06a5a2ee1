#include "translator/target/target.h"

#include <algorithm>

namespace ptxvk {

std::string_view nameOf(Feature feature) {
  constexpr std::string_view kNames[] = {
#define PTXVK_SPELLING(name, spelling) spelling,
      PTXVK_FEATURES(PTXVK_SPELLING)
#undef PTXVK_SPELLING
  };
  return kNames[static_cast<size_t>(feature)];
}

std::optional<Feature> featureNamed(std::string_view name) {
  std::optional<Feature> found;
  allFeatures().forEach([&](Feature feature) {
    if (nameOf(feature) == name) found = feature;
  });
  return found;
}

FeatureSet allFeatures() {
  FeatureSet all;
  for (size_t i = 0; i < static_cast<size_t>(Feature::Count); ++i)
    all.insert(static_cast<Feature>(i));
  return all;
}

void Target::restrictTo(const Target& profile) {
  features = features & profile.features;
  sharedBytes = std::min(sharedBytes, profile.sharedBytes);
  pushConstantBytes = std::min(pushConstantBytes, profile.pushConstantBytes);
  for (const auto& entry : kFloatBehaviours) {
    f32.*entry.second &= profile.f32.*entry.second;
    f64.*entry.second &= profile.f64.*entry.second;
  }
}

std::string_view nameOf(MathMode mode) {
  constexpr std::string_view kNames[] = {"exact", "standard", "fast"};
  return kNames[static_cast<size_t>(mode)];
}

std::optional<MathMode> mathModeNamed(std::string_view name) {
  for (const MathMode mode : {MathMode::Exact, MathMode::Standard, MathMode::Fast}) {
    if (name == nameOf(mode)) return mode;
  }
  return std::nullopt;
}

}  // namespace ptxvk
