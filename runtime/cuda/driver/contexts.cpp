#include <algorithm>

#include "runtime/cuda/driver/call.h"
#include "runtime/cuda/log.h"
#include "translator/limits.h"

namespace ptxvk::cuda {
namespace {

constexpr unsigned kContextFlags = 0xff;
enum Limit : int { kStackLimit, kPrintfLimit, kHeapLimit };
/// Roughly how much `printf` output `Status` can hold between two waits.
constexpr size_t kPrintfBytes = 2 << 20;

/// The primary context's flags, which are kept even while that context does not exist. The driver's
/// lock guards them.
unsigned primaryFlags = 0;

/// Returns null, meaning the current context, if the handle is not that of any context. Numba calls
/// the `_v2` revision of a function with the older revision's arguments, so the context parameter
/// that CUDA 13 added may hold garbage.
Handle knownOrCurrent(const Call& call, Handle context) {
  return context == kPrimary || call.driver.contexts.contains(context) ? context : Handle{};
}

Context& createContext(Call& call, Handle handle, unsigned flags) {
  require((flags & ~kContextFlags) == 0, "a flag is unknown");
  Driver& driver = call.driver;
  if (!driver.gpu) {
    const runtime::Options& options = call.settings().options;
    driver.gpu = std::make_unique<Gpu>(options);
    if (const uint64_t size = driver.gpu->runtime.pool().size();
        size >> 20 < options.poolBytes >> 20 &&
        size < call.settings().device->largestAllocation / 2)
      logDetail("there is room for a pool of only " + std::to_string(size >> 20) + " MiB");
  }
  driver.watchForExit();
  Context& context = driver.contexts[handle];
  context.id = static_cast<uint64_t>(driver.newHandle());
  context.flags = flags;
  context.defaultStream.owner = handle;
  return context;
}

/// Call this only when the device is idle and no other call is waiting.
void removeContext(Driver& driver, Handle handle) {
  Gpu& gpu = *driver.gpu;
  const auto isOwnedObject = [&](const auto& entry) { return entry.second->owner == handle; };
  const auto isOwnedBlock = [&](const auto& entry) { return entry.second.owner == handle; };
  std::erase_if(gpu.imageObjects, isOwnedObject);
  std::erase_if(gpu.objects, isOwnedObject);
  std::erase_if(gpu.deviceBlocks, isOwnedBlock);
  std::erase_if(gpu.hostBlocks, isOwnedBlock);
  driver.contexts.erase(handle);
  gpu.runtime.queue().progress();
  if (!driver.contexts.empty()) return;
  driver.logProfile();
  driver.gpu.reset();
}

/// Waits for the device, but ignores errors. Work on a lost device cannot be waited for, and the
/// program must still be able to destroy its contexts.
void settle(Call& call) {
  try {
    call.waitForQuiet();
  } catch (const vulkan::Error&) {
    resultOfException("destroying a context");
  }
}

/// Calls the destructors of the values that NVIDIA's runtimes have stored in a context. These may
/// still use the context and look up its values, so it must not have been removed yet.
void destroyValues(Call& call, Handle handle) {
  for (const auto& entry : std::map(call.context(handle).values)) {
    const ContextValue& kept = entry.second;
    if (kept.destroy != nullptr)
      call.runUnlocked([&] { kept.destroy(handle, entry.first, kept.value); });
  }
}

void release(Call& call, Handle handle, bool dropsAllReferences) {
  require(handle != Handle{}, "the context is null");
  if (dropsAllReferences || call.context(handle).references == 1) {
    destroyValues(call, handle);
    settle(call);
  }
  if (--call.context(handle).references != 0 && !dropsAllReferences) return;
  removeContext(call.driver, handle);
  ContextStack& stack = ContextStack::get();
  if (handle != kPrimary && stack.top() == handle) --stack.size;
}

Result create(Handle* context, unsigned flags, int device, bool hasRestrictions,
              const char* function = __builtin_FUNCTION()) {
  return serve(
      [&](Call& call) {
        call.checkDevice(device);
        require(!hasRestrictions, "affinities and sharing with graphics are not supported",
                Result::NotSupported);
        Handle& handle = at(context);
        handle = call.driver.newHandle();
        createContext(call, handle, flags);
        ContextStack::get().push(handle);
      },
      function);
}

struct CreationParameters {
  const void* affinities;
  int affinityCount;
  const void* graphics;
};

void checkLimit(int limit) {
  require(limit >= kStackLimit && limit <= kHeapLimit,
          "only the stack, printf and the heap have limits", Result::UnsupportedLimit);
}

}  // namespace

extern "C" {

Result CUDAAPI cuCtxCreate_v2(Handle* context, unsigned flags, int device) {
  return create(context, flags, device, false);
}

Result CUDAAPI cuCtxCreate_v3(Handle* context, const void*, int affinityCount, unsigned flags,
                              int device) {
  return create(context, flags, device, affinityCount != 0);
}

Result CUDAAPI cuCtxCreate_v4(Handle* context, const CreationParameters* more, unsigned flags,
                              int device) {
  return create(context, flags, device,
                more != nullptr && (more->affinityCount != 0 || more->graphics != nullptr));
}

Result CUDAAPI cuCtxDestroy_v2(Handle context) {
  return serve([&](Call& call) {
    require(context != kPrimary, "a primary context is released, not destroyed",
            Result::InvalidContext);
    release(call, context, true);
  });
}

Result CUDAAPI cuCtxAttach(Handle* context, unsigned flags) {
  return serve([&](Call& call) {
    require(flags == 0, "the flags must be 0");
    at(context) = ContextStack::get().top();
    ++call.context().references;
  });
}

Result CUDAAPI cuCtxDetach(Handle context) {
  return serve([&](Call& call) { release(call, context, false); });
}

Result CUDAAPI cuDevicePrimaryCtxRetain(Handle* context, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    at(context) = kPrimary;
    if (call.driver.contexts.contains(kPrimary)) {
      ++call.context(kPrimary).references;
    } else {
      createContext(call, kPrimary, primaryFlags);
    }
  });
}

Result CUDAAPI cuDevicePrimaryCtxRelease_v2(int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    release(call, kPrimary, false);
  });
}

Result CUDAAPI cuDevicePrimaryCtxReset_v2(int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    if (call.driver.contexts.contains(kPrimary)) destroyValues(call, kPrimary);
    settle(call);
    primaryFlags = 0;
    if (!call.driver.contexts.contains(kPrimary)) return;
    const unsigned references = call.context(kPrimary).references;
    removeContext(call.driver, kPrimary);
    createContext(call, kPrimary, primaryFlags).references = references;
  });
}

Result CUDAAPI cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    require((flags & ~kContextFlags) == 0, "a flag is unknown");
    primaryFlags = flags;
    if (call.driver.contexts.contains(kPrimary)) call.context(kPrimary).flags = flags;
  });
}

Result CUDAAPI cuDevicePrimaryCtxGetState(int device, unsigned* flags, int* isActive) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    at(flags) = primaryFlags;
    at(isActive) = call.driver.contexts.contains(kPrimary) ? 1 : 0;
  });
}

Result CUDAAPI cuCtxGetCurrent(Handle* context) {
  return serve([&](Call& call) {
    call.checkDevice(0);
    at(context) = ContextStack::get().top();
  });
}

Result CUDAAPI cuCtxSetCurrent(Handle context) {
  return serve([&](Call& call) {
    call.checkDevice(0);
    // A released primary context may be made current, and retained again later.
    if (context != Handle{} && context != kPrimary) call.context(context);
    ContextStack& stack = ContextStack::get();
    if (stack.size != 0) --stack.size;
    if (context != Handle{}) stack.push(context);
  });
}

Result CUDAAPI cuCtxPushCurrent_v2(Handle context) {
  return serve([&](Call& call) {
    require(context != Handle{}, "the context is null");
    call.context(context);
    ContextStack::get().push(context);
  });
}

Result CUDAAPI cuCtxPopCurrent_v2(Handle* context) {
  return serve([&](Call& call) {
    call.checkDevice(0);
    ContextStack& stack = ContextStack::get();
    require(stack.size != 0, "no context is current", Result::InvalidContext);
    if (context != nullptr) *context = stack.top();
    --stack.size;
  });
}

Result CUDAAPI cuCtxGetDevice_v2(int* device, Handle context) {
  return serve([&](Call& call) {
    call.checkDevice(0);
    context = knownOrCurrent(call, context);
    // NVIDIA's runtimes ask this to learn whether a context is current, so that is not logged. They
    // also ask it of the primary context before they retain it.
    const Handle wanted = context == Handle{} ? ContextStack::get().top() : context;
    if (wanted == Handle{}) throw Failure{Result::InvalidContext};
    if (wanted != kPrimary) call.context(context);
    at(device) = 0;
  });
}

Result CUDAAPI cuCtxGetDevice(int* device) { return cuCtxGetDevice_v2(device, {}); }

Result CUDAAPI cuCtxGetId(Handle context, uint64_t* id) {
  return serve([&](Call& call) { at(id) = call.context(context).id; });
}

Result CUDAAPI cuCtxGetFlags(unsigned* flags) {
  return serve([&](Call& call) { at(flags) = call.context().flags; });
}

Result CUDAAPI cuCtxGetApiVersion(Handle context, unsigned* version) {
  return serve([&](Call& call) {
    // The last version that changed what a context is.
    constexpr unsigned kContextVersion = 3020;
    call.context(context);
    at(version) = kContextVersion;
  });
}

Result CUDAAPI cuCtxSynchronize_v2(Handle context) {
  return serve([&](Call& call) {
    context = knownOrCurrent(call, context);
    call.context(context);
    call.waitFor(call.driver.gpu->runtime.queue().mark());
    if (const Result fault = call.context(context).fault; fault != Result::Success)
      throw Failure{fault};
  });
}

Result CUDAAPI cuCtxSynchronize() { return cuCtxSynchronize_v2({}); }

Result CUDAAPI cuCtxGetLimit(size_t* value, int limit) {
  return serve([&](Call& call) {
    const runtime::Context& device = call.runtime();
    checkLimit(limit);
    at(value) = limit == kStackLimit  ? device.translation.stackBytes
                : limit == kHeapLimit ? static_cast<size_t>(device.heapBytes)
                                      : kPrintfBytes;
  });
}

// CUDA lets a driver round a limit, and has programs read back what they got.
Result CUDAAPI cuCtxSetLimit(int limit, size_t value) {
  return serve([&](Call& call) {
    runtime::Context& device = call.runtime();
    uint32_t& stack = device.translation.stackBytes;
    checkLimit(limit);
    if (limit == kHeapLimit) {
      require(!device.hasHeap(), "a kernel has used the heap already");
      require(value < device.pool().unusedBytes() &&
                  abi::memoryForHeap(value) < device.pool().unusedBytes(),
              "the heap does not fit the pool; raise PTXVK_POOL_SIZE", Result::OutOfMemory);
      device.heapBytes = value;
    }
    if (limit != kStackLimit) return;
    require(value <= limits::kLocalBytesPerThread, "the stack is too large");
    stack = std::max(stack, static_cast<uint32_t>(ir::alignUp(value, 16)));
  });
}

Result CUDAAPI cuCtxGetCacheConfig(int* preference) {
  return serve([&](Call& call) { at(preference) = call.context().cachePreference; });
}

Result CUDAAPI cuCtxSetCacheConfig(int preference) {
  return serve([&](Call& call) {
    require(preference >= 0 && preference <= 3, "there is no such preference");
    call.context().cachePreference = preference;
  });
}

Result CUDAAPI cuCtxGetSharedMemConfig(int* banks) {
  return serve([&](Call& call) { at(banks) = call.context().sharedBanks; });
}

Result CUDAAPI cuCtxSetSharedMemConfig(int banks) {
  return serve([&](Call& call) {
    require(banks >= 0 && banks <= 2, "there is no such bank size");
    call.context().sharedBanks = std::max(banks, 1);
  });
}

Result CUDAAPI cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return serve([&](Call& call) {
    call.context();
    if (least != nullptr) *least = 0;
    if (greatest != nullptr) *greatest = 0;
  });
}

}  // extern "C"

}  // namespace ptxvk::cuda
