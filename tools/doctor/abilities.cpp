#include "tools/doctor/abilities.h"

#include <fmt/ranges.h>

namespace ptxvk::doctor {
namespace {

using enum Feature;

struct Ability {
  std::string_view name;
  FeatureSet needs;
  bool hasFallback;
};

constexpr FeatureSet kWarps{SubgroupVote, SubgroupBallot, SubgroupShuffle};

constexpr Ability kAbilities[] = {
    {"f64", {Float64}, true},
    {"f16 arithmetic", {Float16, PreserveSpecials16, RoundToEven16}, true},
    {"8- and 16-bit stores", {Int8, Int16, Storage8, Storage16}, true},
    {"shared accesses of every width", {AliasedShared, AliasedShared8, AliasedShared16}, true},
    {"global f32 atomics", {BufferFloatAdd}, true},
    {"shared f32 atomics", {SharedFloatAdd}, true},
    {"global 64-bit atomics", {BufferInt64Atomics}, false},
    {"shared 64-bit atomics", {SharedInt64Atomics, AliasedShared}, true},
    {"%clock", {Clock}, true},
    {"textures", {DescriptorArrays, SampledIndexing}, false},
    {"surfaces", {DescriptorArrays, StorageIndexing}, false},
};

std::string lacking(const FeatureSet& features) {
  std::vector<std::string_view> names;
  features.forEach([&](Feature feature) { names.push_back(nameOf(feature)); });
  return fmt::format("no {}", fmt::join(names, ", "));
}

void addFloats(std::string_view type, const FloatBehaviour& behaviour, Abilities& abilities) {
  const std::pair<bool, std::string_view> probes[] = {
      {behaviour.fusesFma, "fused multiply-add"},
      {behaviour.roundsDivision, "rounded division"},
      {behaviour.roundsSqrt, "rounded square root"},
      {behaviour.keepsSpecials, "signed zeros and NaN"},
      {behaviour.keepsSubnormals, "subnormals"}};
  for (const auto& [isNative, name] : probes)
    (isNative ? abilities.native : abilities.emulated).push_back(fmt::format("{} {}", type, name));
}

}  // namespace

Abilities abilitiesOf(const Target& target) {
  Abilities abilities;
  if (const FeatureSet missing = kWarps - target.features; !missing.empty()) {
    abilities.refused.push_back(fmt::format("warp operations ({})", lacking(missing)));
  } else if (target.subgroupSize == target.warpSize) {
    abilities.native.emplace_back("warps");
  } else {
    abilities.emulated.push_back(
        fmt::format("warps ({} subgroups of {})",
                    target.subgroupSize < target.warpSize ? "folded onto" : "sliced from",
                    target.subgroupSize));
  }
  for (const auto& [name, needs, hasFallback] : kAbilities) {
    const FeatureSet missing = needs - target.features;
    if (missing.empty()) {
      abilities.native.emplace_back(name);
    } else {
      (hasFallback ? abilities.emulated : abilities.refused)
          .push_back(fmt::format("{} ({})", name, lacking(missing)));
    }
  }
  addFloats("f32", target.f32, abilities);
  (target.f32.hasAccurateSine ? abilities.native : abilities.emulated).emplace_back("sin and cos");
  if (target.has(Float64)) addFloats("f64", target.f64, abilities);
  abilities.emulated.push_back(fmt::format("shared memory past {} KiB", target.sharedBytes >> 10));
  abilities.emulated.emplace_back("directed rounding, bf16, FP8 and matrix instructions");
  return abilities;
}

}  // namespace ptxvk::doctor
