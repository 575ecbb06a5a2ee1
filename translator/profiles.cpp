// The named targets. docs/devices.md says where their figures come from.
#include "translator/target.h"

namespace ptxvk {
namespace {

using enum Feature;

constexpr FloatBehaviour kFused{.fusesFma = true, .keepsSpecials = true};
constexpr FloatBehaviour kRounded{
    .fusesFma = true, .roundsDivision = true, .roundsSqrt = true, .keepsSpecials = true};

constexpr FeatureSet kMinimal{
    Int64,           DeviceAddress, BufferInt64Atomics, DescriptorArrays, SampledIndexing,
    StorageIndexing, SubgroupVote,  SubgroupBallot,     SubgroupShuffle};
constexpr FeatureSet kFloatAtomics{BufferFloatAdd, SharedFloatAdd};

struct Profile {
  std::string_view name;
  Target target;
};

Target gpu(FeatureSet lacking, uint32_t subgroupSize, uint32_t sharedKiB,
           uint32_t pushConstantBytes) {
  return {.features = allFeatures() - lacking,
          .subgroupSize = subgroupSize,
          .sharedBytes = sharedKiB << 10,
          .pushConstantBytes = pushConstantBytes,
          .f32 = kFused,
          .f64 = kFused};
}

std::vector<Profile> profiles() {
  Target nvidia = gpu({}, 32, 48, 256);
  nvidia.f64 = kRounded;
  nvidia.f64.keepsSubnormals = true;

  // Before RDNA 2, Mesa splits an fma in two.
  Target wave64 = gpu({BufferFloatAdd}, 64, 64, 256);
  wave64.f32.fusesFma = false;

  Target lavapipe = gpu({}, 8, 32, 256);
  lavapipe.f32 = lavapipe.f64 = kRounded;
  lavapipe.runsOnHost = true;

  return {
      {"portable", gpu(kFloatAtomics | FeatureSet{SharedInt64Atomics, MaximalReconvergence, Clock},
                       32, 32, 128)},
      {"minimal", {.features = kMinimal, .sharedBytes = 16 << 10, .pushConstantBytes = 128}},
      {"nvidia", nvidia},
      {"amd", gpu({BufferFloatAdd}, 32, 64, 256)},
      {"amd-wave64", wave64},
      {"intel", gpu(kFloatAtomics | FeatureSet{SharedInt64Atomics, Float64, ReadWithoutFormat}, 32,
                    64, 128)},
      {"lavapipe", lavapipe},
  };
}

}  // namespace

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

}  // namespace ptxvk
