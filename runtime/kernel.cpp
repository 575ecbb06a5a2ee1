#include "runtime/kernel.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "runtime/error.h"

namespace ptxvk::runtime {
namespace {

constexpr uint32_t kCudaThreadsPerBlock = 1024;

uint32_t threadsIn(const LaunchShape& shape) {
  return shape.block[0] * shape.block[1] * shape.block[2];
}

}  // namespace

Kernel::Kernel(Context& context, CompiledKernel compiled, uint64_t variables)
    : context_(context),
      manifest_(std::move(compiled.manifest)),
      glsl_(std::move(compiled.glsl)),
      variables_(variables),
      pushConstants_(manifest_.pushConstantBytes) {
  vulkan::ComputeProgram::Layout layout{.pushConstantBytes = manifest_.pushConstantBytes,
                                        .subgroupSize = manifest_.subgroupSize};
  if (!manifest_.bindings.empty()) layout.descriptors = context.images().descriptors().layout();
  program_ = std::make_shared<vulkan::ComputeProgram>(context.device(), compiled.spirv, layout);
}

void Kernel::checkShape(const LaunchShape& shape) const {
  const vulkan::DeviceInfo& device = context_.device().info();
  const auto require = [&](std::string_view what, uint64_t value, uint64_t least, uint64_t most) {
    if (value >= least && value <= most) return;
    throw KernelError(fmt::format("cannot launch '{}': {} is {}, and the limit is {}; make it {}",
                                  manifest_.kernel, what, value, value > most ? most : least,
                                  value > most ? "smaller" : "larger"));
  };
  constexpr std::string_view kGridAxes[] = {"the grid's width", "the grid's height",
                                            "the grid's depth"};
  constexpr std::string_view kBlockAxes[] = {"the block's width", "the block's height",
                                             "the block's depth"};
  for (size_t axis = 0; axis < 3; ++axis) {
    require(kGridAxes[axis], shape.grid[axis], 1, device.limits.maxComputeWorkGroupCount[axis]);
    require(kBlockAxes[axis], shape.block[axis], 1,
            std::min(kCudaThreadsPerBlock, device.limits.maxComputeWorkGroupSize[axis]));
    if (const auto& required = manifest_.requiredBlock) {
      require(fmt::format("under .reqntid, {}", kBlockAxes[axis]), shape.block[axis],
              (*required)[axis], (*required)[axis]);
    }
  }
  const uint32_t threads = threadsIn(shape);
  require("the number of threads in a block", threads, 1, kCudaThreadsPerBlock);
  require("under .maxntid, the number of threads in a block", threads, 1,
          manifest_.maxThreads.value_or(threads));
  const uint32_t invocations = manifest_.invocationsFor(threads);
  require("the number of invocations in a workgroup", invocations, 1,
          device.limits.maxComputeWorkGroupInvocations);
  if (manifest_.subgroupSize != 0) {
    require("the number of subgroups in a workgroup", invocations / manifest_.subgroupSize, 1,
            device.maxSubgroupsPerWorkgroup);
  }
  require("its shared memory in bytes",
          manifest_.sharedBytes + ir::alignUp(shape.dynamicSharedBytes, 16), 0,
          context_.target.sharedBytes);
}

uint64_t Kernel::valueOf(HostValue value, const std::optional<Allocation>& parameters) {
  switch (value) {
    case HostValue::Pool: return context_.pool().address();
    case HostValue::PoolLimit: return context_.pool().limit();
    case HostValue::Variables: return variables_;
    case HostValue::ImageTable: return context_.images().address();
    case HostValue::Fault: return context_.faultAddress();
    case HostValue::Parameters: return parameters->pointer(64);
  }
  return 0;
}

void Kernel::launch(const LaunchShape& shape, std::span<const uint8_t> parameters) {
  checkShape(shape);
  if (parameters.size() != manifest_.parameterBytes) {
    throw KernelError(fmt::format("'{}' takes {} bytes of parameters, not {}", manifest_.kernel,
                                  manifest_.parameterBytes, parameters.size()));
  }
  std::optional<Allocation> spilled;
  if (manifest_.needs(HostValue::Parameters)) {
    spilled.emplace(context_.pool(), parameters.size()).write(0, parameters);
  } else {
    std::ranges::copy(parameters, pushConstants_.begin());
  }
  for (const auto& [which, offset, size] : manifest_.hostValues) {
    const uint64_t value = valueOf(which, spilled);
    std::memcpy(&pushConstants_[offset], &value, size);
  }

  // A constant that the shader lacks stays 0, so that it causes no second pipeline.
  const vulkan::ComputeProgram::Constants values{shape.block[0], shape.block[1], shape.block[2],
                                                 shape.dynamicSharedBytes,
                                                 manifest_.invocationsFor(threadsIn(shape))};
  vulkan::ComputeProgram::Constants constants{};
  for (const SpecializationConstant constant : manifest_.specializationConstants) {
    constants[static_cast<size_t>(constant)] = values[static_cast<size_t>(constant)];
  }
  VkDescriptorSet descriptors =
      manifest_.bindings.empty() ? VK_NULL_HANDLE : context_.images().descriptors().set();
  program_->dispatch(context_.queue(), constants, pushConstants_, descriptors, shape.grid);
}

}  // namespace ptxvk::runtime
