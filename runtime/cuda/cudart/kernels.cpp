// Launches, and what can be asked about a kernel.
#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/cuda/cudart/registry.h"

namespace ptxvk::cuda::cudart {
namespace {

/// The launch configurations that `<<<...>>>` has set up. They form a stack, because evaluating a
/// launch's argument may make another launch. This has no destructor, because MinGW's 32-bit
/// runtime mishandles the destructors of thread-local objects.
struct PendingLaunches {
  static PendingLaunches& get() {
    thread_local PendingLaunches pending{};
    return pending;
  }

  Launch pop() {
    require(count != 0, "no launch has been configured", Result::MissingConfiguration);
    return launches[--count];
  }

  std::array<Launch, 32> launches;
  size_t count;
  /// The arguments from `cudaSetupArgument`. The compilers that use that function allowed no more
  /// bytes than this.
  std::array<char, 4096> arguments;
  size_t argumentBytes;
};

Result launch(const void* stub, const Launch& how, void** arguments, void** extra = nullptr) {
  const Handle function = functionOf(stub);
  const auto fits = [](unsigned size, unsigned most) { return size != 0 && size <= most; };
  const auto [x, y, z] = how.block;
  require(fits(how.grid.x, kGridWidth) && fits(how.grid.y, kGridHeight) &&
              fits(how.grid.z, kGridHeight) && fits(x, kThreadsPerBlock) &&
              fits(y, kThreadsPerBlock) && fits(z, kBlockDepth) &&
              fits(x * y * z, kThreadsPerBlock),
          "the grid or the block is empty or too large", Result::InvalidConfiguration);
  const LaunchConfiguration configuration{
      how.grid,
      how.block,
      static_cast<unsigned>(std::min<size_t>(how.sharedBytes, INT32_MAX)),
      how.stream,
      how.attributes,
      how.attributeCount};
  return cuLaunchKernelEx(&configuration, function, arguments, extra);
}

}  // namespace

extern "C" {

Error CUDAAPI cudaConfigureCall(Dim3 grid, Dim3 block, size_t sharedBytes, Handle stream) {
  return serve<Needs::Nothing>([&] {
    PendingLaunches& pending = PendingLaunches::get();
    require(pending.count < pending.launches.size(), "too many launches are nested",
            Result::InvalidConfiguration);
    pending.launches[pending.count++] = {grid, block, sharedBytes, stream};
  });
}

Error CUDAAPI __cudaPopCallConfiguration(Dim3* grid, Dim3* block, size_t* sharedBytes,
                                         Handle* stream) {
  return serve<Needs::Nothing>([&] {
    const Launch how = PendingLaunches::get().pop();
    at(grid) = how.grid;
    at(block) = how.block;
    at(sharedBytes) = how.sharedBytes;
    at(stream) = how.stream;
  });
}

Error CUDAAPI cudaSetupArgument(const char* value, size_t size, size_t offset) {
  return serve<Needs::Nothing>([&] {
    PendingLaunches& pending = PendingLaunches::get();
    const size_t room = pending.arguments.size();
    require(offset <= room && size <= room - offset, "the arguments are too large");
    std::memcpy(pending.arguments.data() + offset, &at(value), size);
    pending.argumentBytes = std::max(pending.argumentBytes, offset + size);
  });
}

Error CUDAAPI cudaLaunch(const void* stub) {
  return serve<Needs::Nothing>([&] {
    PendingLaunches& pending = PendingLaunches::get();
    size_t size = pending.argumentBytes;
    pending.argumentBytes = 0;
    const Launch how = pending.pop();
    void* extra[] = {std::bit_cast<void*>(kPackedArguments), pending.arguments.data(),
                     std::bit_cast<void*>(kPackedSize), &size, nullptr};
    useContext();
    return launch(stub, how, nullptr, extra);
  });
}

Error CUDAAPI cudaLaunchKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments,
                               size_t sharedBytes, Handle stream) {
  return serve([&] { return launch(stub, {grid, block, sharedBytes, stream}, arguments); });
}

Error CUDAAPI cudaLaunchCooperativeKernel(const void* stub, Dim3 grid, Dim3 block, void** arguments,
                                          size_t sharedBytes, Handle stream) {
  return serve([&] {
    return launch(stub, {grid, block, sharedBytes, stream, &kCooperativeLaunch, 1}, arguments);
  });
}

Error CUDAAPI cudaLaunchKernelExC(const Launch* how, const void* stub, void** arguments) {
  return serve([&] { return launch(stub, at(how), arguments); });
}

Error CUDAAPI cudaFuncGetAttributes(KernelAttributes* attributes, const void* stub) {
  return serve([&] {
    using enum KernelAttribute;
    const auto get = [function = functionOf(stub)](KernelAttribute attribute) {
      int value = 0;
      check(cuFuncGetAttribute(&value, attribute, function));
      return value;
    };
    const auto size = [&](KernelAttribute attribute) {
      return static_cast<size_t>(get(attribute));
    };
    const KernelAttributes all{size(SharedBytes),    size(ConstantBytes), size(LocalBytes),
                               get(ThreadsPerBlock), get(Registers),      get(PtxVersion),
                               get(BinaryVersion),   get(CachesGlobals),  get(DynamicSharedBytes),
                               get(SharedCarveout)};
    std::memcpy(&at(attributes), &all,
                kRuntimeVersion >= 12000 ? sizeof(all) : offsetof(KernelAttributes, clusters));
  });
}

Error CUDAAPI cudaFuncSetAttribute(const void* stub, KernelAttribute attribute, int value) {
  return serve([&] { return cuFuncSetAttribute(functionOf(stub), attribute, value); });
}

Error CUDAAPI cudaFuncSetCacheConfig(const void* stub, int preference) {
  return serve([&] { return cuFuncSetCacheConfig(functionOf(stub), preference); });
}

Error CUDAAPI cudaFuncSetSharedMemConfig(const void* stub, int banks) {
  return serve([&] { return cuFuncSetSharedMemConfig(functionOf(stub), banks); });
}

Error CUDAAPI cudaFuncGetName(const char** name, const void* stub) {
  return serve([&] { return cuFuncGetName(name, functionOf(stub)); });
}

Error CUDAAPI cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* stub,
                                                            int threads, size_t sharedBytes) {
  return serve([&] {
    return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, functionOf(stub), threads,
                                                       sharedBytes);
  });
}

Error CUDAAPI cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* stub,
                                                                     int threads,
                                                                     size_t sharedBytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, threads, sharedBytes);
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
