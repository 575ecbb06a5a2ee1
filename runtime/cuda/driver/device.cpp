#include "runtime/cuda/driver/device.h"

#include <algorithm>
#include <cstring>

#include "runtime/core/residency.h"
#include "runtime/cuda/driver/call.h"
#include "runtime/cuda/log.h"

namespace ptxvk::cuda {
namespace {

int reportedMultiprocessors(const vulkan::DeviceInfo& device) {
  constexpr uint32_t kFewest = 2;
  if (const uint32_t known = runtime::multiprocessorsOf(device))
    return static_cast<int>(std::max(kFewest, known));
  // Programs size their grids by it, so a guess errs on the large side.
  constexpr int kDiscrete = 64;
  constexpr int kIntegrated = 16;
  return device.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? kDiscrete : kIntegrated;
}

struct OldProperties {
  int threadsPerBlock, block[3], grid[3], sharedPerBlock, constantBytes, warpSize, pitch;
  int registersPerBlock, clockRate, textureAlignment;
};

}  // namespace

int valueOf(Attribute attribute, const vulkan::DeviceInfo& device) {
  using enum Attribute;
  struct Row {
    Attribute first;
    std::array<int, 3> values;
  };
  constexpr int kIsWide = kAddressSize == 64 ? 1 : 0;
  constexpr int kGigahertz = 1'000'000;
  const int flat = static_cast<int>(device.limits.maxImageDimension2D);
  const int solid = static_cast<int>(device.limits.maxImageDimension3D);
  const int layers = static_cast<int>(device.limits.maxImageArrayLayers);
  const int multiprocessors = reportedMultiprocessors(device);
  const bool isCountTrue = multiprocessors == static_cast<int>(runtime::multiprocessorsOf(device));
  const Row rows[] = {{ThreadsPerBlock, {kThreadsPerBlock}},
                      {BlockSize, {kThreadsPerBlock, kThreadsPerBlock, kBlockDepth}},
                      {GridSize, {kGridWidth, kGridHeight, kGridHeight}},
                      {SharedPerBlock, {kSharedPerBlock}},
                      {ConstantBytes, {65536}},
                      {WarpSize, {32}},
                      {Pitch, {INT32_MAX}},
                      {RegistersPerBlock, {kRegistersPerMultiprocessor}},
                      {ClockRate, {kGigahertz}},
                      {TextureAlignment, {256}},
                      {Multiprocessors, {multiprocessors}},
                      // Every GPU's driver resets it when a dispatch takes some seconds.
                      {Timeout, {device.type == VK_PHYSICAL_DEVICE_TYPE_CPU ? 0 : 1}},
                      {MapsHostMemory, {1}},
                      {Texture1D, {flat}},
                      {Texture2D, {flat, flat}},
                      {Texture3D, {solid, solid, solid}},
                      {Texture2DLayered, {flat, flat, layers}},
                      {SurfaceAlignment, {256}},
                      {MemoryClockRate, {kGigahertz}},
                      {MemoryBusWidth, {256}},
                      {CacheBytes, {4 << 20}},
                      {ThreadsPerMultiprocessor, {kThreadsPerMultiprocessor}},
                      {UnifiedAddressing, {kIsWide}},
                      {Texture1DLayered, {flat, layers}},
                      {Texture2DGather, {flat, flat}},
                      {Texture3DAlternate, {solid, solid, solid}},
                      {TexturePitchAlignment, {32}},
                      {TextureCube, {flat}},
                      {TextureCubeLayered, {flat, layers / 6 * 6}},
                      {Surface1D, {flat}},
                      {Surface2D, {flat, flat}},
                      {Surface3D, {solid, solid, solid}},
                      {Surface1DLayered, {flat, layers}},
                      {Surface2DLayered, {flat, flat, layers}},
                      {SurfaceCube, {flat}},
                      {SurfaceCubeLayered, {flat, layers / 6 * 6}},
                      {Texture1DLinear, {1 << 28}},
                      {Texture2DLinear, {131072, 65000, 2097120}},
                      {Texture2DMipmapped, {flat, flat}},
                      {Major, {kArchitecture / 10}},
                      {Minor, {kArchitecture % 10}},
                      {Texture1DMipmapped, {flat}},
                      {SharedPerMultiprocessor, {kSharedPerMultiprocessor}},
                      {RegistersPerMultiprocessor, {kRegistersPerMultiprocessor}},
                      {ManagedMemory, {kIsWide}},
                      {DoublePrecisionRatio, {32}},
                      {ConcurrentManagedAccess, {kIsWide}},
                      {CooperativeLaunch, {isCountTrue ? 1 : 0}},
                      {SharedPerBlockOptIn, {kSharedPerBlockOptIn}},
                      {HostRegister, {1}},
                      {BlocksPerMultiprocessor, {kBlocksPerMultiprocessor}}};
  int value = 0;
  for (const Row& row : rows) {
    const auto index = static_cast<unsigned>(attribute) - static_cast<unsigned>(row.first);
    if (index < row.values.size()) value = row.values[index];
  }
  return value;
}

size_t totalMemoryOf(const vulkan::DeviceInfo& device) {
  return static_cast<size_t>(std::min<uint64_t>(device.memoryBytes, SIZE_MAX));
}

extern "C" {

Result CUDAAPI cuInit(unsigned flags) {
  return serve([&](Call& call) {
    require(flags == 0, "the flags must be 0");
    if (call.driver.settings) return;
    try {
      call.driver.settings = readSettings();
    } catch (const std::runtime_error& error) {
      throw Failure{Result::NoDevice, std::string("the program gets no GPU: ") + error.what()};
    }
    call.driver.start();
    const Settings& settings = call.settings();
    logDetail("using " + settings.device->name + " with " +
              std::string(nameOf(settings.options.translation.math)) + " math");
  });
}

Result CUDAAPI cuDriverGetVersion(int* version) {
  return serve([&](Call&) { at(version) = kDriverVersion; });
}

Result CUDAAPI cuDeviceGetCount(int* count) {
  return serve([&](Call& call) {
    call.checkDevice(0);
    at(count) = 1;
  });
}

Result CUDAAPI cuDeviceGet(int* device, int ordinal) {
  return serve([&](Call& call) {
    call.checkDevice(ordinal);
    at(device) = ordinal;
  });
}

Result CUDAAPI cuDeviceGetName(char* name, int size, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    require(name != nullptr && size > 0, "there is no room for the name");
    name[call.settings().device->name.copy(name, static_cast<size_t>(size) - 1)] = '\0';
  });
}

Result CUDAAPI cuDeviceGetUuid(void* uuid, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    vkGetPhysicalDeviceProperties2(call.settings().device->handle, &properties);
    std::memcpy(&at(static_cast<char*>(uuid)), ids.deviceUUID, VK_UUID_SIZE);
  });
}

Result CUDAAPI cuDeviceGetAttribute(int* value, Attribute attribute, int device) {
  return serve([&](Call& call) {
    if (attribute == Attribute::NvapiHandle && device == 0) {
      // PhysXDevice may ask before `cuInit`.
      at(value) = kNvapiHandle;
      return;
    }
    call.checkDevice(device);
    require(attribute >= Attribute::ThreadsPerBlock && attribute < Attribute::End,
            "there is no such attribute");
    at(value) = valueOf(attribute, *call.settings().device);
  });
}

Result CUDAAPI cuDeviceGetProperties(OldProperties* properties, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    // The fields are the first attributes, in their order.
    std::array<int, sizeof(OldProperties) / sizeof(int)> values{};
    int number = 0;
    for (int& value : values) value = valueOf(Attribute{++number}, *call.settings().device);
    std::memcpy(&at(properties), values.data(), sizeof(values));
  });
}

Result CUDAAPI cuDeviceComputeCapability(int* major, int* minor, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    at(major) = kArchitecture / 10;
    at(minor) = kArchitecture % 10;
  });
}

Result CUDAAPI cuDeviceTotalMem_v2(size_t* bytes, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    at(bytes) = totalMemoryOf(*call.settings().device);
  });
}

Result CUDAAPI cuDeviceCanAccessPeer(int* can, int device, int peer) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    call.checkDevice(peer);
    at(can) = 0;
  });
}

}  // extern "C"

}  // namespace ptxvk::cuda
