#include "runtime/suite/executor.h"

#include "runtime/suite/cuda_executor.h"
#include "runtime/suite/vulkan_executor.h"

namespace ptxvk::runtime::suite {

std::unique_ptr<Executor> makeExecutor(const Options& options) {
  if (options.device == kCudaDevice) return makeCudaExecutor(options.poolBytes);
  return std::make_unique<VulkanExecutor>(options);
}

}  // namespace ptxvk::runtime::suite
