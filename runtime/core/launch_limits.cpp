#include "runtime/core/launch_limits.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/core/residency.h"
#include "translator/demangle.h"
#include "translator/limits.h"

namespace ptxvk::runtime {

void checkLaunch(const LaunchShape& shape, const Manifest& manifest,
                 const vulkan::DeviceInfo& device) {
  constexpr uint32_t kCudaThreadsPerBlock = 1024;
  constexpr std::array<uint32_t, 3> kCudaGrid{INT32_MAX, 65535, 65535};
  constexpr std::string_view kGridAxes[] = {"the grid's width", "the grid's height",
                                            "the grid's depth"};
  constexpr std::string_view kBlockAxes[] = {"the block's width", "the block's height",
                                             "the block's depth"};
  constexpr std::string_view kRequiredAxes[] = {"under .reqntid, the block's width",
                                                "under .reqntid, the block's height",
                                                "under .reqntid, the block's depth"};
  const auto require = [&](std::string_view what, uint64_t value, uint64_t least, uint64_t most) {
    if (value >= least && value <= most) return;
    throw KernelError(fmt::format("cannot launch '{}': {} is {}, and the limit is {}; make it {}",
                                  readableName(manifest.kernel), what, value,
                                  value > most ? most : least,
                                  value > most ? "smaller" : "larger"));
  };
  for (size_t axis = 0; axis < 3; ++axis) {
    require(kGridAxes[axis], shape.grid[axis], 1, kCudaGrid[axis]);
    require(kBlockAxes[axis], shape.block[axis], 1,
            std::min(kCudaThreadsPerBlock, device.limits.maxComputeWorkGroupSize[axis]));
    if (const auto& required = manifest.requiredBlock) {
      require(kRequiredAxes[axis], shape.block[axis], (*required)[axis], (*required)[axis]);
    }
  }
  const uint32_t threads = shape.threadsPerBlock();
  require("the number of threads in a block", threads, 1, kCudaThreadsPerBlock);
  require("under .maxntid, the number of threads in a block", threads, 1,
          manifest.maxThreads.value_or(threads));
  const uint32_t invocations = manifest.invocationsFor(threads);
  require("the number of invocations in a workgroup", invocations, 1,
          device.limits.maxComputeWorkGroupInvocations);
  if (manifest.subgroupSize != 0) {
    require("the number of subgroups in a workgroup", invocations / manifest.subgroupSize, 1,
            device.maxSubgroupsPerWorkgroup);
  }
  if (shape.isCooperative) {
    require("in a cooperative launch, the number of blocks",
            uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2], 1,
            residentBlocks(device, manifest, shape));
  }
  require("its shared memory in bytes",
          uint64_t{manifest.sharedBytes} + manifest.spilledBytes + shape.dynamicSharedBytes, 0,
          limits::kSharedBytes);
}

}  // namespace ptxvk::runtime
