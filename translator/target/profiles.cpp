// The named targets. docs/devices.md says where their figures come from.
#include "translator/target/target.h"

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
constexpr FeatureSet kMatrices{CooperativeMatrix, MemoryModel, MemoryModelDeviceScope};
constexpr FeatureSet kSubnormalModes{PreserveSubnormals32, PreserveSubnormals64, FlushSubnormals32};
constexpr FeatureSet kHalves{Float16, PreserveSpecials16, RoundToEven16, PreserveSubnormals16};
constexpr FeatureSet kDoubles{Float64, PreserveSpecials64, RoundToEven64, PreserveSubnormals64};

struct Profile {
  std::string_view name;
  Target target;
};

Target gpu(FeatureSet lacking, uint32_t subgroupSize, uint32_t sharedKiB,
           uint32_t pushConstantBytes = 256) {
  Target target{.features = allFeatures() - lacking - kMatrices,
                .subgroupSize = subgroupSize,
                .sharedBytes = sharedKiB << 10,
                .pushConstantBytes = pushConstantBytes,
                .f32 = kFused,
                .f64 = kFused};
  target.f32.keepsSubnormals = target.has(PreserveSubnormals32);
  target.f64.keepsSubnormals = target.has(PreserveSubnormals64);
  return target;
}

Target radeon(FeatureSet lacking, uint32_t subgroupSize) {
  Target target = gpu(lacking, subgroupSize, 64);
  target.nanosecondsPerTick = 10;
  return target;
}

std::vector<Profile> profiles() {
  Target nvidia = gpu(kSubnormalModes, 32, 48);
  nvidia.f32.hasAccurateSine = true;
  nvidia.f64 = kRounded;
  nvidia.f64.keepsSubnormals = true;

  Target rdna3 = radeon({}, 32);
  rdna3.features = rdna3.features | kMatrices;

  // Before RDNA 2, Mesa splits an fma in two. Adreno has no fused one.
  Target wave64 = radeon(kHalves | FeatureSet{BufferFloatAdd}, 64);
  Target turnip = gpu(kFloatAtomics | kDoubles |
                          FeatureSet{SharedInt64Atomics, MaximalReconvergence, PreserveSubnormals16,
                                     PreserveSubnormals32},
                      64, 32);
  wave64.f32.fusesFma = turnip.f32.fusesFma = false;
  turnip.nanosecondsPerTick = 52;

  Target lavapipe = gpu(kSubnormalModes | FeatureSet{PreserveSubnormals16}, 8, 32);
  lavapipe.f32 = lavapipe.f64 = kRounded;
  lavapipe.f32.hasAccurateSine = true;
  lavapipe.features = lavapipe.features | (kMatrices - FeatureSet{CooperativeMatrix});
  lavapipe.matrixTile = {8, 8, 8};
  lavapipe.runsOnHost = lavapipe.losesStoresAtSubgroupBarrier = lavapipe.runsSubgroupsInTurns =
      true;

  return {
      {"portable", gpu(kFloatAtomics | kSubnormalModes |
                           FeatureSet{SharedInt64Atomics, MaximalReconvergence, Clock, DeviceClock},
                       32, 32, 128)},
      {"minimal", {.features = kMinimal, .sharedBytes = 16 << 10, .pushConstantBytes = 128}},
      {"nvidia", nvidia},
      {"nvk", gpu(kFloatAtomics, 32, 48)},
      {"amd", radeon({BufferFloatAdd}, 32)},
      {"amd-rdna3", rdna3},
      {"amd-wave64", wave64},
      {"intel", gpu(kFloatAtomics | kDoubles |
                        FeatureSet{SharedInt64Atomics, ReadWithoutFormat, DeviceClock},
                    32, 48)},
      {"turnip", turnip},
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
