// Kernels: their attributes, occupancy and launches.
#include <algorithm>
#include <cstring>

#include "runtime/core/residency.h"
#include "runtime/cuda/driver/device.h"
#include "runtime/cuda/driver/memory.h"
#include "runtime/cuda/driver/modules.h"
#include "runtime/cuda/log.h"
#include "translator/limits.h"

namespace ptxvk::cuda {
namespace {

/// Vulkan does not say how many registers a shader uses. We report a number so small that registers
/// never limit the size of a block.
constexpr int kRegistersPerThread = kRegistersPerMultiprocessor / kThreadsPerMultiprocessor;

int sharedBytesOf(const Manifest& manifest) {
  return static_cast<int>(manifest.sharedBytes + manifest.spilledBytes);
}

int dynamicSharedLimit(Call& call, Function& function) {
  const int fixed = sharedBytesOf(function.kernel(call).manifest());
  return function.dynamicSharedBytes.value_or(std::max(0, kSharedPerBlock - fixed));
}

int threadLimit(Call& call, Function& function) {
  const Manifest& manifest = function.kernel(call).manifest();
  uint64_t most = manifest.maxThreads.value_or(kThreadsPerBlock);
  if (const auto& block = manifest.requiredBlock) most = (*block)[0] * (*block)[1] * (*block)[2];
  auto threads = static_cast<uint32_t>(std::min<uint64_t>(most, kThreadsPerBlock));
  const uint32_t invocations = call.settings().device->limits.maxComputeWorkGroupInvocations;
  while (manifest.invocationsFor(threads) > invocations) threads /= 2;
  return static_cast<int>(threads);
}

int localBytesOf(const runtime::Program& program, const std::string& kernel) {
  const ir::Module& module = program.module();
  uint64_t bytes = 0;
  for (const ir::VariableId id : module.functions[program.kernelNamed(kernel)].variables) {
    if (module.variables[id].space == ir::Space::Local) bytes += module.variables[id].size();
  }
  return static_cast<int>(bytes);
}

int valueOf(Call& call, Function& function, KernelAttribute attribute) {
  using enum KernelAttribute;
  require(attribute >= ThreadsPerBlock && attribute < End, "there is no such attribute");
  const Manifest& manifest = function.kernel(call).manifest();
  const runtime::Program& program = function.module->code->program();
  switch (attribute) {
    case ThreadsPerBlock: return threadLimit(call, function);
    case SharedBytes: return sharedBytesOf(manifest);
    case ConstantBytes: return static_cast<int>(program.module().constantBytes);
    case LocalBytes: return localBytesOf(program, function.name);
    case Registers: return kRegistersPerThread;
    // CUB picks its block sizes by this, and they must be those that its kernels were built for.
    case PtxVersion: return static_cast<int>(program.module().architecture);
    case BinaryVersion: return kArchitecture;
    case DynamicSharedBytes: return dynamicSharedLimit(call, function);
    case SharedCarveout: return function.sharedCarveout;
    default: return 0;
  }
}

int activeBlocks(Call& call, Function& function, int threads, size_t dynamicBytes) {
  require(threads > 0, "a block needs threads");
  if (threads > threadLimit(call, function) ||
      dynamicBytes > static_cast<size_t>(dynamicSharedLimit(call, function)))
    return 0;
  const runtime::LaunchShape shape{.block = {static_cast<uint32_t>(threads), 1, 1},
                                   .dynamicSharedBytes = static_cast<uint32_t>(dynamicBytes)};
  return static_cast<int>(runtime::blocksPerMultiprocessor(
      *call.settings().device, function.kernel(call).manifest(), shape));
}

runtime::Bytes packArguments(const Manifest& manifest, void** arguments, void** extra) {
  runtime::Bytes packed(manifest.parameterBytes);
  require(arguments == nullptr || extra == nullptr, "the arguments are given twice");
  if (packed.empty()) return packed;
  if (arguments != nullptr) {
    for (const Manifest::Field& field : manifest.parameters)
      std::memcpy(&packed[field.offset], &at(static_cast<char*>(*arguments++)), field.size);
    return packed;
  }
  const void* buffer = nullptr;
  const size_t* size = nullptr;
  for (; extra != nullptr && *extra != nullptr; extra += 2) {
    const auto key = reinterpret_cast<uintptr_t>(extra[0]);
    require(key == kPackedArguments || key == kPackedSize, "a key in 'extra' is unknown");
    if (key == kPackedArguments) buffer = extra[1];
    if (key == kPackedSize) size = static_cast<const size_t*>(extra[1]);
  }
  require(buffer != nullptr && size != nullptr, "the kernel's arguments are missing");
  const Manifest::Field& last = manifest.parameters.back();
  require(*size >= last.offset + last.size, "the packed arguments are too few");
  std::memcpy(packed.data(), buffer, std::min(*size, packed.size()));
  return packed;
}

/// Rejects the launches that real CUDA would reject. `Kernel::launch` checks the Vulkan device's
/// own limits.
void checkShape(Call& call, Function& function, const runtime::LaunchShape& shape) {
  constexpr std::array<uint32_t, 3> kGrid{kGridWidth, kGridHeight, kGridHeight};
  constexpr std::array<uint32_t, 3> kBlock{kThreadsPerBlock, kThreadsPerBlock, kBlockDepth};
  for (size_t axis = 0; axis < 3; ++axis) {
    require(shape.grid[axis] - 1 < kGrid[axis] && shape.block[axis] - 1 < kBlock[axis],
            "the grid or the block is empty or too large");
  }
  require(shape.threadsPerBlock() <= kThreadsPerBlock, "the block has too many threads");
  require(shape.dynamicSharedBytes <= static_cast<uint32_t>(dynamicSharedLimit(call, function)),
          "the launch has more dynamic shared memory than the kernel's attribute allows");
  require(
      !shape.isCooperative || uint64_t{shape.grid[0]} * shape.grid[1] * shape.grid[2] <=
                                  runtime::residentBlocks(*call.settings().device,
                                                          function.kernel(call).manifest(), shape),
      "the device cannot run that many blocks at once", Result::CooperativeLaunchTooLarge);
}

void launch(Call& call, Function& function, const runtime::LaunchShape& shape, Handle stream,
            std::span<const uint8_t> arguments) {
  call.stream(stream);
  checkShape(call, function, shape);
  runtime::Kernel& kernel = function.kernel(call);
  bindTextures(call, function);
  while (const auto work = kernel.compilingFor(shape, arguments)) call.compile(function.name, work);
  call.workIn(stream);
  bool reachesPinned = false;
  const auto start = [&] {
    reachesPinned = kernel.launch(shape, arguments).needs(HostValue::Pinned);
  };
  std::optional<Recorder>& recorder = call.driver.recorder;
  recorder && recorder->wants(function.name)
      ? recorder->record(call, function, shape, arguments, start)
      : start();
  if (std::exchange(call.context().launchMark, call.queue().mark()) == 0)
    logDetail("kernels are running on " + call.settings().device->name);
  if (reachesPinned) noteKernelWrites(call.gpu());
  call.driver.logProfileIfDue();
}

/// Returns whether the attribute makes the launch cooperative, and throws if it is unsupported. The
/// remaining attributes only let work overlap or tune caches, so they can be ignored.
bool checkAttribute(const LaunchAttribute& attribute) {
  enum : int { kCluster = 4, kEvent = 7, kCompletionEvent = 12 };
  const auto& value = attribute.value;
  const bool isRefused = (attribute.id == kCluster && value[0] * value[1] * value[2] > 1) ||
                         attribute.id == kEvent || attribute.id == kCompletionEvent;
  require(!isRefused, "clusters and launch events are not supported", Result::NotSupported);
  return attribute.id == kCooperativeLaunch.id && value[0] != 0;
}

void launch(Call& call, const LaunchConfiguration& how, Handle handle, void** arguments,
            void** extra) {
  runtime::LaunchShape shape{{how.grid.x, how.grid.y, how.grid.z},
                             {how.block.x, how.block.y, how.block.z},
                             how.sharedBytes};
  for (unsigned i = 0; i < how.attributeCount; ++i)
    shape.isCooperative |= checkAttribute((&at(how.attributes))[i]);
  Function& function = findFunction(call, handle);
  launch(call, function, shape, how.stream,
         packArguments(function.kernel(call).manifest(), arguments, extra));
}

Result setArgument(Handle function, unsigned offset, const void* value, size_t bytes,
                   const char* name = __builtin_FUNCTION()) {
  return serve(
      [&](Call& call) {
        runtime::Bytes& arguments = findFunction(call, function).arguments;
        require(uint64_t{offset} + bytes <= limits::kParameterBytes, "the offset is too large");
        arguments.resize(std::max(arguments.size(), offset + bytes));
        std::copy_n(&at(static_cast<const uint8_t*>(value)), bytes, arguments.data() + offset);
      },
      name);
}

}  // namespace

extern "C" {

Result CUDAAPI cuFuncGetAttribute(int* value, KernelAttribute attribute, Handle function) {
  return serve(
      [&](Call& call) { at(value) = valueOf(call, findFunction(call, function), attribute); });
}

Result CUDAAPI cuFuncSetAttribute(Handle function, KernelAttribute attribute, int value) {
  return serve([&](Call& call) {
    auto& changed = findFunction(call, function);
    require(attribute < KernelAttribute::FirstOfClusters, "clusters are not supported",
            Result::NotSupported);
    if (attribute == KernelAttribute::SharedCarveout) {
      require(value >= -1 && value <= 100, "that is no percentage");
      changed.sharedCarveout = value;
      return;
    }
    require(attribute == KernelAttribute::DynamicSharedBytes, "the attribute cannot be set");
    const int most = kSharedPerBlockOptIn - sharedBytesOf(changed.kernel(call).manifest());
    require(value >= 0 && value <= most, "a block cannot have that much shared memory");
    changed.dynamicSharedBytes = value;
  });
}

Result CUDAAPI cuFuncSetCacheConfig(Handle function, int preference) {
  return serve([&](Call& call) {
    findFunction(call, function);
    require(preference >= 0 && preference <= 3, "there is no such preference");
  });
}

Result CUDAAPI cuFuncSetSharedMemConfig(Handle function, int banks) {
  return serve([&](Call& call) {
    findFunction(call, function);
    require(banks >= 0 && banks <= 2, "there is no such bank size");
  });
}

Result CUDAAPI cuFuncGetName(const char** name, Handle function) {
  return serve([&](Call& call) { at(name) = findFunction(call, function).name.c_str(); });
}

Result CUDAAPI cuFuncGetParamInfo(Handle function, size_t index, size_t* offset, size_t* bytes) {
  return serve([&](Call& call) {
    const auto& parameters = findFunction(call, function).kernel(call).manifest().parameters;
    require(index < parameters.size(), "the kernel has no such parameter");
    at(offset) = parameters[index].offset;
    if (bytes != nullptr) *bytes = parameters[index].size;
  });
}

Result CUDAAPI cuFuncLoad(Handle function) {
  return serve([&](Call& call) { findFunction(call, function).kernel(call); });
}

Result CUDAAPI cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Handle function,
                                                           int threads, size_t sharedBytes) {
  return serve([&](Call& call) {
    at(blocks) = activeBlocks(call, findFunction(call, function), threads, sharedBytes);
  });
}

Result CUDAAPI cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Handle function,
                                                                    int threads, size_t sharedBytes,
                                                                    unsigned) {
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}

Result CUDAAPI cuOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, Handle function,
                                                size_t(CUDAAPI* sharedBytesFor)(int),
                                                size_t sharedBytes, int mostThreads) {
  return serve([&](Call& call) {
    auto& kernel = findFunction(call, function);
    require(mostThreads >= 0, "the limit is negative");
    const int limit =
        std::min(threadLimit(call, kernel), mostThreads == 0 ? INT32_MAX : mostThreads);
    int bestBlocks = 0;
    at(blockSize) = 0;
    for (int threads = limit; threads > 0; threads = (threads - 1) / 32 * 32) {
      const int blocks = activeBlocks(
          call, kernel, threads, sharedBytesFor == nullptr ? sharedBytes : sharedBytesFor(threads));
      if (blocks * threads <= bestBlocks * *blockSize) continue;
      bestBlocks = blocks;
      *blockSize = threads;
    }
    at(gridSize) = bestBlocks * valueOf(Attribute::Multiprocessors, *call.settings().device);
  });
}

Result CUDAAPI cuLaunchKernel(Handle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                              unsigned blockX, unsigned blockY, unsigned blockZ,
                              unsigned sharedBytes, Handle stream, void** arguments, void** extra) {
  const LaunchConfiguration how{
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream};
  return serve([&](Call& call) { launch(call, how, function, arguments, extra); });
}

Result CUDAAPI cuLaunchKernelEx(const LaunchConfiguration* configuration, Handle function,
                                void** arguments, void** extra) {
  return serve([&](Call& call) { launch(call, at(configuration), function, arguments, extra); });
}

Result CUDAAPI cuLaunchCooperativeKernel(Handle function, unsigned gridX, unsigned gridY,
                                         unsigned gridZ, unsigned blockX, unsigned blockY,
                                         unsigned blockZ, unsigned sharedBytes, Handle stream,
                                         void** arguments) {
  const LaunchConfiguration how{
      {gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream, &kCooperativeLaunch, 1};
  return serve([&](Call& call) { launch(call, how, function, arguments, nullptr); });
}

// Before CUDA 4, a launch was put together in several calls.

Result CUDAAPI cuFuncSetBlockShape(Handle function, unsigned x, unsigned y, unsigned z) {
  return serve([&](Call& call) { findFunction(call, function).shape.block = {x, y, z}; });
}

Result CUDAAPI cuFuncSetSharedSize(Handle function, unsigned bytes) {
  return serve([&](Call& call) { findFunction(call, function).shape.dynamicSharedBytes = bytes; });
}

Result CUDAAPI cuParamSetSize(Handle function, unsigned bytes) {
  return serve([&](Call& call) {
    require(bytes <= limits::kParameterBytes, "the size is too large");
    findFunction(call, function).arguments.resize(bytes);
  });
}

Result CUDAAPI cuParamSeti(Handle function, unsigned offset, unsigned value) {
  return setArgument(function, offset, &value, sizeof(value));
}

Result CUDAAPI cuParamSetf(Handle function, unsigned offset, float value) {
  return setArgument(function, offset, &value, sizeof(value));
}

Result CUDAAPI cuParamSetv(Handle function, unsigned offset, const void* value, unsigned bytes) {
  return setArgument(function, offset, value, bytes);
}

Result CUDAAPI cuLaunchGridAsync(Handle function, unsigned width, unsigned height, Handle stream) {
  return serve([&](Call& call) {
    auto& launched = findFunction(call, function);
    launched.shape.grid = {width, height, 1};
    size_t size = launched.arguments.size();
    void* extra[] = {std::bit_cast<void*>(kPackedArguments), launched.arguments.data(),
                     std::bit_cast<void*>(kPackedSize), &size, nullptr};
    launch(call, launched, launched.shape, stream,
           packArguments(launched.kernel(call).manifest(), nullptr, extra));
  });
}

Result CUDAAPI cuLaunchGrid(Handle function, unsigned width, unsigned height) {
  return cuLaunchGridAsync(function, width, height, {});
}

Result CUDAAPI cuLaunch(Handle function) { return cuLaunchGrid(function, 1, 1); }

}  // extern "C"

}  // namespace ptxvk::cuda
