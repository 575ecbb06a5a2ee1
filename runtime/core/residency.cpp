#include "runtime/core/residency.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime {
namespace {

/// Lavapipe has a thread for each core that the process may use, and each runs one block at a time.
uint32_t threadsOfLavapipe() {
  constexpr long kMostThreads = 32;
  auto cores = static_cast<long>(std::thread::hardware_concurrency());
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof(allowed), &allowed) == 0)
    cores = CPU_COUNT(&allowed);
#endif
  if (const char* chosen = std::getenv("LP_NUM_THREADS")) cores = std::strtol(chosen, nullptr, 0);
  return static_cast<uint32_t>(std::clamp(cores, 1L, kMostThreads));
}

}  // namespace

uint32_t multiprocessorsOf(const vulkan::DeviceInfo& device) {
  if (device.isLavapipe) return threadsOfLavapipe();
  // A large block needs both compute units of one of RDNA's workgroup processors.
  const bool isRdna = device.smallestSubgroup == 32 && device.largestSubgroup == 64;
  return isRdna ? device.multiprocessors / 2 : device.multiprocessors;
}

uint32_t blocksPerMultiprocessor(const vulkan::DeviceInfo& device, const Manifest& manifest,
                                 const LaunchShape& shape) {
  // With 256 registers each, a multiprocessor of NVIDIA's or AMD's holds this many invocations.
  constexpr uint64_t kInvocations = 256;
  constexpr uint64_t kSharedGranule = 1024;
  if (device.isLavapipe || device.smallestSubgroup < 32) return 1;
  const uint64_t invocations =
      ir::alignUp(std::max(1U, shape.threadsPerBlock()), device.largestSubgroup);
  const uint64_t shared = ir::alignUp(
      uint64_t{manifest.sharedBytes} + manifest.spilledBytes + shape.dynamicSharedBytes + 1,
      kSharedGranule);
  // Cooperative matrices take what shared memory there is.
  if (manifest.features.has(Feature::CooperativeMatrix)) return 1;
  return static_cast<uint32_t>(std::max<uint64_t>(
      1, std::min(kInvocations / invocations, device.limits.maxComputeSharedMemorySize / shared)));
}

uint32_t residentBlocks(const vulkan::DeviceInfo& device, const Manifest& manifest,
                        const LaunchShape& shape) {
  return std::max(1U, multiprocessorsOf(device) * blocksPerMultiprocessor(device, manifest, shape));
}

}  // namespace ptxvk::runtime
