#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "translator/ptx/ir/enum_set.h"

// What a shader may need of a device, under Vulkan's names.
#define PTXVK_FEATURES(X)                                         \
  X(Int64, "shaderInt64")                                         \
  X(DeviceAddress, "bufferDeviceAddress")                         \
  X(Float64, "shaderFloat64")                                     \
  X(Float16, "shaderFloat16")                                     \
  X(Int8, "shaderInt8")                                           \
  X(Int16, "shaderInt16")                                         \
  X(Storage8, "storageBuffer8BitAccess")                          \
  X(Storage16, "storageBuffer16BitAccess")                        \
  X(BufferInt64Atomics, "shaderBufferInt64Atomics")               \
  X(SharedInt64Atomics, "shaderSharedInt64Atomics")               \
  X(BufferFloatAdd, "shaderBufferFloat32AtomicAdd")               \
  X(SharedFloatAdd, "shaderSharedFloat32AtomicAdd")               \
  X(AliasedShared, "workgroupMemoryExplicitLayout")               \
  X(AliasedShared8, "workgroupMemoryExplicitLayout8BitAccess")    \
  X(AliasedShared16, "workgroupMemoryExplicitLayout16BitAccess")  \
  X(DescriptorArrays, "runtimeDescriptorArray")                   \
  X(SampledIndexing, "shaderSampledImageArrayNonUniformIndexing") \
  X(StorageIndexing, "shaderStorageImageArrayNonUniformIndexing") \
  X(ReadWithoutFormat, "shaderStorageImageReadWithoutFormat")     \
  X(WriteWithoutFormat, "shaderStorageImageWriteWithoutFormat")   \
  X(SubgroupVote, "VK_SUBGROUP_FEATURE_VOTE_BIT")                 \
  X(SubgroupBallot, "VK_SUBGROUP_FEATURE_BALLOT_BIT")             \
  X(SubgroupShuffle, "VK_SUBGROUP_FEATURE_SHUFFLE_BIT")           \
  X(SubgroupArithmetic, "VK_SUBGROUP_FEATURE_ARITHMETIC_BIT")     \
  X(Clock, "shaderSubgroupClock")                                 \
  X(DeviceClock, "shaderDeviceClock")                             \
  X(PreserveSpecials16, "shaderSignedZeroInfNanPreserveFloat16")  \
  X(RoundToEven16, "shaderRoundingModeRTEFloat16")                \
  X(PreserveSpecials32, "shaderSignedZeroInfNanPreserveFloat32")  \
  X(PreserveSpecials64, "shaderSignedZeroInfNanPreserveFloat64")  \
  X(RoundToEven32, "shaderRoundingModeRTEFloat32")                \
  X(RoundToEven64, "shaderRoundingModeRTEFloat64")                \
  X(PreserveSubnormals16, "shaderDenormPreserveFloat16")          \
  X(PreserveSubnormals32, "shaderDenormPreserveFloat32")          \
  X(PreserveSubnormals64, "shaderDenormPreserveFloat64")          \
  X(FlushSubnormals32, "shaderDenormFlushToZeroFloat32")          \
  X(MemoryModel, "vulkanMemoryModel")                             \
  X(MemoryModelDeviceScope, "vulkanMemoryModelDeviceScope")       \
  X(CooperativeMatrix, "cooperativeMatrix")                       \
  X(MaximalReconvergence, "shaderMaximalReconvergence")

namespace ptxvk {

enum class Feature : uint8_t {
#define PTXVK_ENUMERATOR(name, spelling) name,
  PTXVK_FEATURES(PTXVK_ENUMERATOR)
#undef PTXVK_ENUMERATOR
      Count
};

using FeatureSet = ir::EnumSet<Feature>;

std::string_view nameOf(Feature feature);
std::optional<Feature> featureNamed(std::string_view name);
FeatureSet allFeatures();

/// What Vulkan leaves open about one float width. Where one is false, the shader makes up for it.
struct FloatBehaviour {
  bool fusesFma = false;
  bool roundsDivision = false;
  bool roundsSqrt = false;
  /// The compiler does not simplify `x + 0`, `x * 0`, `x - x` and the like.
  bool keepsSpecials = false;
  /// When it is asked to, if it can be.
  bool keepsSubnormals = false;
  /// When it is asked to flush, its sums and products are those of `.ftz`. Devices differ on a
  /// result that rounds up to the smallest normal number. Only for f32.
  bool flushesAsCuda = false;
  /// `sin` and `cos` are as close as PTX's approximate ones must be. Only for f32.
  bool hasAccurateSine = false;
};

/// Each member, under its name in a saved device.
inline constexpr std::pair<const char*, bool FloatBehaviour::*> kFloatBehaviours[] = {
    {"fusesFma", &FloatBehaviour::fusesFma},
    {"roundsDivision", &FloatBehaviour::roundsDivision},
    {"roundsSqrt", &FloatBehaviour::roundsSqrt},
    {"keepsSpecials", &FloatBehaviour::keepsSpecials},
    {"keepsSubnormals", &FloatBehaviour::keepsSubnormals},
    {"flushesAsCuda", &FloatBehaviour::flushesAsCuda},
    {"hasAccurateSine", &FloatBehaviour::hasAccurateSine}};

/// All that the translator knows of a device.
struct Target {
  FeatureSet features{};
  /// The size that kernels with warp operations require.
  uint32_t subgroupSize = 32;
  /// Below 32 only in tests, to reach the paths for wide subgroups on a narrow device.
  uint32_t warpSize = 32;
  uint32_t sharedBytes = 0;
  uint32_t pushConstantBytes = 0;
  FloatBehaviour f32{};
  FloatBehaviour f64{};
  /// Any stray access would land in the host process, so all of them are clamped.
  bool runsOnHost = false;
  /// A quirk of lavapipe: once only some subgroups have reached a `subgroupBarrier`, later stores
  /// are lost.
  bool losesStoresAtSubgroupBarrier = false;
  /// Another of lavapipe's: the subgroups of a workgroup run one after the other, from one barrier
  /// to the next, so one that spins stops the rest.
  bool runsSubgroupsInTurns = false;
  /// Of the device's clock.
  uint32_t nanosecondsPerTick = 1;
  /// Rows, columns and depth of its cooperative products of f16 factors with f32 sums. Each is 8
  /// or 16.
  std::array<uint32_t, 3> matrixTile{16, 16, 16};

  [[nodiscard]] bool has(Feature feature) const { return features.has(feature); }
  [[nodiscard]] bool hasFormatlessImages() const {
    return has(Feature::ReadWithoutFormat) && has(Feature::WriteWithoutFormat);
  }
  /// They belong to a subgroup, which must not hold two warps.
  [[nodiscard]] bool hasCooperativeMatrices() const {
    return has(Feature::CooperativeMatrix) && has(Feature::MemoryModel) &&
           has(Feature::MemoryModelDeviceScope) && has(Feature::Float16) &&
           subgroupSize <= warpSize && warpSize == 32 && sharedBytes >= 32 << 10;
  }
  /// Gives up the features, limits and float behaviour that `profile` lacks. The subgroup size and
  /// the quirks stay.
  void restrictTo(const Target& profile);
};

/// Defined in profiles.cpp.
std::vector<std::string_view> profileNames();
std::optional<Target> profileNamed(std::string_view name);

enum class MathMode : uint8_t { Exact, Standard, Fast };

std::string_view nameOf(MathMode mode);
std::optional<MathMode> mathModeNamed(std::string_view name);

/// The accesses to global memory that are a fault if they miss the pool, or hit its null page.
enum class Watched : uint8_t { None, Stores, All };

/// The choices that are the caller's rather than the device's.
struct TranslationOptions {
  MathMode math = MathMode::Standard;
  /// For each thread, in a function that recurses, and as much again for `alloca`.
  uint32_t stackBytes = 8192;
  /// A dispatch may be only part of the grid, and the host says which.
  bool splitsGrid = false;
  /// Shared memory lives in device memory. This implies `splitsGrid`, and is turned on when the
  /// kernel's static shared memory alone is too much, or needs atomics that the target lacks there.
  bool spillsShared = false;
  /// Pointers may point to the host's pinned memory, and are then moved to its device address.
  bool reachesPinned = false;
  /// With that, there are several such ranges, and the host gives the address of a table of them.
  bool reachesManyPools = false;
  /// The specialization constant only reserves dynamic shared memory, and may be more than a launch
  /// has asked for. A kernel that wants the true size reads a push constant.
  bool pushesSharedSize = false;
  /// Each texture and surface has descriptors of its own, and no array is indexed.
  bool fixesBindings = false;
  /// Every texture read heeds sRGB, the border colour and the settings of levels. Without this,
  /// only those do that have a layer, a cube, a level, a gradient, an offset or a separate sampler.
  bool hasFullTextures = false;
  /// Without this, a kernel that would need its lanes scheduled only in blocks whose width is no
  /// multiple of 32 is translated for the others, and its manifest says so.
  bool suitsAnyBlockWidth = false;
  /// It takes a pool that is laid out as the runtime's, so offline shaders watch nothing.
  Watched watched = Watched::None;

  auto operator<=>(const TranslationOptions&) const = default;
};

}  // namespace ptxvk
