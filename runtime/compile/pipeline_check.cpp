#include "runtime/compile/pipeline_check.h"

#include <fmt/format.h>

#include "runtime/core/devices.h"
#include "runtime/core/kernel.h"
#include "runtime/images/image_table.h"

namespace ptxvk::runtime {

PipelineCheck::PipelineCheck(std::string_view device, const Target& profile)
    : device_(restrictedDevice(device, profile)), target_(targetOf(device_.info())) {
  (profile.features - target_.features).forEach([&](Feature feature) {
    shortfalls_.emplace_back(nameOf(feature));
  });
  if (target_.sharedBytes < profile.sharedBytes)
    shortfalls_.push_back(fmt::format("{} bytes of shared memory", profile.sharedBytes));
  if (target_.pushConstantBytes < profile.pushConstantBytes)
    shortfalls_.push_back(fmt::format("{} bytes of push constants", profile.pushConstantBytes));
  if (profile.subgroupSize >= device_.info().smallestSubgroup &&
      profile.subgroupSize <= device_.info().largestSubgroup) {
    target_.subgroupSize = profile.subgroupSize;
  } else {
    shortfalls_.push_back(fmt::format("subgroups of {}", profile.subgroupSize));
  }
  target_.restrictTo(profile);
  target_.f32 = profile.f32;
  target_.f64 = profile.f64;
}

std::vector<std::pair<std::string, uint64_t>> PipelineCheck::build(const CompiledKernel& kernel) {
  constexpr uint64_t kThreads = 256;
  const Manifest& manifest = kernel.manifest;
  vulkan::ComputeProgram::Layout layout{.pushConstantBytes = manifest.pushConstantBytes,
                                        .subgroupSize = manifest.subgroupSize};
  if (!manifest.bindings.empty()) {
    if (!descriptors_) descriptors_.emplace(ImageTable::makeDescriptors(device_));
    layout.descriptors = descriptors_->layout();
  }
  LaunchShape shape;
  shape.block[0] =
      static_cast<uint32_t>(std::min(kThreads, manifest.maxThreads.value_or(kThreads)));
  if (manifest.requiredBlock) std::ranges::copy(*manifest.requiredBlock, shape.block.begin());
  return vulkan::ComputeProgram(device_, kernel.spirv, layout)
      .statistics(constantsFor(manifest, shape));
}

}  // namespace ptxvk::runtime
