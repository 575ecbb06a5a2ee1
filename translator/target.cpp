#include "translator/target.h"

#include <algorithm>

namespace ptxvk {
namespace {

using enum Feature;

constexpr FloatBehaviour kIeee{.fusesFma = true, .roundsDivision = true, .roundsSqrt = true};
constexpr FloatBehaviour kFusedOnly{.fusesFma = true};

struct Profile {
  std::string_view name;
  Target target;
};

std::vector<Profile> profiles() {
  const FeatureSet notEverywhere{SharedInt64Atomics, BufferFloatAdd, SharedFloatAdd,
                                 MaximalReconvergence, Clock};
  return {
      {"portable",
       {.features = allFeatures() - notEverywhere,
        .sharedBytes = 48 << 10,
        .pushConstantBytes = 128,
        .f32 = kFusedOnly,
        .f64 = kFusedOnly}},
      {"nvidia",
       {.features = allFeatures(),
        .sharedBytes = 48 << 10,
        .pushConstantBytes = 256,
        .f32 = kFusedOnly,
        .f64 = kIeee}},
      {"lavapipe",
       {.features = allFeatures(),
        .subgroupSize = 8,
        .sharedBytes = 32 << 10,
        .pushConstantBytes = 256,
        .f32 = kIeee,
        .f64 = kIeee,
        .runsOnHost = true}},
  };
}

}  // namespace

std::string_view nameOf(Feature feature) {
  constexpr std::string_view kNames[] = {
#define PTXVK_SPELLING(name, spelling) spelling,
      PTXVK_FEATURES(PTXVK_SPELLING)
#undef PTXVK_SPELLING
  };
  return kNames[static_cast<size_t>(feature)];
}

FeatureSet allFeatures() {
  FeatureSet all;
  for (size_t i = 0; i < static_cast<size_t>(Count); ++i) all.insert(static_cast<Feature>(i));
  return all;
}

void Target::restrictTo(const Target& profile) {
  features = features & profile.features;
  sharedBytes = std::min(sharedBytes, profile.sharedBytes);
  pushConstantBytes = std::min(pushConstantBytes, profile.pushConstantBytes);
}

std::vector<std::string_view> profileNames() {
  std::vector<std::string_view> names;
  for (const Profile& profile : profiles()) names.push_back(profile.name);
  return names;
}

std::optional<Target> profileNamed(std::string_view name) {
  for (const Profile& profile : profiles()) {
    if (profile.name == name) return profile.target;
  }
  return std::nullopt;
}

std::string_view nameOf(MathMode mode) {
  constexpr std::string_view kNames[] = {"exact", "standard", "fast"};
  return kNames[static_cast<size_t>(mode)];
}

}  // namespace ptxvk
