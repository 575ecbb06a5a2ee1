// The host's time in one step of a game, through the CUDA driver and in plain Vulkan. The step has
// the calls that PhysX 2.8 makes in Mirror's Edge.

#include <fmt/format.h>

#include <ctime>

#include "runtime/core/devices.h"
#include "runtime/files/files.h"
#include "runtime/suite/cuda_library.h"
#include "tools/bench/timing.h"
#include "tools/development/figures/cost.h"
#include "tools/development/figures/figures.h"
#include "vulkan/pipeline.h"

namespace ptxvk::figures {
namespace {

constexpr size_t kLaunches = 10;
constexpr size_t kUploads = 13;
constexpr size_t kDownloads = 5;
constexpr size_t kCopies = 2;
constexpr size_t kTextures = 3;
constexpr size_t kFilledBytes = 2 << 20;
/// Each buffer is this far from the next, and the fill comes after them.
constexpr size_t kStride = 8192;
constexpr size_t kFillAt = 32 * kStride;
constexpr size_t kBytes = kFillAt + kFilledBytes;

constexpr size_t sizeOfTransfer(size_t index) { return 64 + index * 400; }

constexpr const char* kModule = R"(.version 4.1
.target sm_52
.address_size 64
.global .texref t0, t1, t2;
.entry step(.param .u64 out) {
  .reg .u64 %a; .reg .s32 %i, %r<4>, %sum;
  ld.param.u64 %a, [out]; mov.u32 %i, %tid.x;
  tex.1d.v4.s32.s32 {%sum, %r1, %r2, %r3}, [t0, {%i}];
  tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [t1, {%i}]; add.s32 %sum, %sum, %r0;
  tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [t2, {%i}]; add.s32 %sum, %sum, %r0;
  st.global.s32 [%a], %sum;
})";

constexpr const char* kShader = R"(#version 460
#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) buffer Words { int at[]; };
layout(push_constant) uniform Launch { Words result, t0, t1, t2; };
void main() {
  uint i = gl_LocalInvocationIndex;
  result.at[0] = t0.at[i] + t1.at[i] + t2.at[i];
})";

/// A driver function that is looked up only once, so that the search for its name is not timed.
struct DriverFunction {
  template <typename... Arguments>
  void operator()(Arguments... arguments) const {
    if (reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) != 0)
      throw std::runtime_error("a CUDA call of the step has failed");
  }

  void* address;
};

class CudaStep {
 public:
  CudaStep() {
    cuda_("cuInit", 0);
    cuda_.get<void*>("cuCtxCreate_v2", 0, 0);
    void* const module = cuda_.get<void*>("cuModuleLoadData", kModule);
    kernel_ = cuda_.get<void*>("cuModuleGetFunction", module, "step");
    for (const char* name : {"t0", "t1", "t2"})
      textures_.push_back(cuda_.get<void*>("cuModuleGetTexRef", module, name));
    device_ = cuda_.get<uint64_t>("cuMemAlloc_v2", kBytes);
    pinned_ = cuda_.get<char*>("cuMemHostAlloc", kFillAt, 0);
  }

  void operator()() {
    for (size_t i = 0; i < kUploads; ++i) {
      upload_(device_ + i * kStride, pinned_ + i * kStride, sizeOfTransfer(i), nullptr);
      if (i >= kUploads - kLaunches) launch(i);
    }
    for (size_t i = 0; i < kCopies; ++i)
      copy_(device_ + (20 + i) * kStride, device_ + i * kStride, kStride);
    fill_(device_ + kFillAt, 0, kFilledBytes / 4);
    for (size_t i = 0; i < kDownloads; ++i) {
      download_(pinned_ + (20 + i) * kStride, device_ + i * kStride, sizeOfTransfer(i), nullptr);
    }
    synchronize_();
  }

 private:
  void launch(size_t index) {
    for (size_t t = 0; t < kTextures; ++t) {
      bind_(nullptr, textures_[t], device_ + (t + index % 2) * kStride, kStride);
    }
    uint64_t result = device_ + index * kStride;
    void* arguments[] = {&result};
    launch_(kernel_, 1, 1, 1, 64, 1, 1, 0, nullptr, &arguments[0], nullptr);
  }

  runtime::suite::CudaLibrary cuda_;
  const DriverFunction upload_{cuda_.addressOf("cuMemcpyHtoDAsync_v2")};
  const DriverFunction download_{cuda_.addressOf("cuMemcpyDtoHAsync_v2")};
  const DriverFunction copy_{cuda_.addressOf("cuMemcpyDtoD_v2")};
  const DriverFunction fill_{cuda_.addressOf("cuMemsetD32_v2")};
  const DriverFunction bind_{cuda_.addressOf("cuTexRefSetAddress_v2")};
  const DriverFunction launch_{cuda_.addressOf("cuLaunchKernel")};
  const DriverFunction synchronize_{cuda_.addressOf("cuCtxSynchronize")};
  void* kernel_;
  std::vector<void*> textures_;
  uint64_t device_;
  char* pinned_;
};

/// One command buffer and one submission, with a barrier only where the work needs it.
class PlainStep {
 public:
  PlainStep() {
    const uint32_t family = device_.info().queueFamily;
    vk_.vkGetDeviceQueue(device_.get(), family, 0, &queue_);
    pool_ = {device_,
             VkCommandPoolCreateInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family},
             "create a command pool"};
    const VkCommandBufferAllocateInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                           pool_.get(), VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    vulkan::check(vk_.vkAllocateCommandBuffers(device_.get(), &info, &commands_), "allocate");
  }

  void operator()() {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                         VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    vk_.vkBeginCommandBuffer(commands_, &begin);
    for (size_t i = 0; i < kUploads; ++i) {
      vk_.vkCmdUpdateBuffer(commands_, memory_.get(), i * kStride, sizeOfTransfer(i),
                            &pinned_.mapped()[i * kStride]);
      if (i >= kUploads - kLaunches) launch(i);
    }
    for (size_t i = 0; i < kCopies; ++i) copy(memory_, i, kStride);
    vk_.vkCmdFillBuffer(commands_, memory_.get(), kFillAt, kFilledBytes, 0);
    for (size_t i = 0; i < kDownloads; ++i) copy(pinned_, i, sizeOfTransfer(i));
    barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
    vk_.vkEndCommandBuffer(commands_);
    submitAndWait();
  }

 private:
  void launch(size_t index) {
    barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT,
            VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
            VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    std::array<uint64_t, 1 + kTextures> pointers{memory_.address() + index * kStride};
    for (size_t t = 0; t < kTextures; ++t)
      pointers[1 + t] = memory_.address() + (t + index % 2) * kStride;
    program_.record(commands_, pipeline_, runtime::bytesOf<uint64_t>(pointers), VK_NULL_HANDLE,
                    {1, 1, 1});
    barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT,
            VK_PIPELINE_STAGE_TRANSFER_BIT,
            VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT);
  }

  void copy(const vulkan::Buffer& to, size_t index, size_t size) {
    const VkBufferCopy range{index * kStride, (20 + index) * kStride, size};
    vk_.vkCmdCopyBuffer(commands_, memory_.get(), to.get(), 1, &range);
  }

  void barrier(VkPipelineStageFlags from, VkAccessFlags writes, VkPipelineStageFlags to,
               VkAccessFlags accesses) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, writes, accesses};
    vk_.vkCmdPipelineBarrier(commands_, from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  void submitAndWait() {
    VkSemaphore semaphore = progress_.get();
    const uint64_t value = ++stepCount_;
    const VkTimelineSemaphoreSubmitInfo signal{
        VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 0, nullptr, 1, &value};
    const VkSubmitInfo submit{
        VK_STRUCTURE_TYPE_SUBMIT_INFO, &signal, 0, nullptr, nullptr, 1, &commands_, 1, &semaphore};
    vulkan::check(vk_.vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "submit work");
    const VkSemaphoreWaitInfo wait{
        VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &semaphore, &value};
    vulkan::check(vk_.vkWaitSemaphores(device_.get(), &wait, UINT64_MAX), "finish the work");
  }

  const vulkan::Device device_{runtime::restrictedDevice("", std::nullopt)};
  const VolkDeviceTable& vk_ = device_.table();
  const vulkan::Buffer memory_{device_, kBytes, vulkan::Memory::Device};
  const vulkan::Buffer pinned_{device_, kFillAt, vulkan::Memory::Shared};
  const vulkan::ComputeProgram program_{
      device_, vulkan::compileGlsl(kShader), {8 * (1 + kTextures)}};
  const vulkan::OwnedPipeline pipeline_ = program_.build();
  const vulkan::OwnedSemaphore progress_ = vulkan::makeTimeline(device_);
  vulkan::OwnedCommandPool pool_;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  uint64_t stepCount_ = 0;
};

/// Of all the process's threads, in microseconds.
template <typename Step>
double timeOf(Step& step) {
  constexpr int kSteps = 200;
  const std::clock_t start = std::clock();
  for (int i = 0; i < kSteps; ++i) step();
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / kSteps;
}

}  // namespace

void measureStepHere() {
  constexpr int kRuns = 25;
  // From now on, this is what the name of NVIDIA's library leads to.
  if (dlopen(PTXVK_CUDA_DRIVER, RTLD_NOW) == nullptr) throw std::runtime_error(dlerror());
  CudaStep throughCuda;
  PlainStep plain;
  std::vector<double> ours;
  std::vector<double> theirs;
  for (int run = 0; run < kRuns; ++run) {
    ours.push_back(timeOf(throughCuda));
    theirs.push_back(timeOf(plain));
  }
  const double own = bench::summarize(ours).median;
  const double other = bench::summarize(theirs).median;
  printRow("The host's time in a step shaped like PhysX 2.8's",
           fmt::format("{:.1f} µs; plain Vulkan {:.1f} µs", own, other), own / other, atMost(1.3));
}

// A driver that executes nothing leaves only the host's part.
void measureStep(const Settings& settings) {
  const std::filesystem::path output = settings.scratch / "step.txt";
  costOfCommand({"sh", "-c", R"("$@" > "$0")", output,
                 std::filesystem::path(PTXVK_SOURCE_FOLDER) / "tools/dev", "on", "radv:navi31",
                 std::filesystem::read_symlink("/proc/self/exe"), "--step-here"});
  fmt::print("{}", runtime::readText(output));
}

}  // namespace ptxvk::figures
