// Chooses a GPU as NVIDIA's PhysXDevice.dll does, and is built under that name.
#include <cstdint>

#include "tests/windows/expect.h"

namespace ptxvk::test {
namespace {

struct Gpu {
  void* handle;
  uint32_t flags;
};

template <typename... Arguments>
int callNvapi(HMODULE nvapi, uint32_t id, Arguments... arguments) {
  void* function =
      reinterpret_cast<void* (*)(uint32_t)>(exportOf(nvapi, "nvapi_QueryInterface"))(id);
  EXPECT(function != nullptr);
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

Gpu onlyGpu(HMODULE nvapi) {
  struct {
    uint32_t version, count;
    Gpu gpus[8];
  } list{sizeof(list) | 1 << 16};
  EXPECT_OK(callNvapi(nvapi, 0x5786CC6E, &list));
  EXPECT(list.count == 1);

  Gpu same{};
  struct {
    uint32_t version, count;
    Gpu* gpus;
  } newer{sizeof(newer) | 2 << 16};
  EXPECT_OK(callNvapi(nvapi, 0x36E39E6B, &newer));
  EXPECT(newer.count == 1);
  newer.gpus = &same;
  // To the older function, the newest PhysXDevice passes a pointer that it has never set.
  callNvapi(nvapi, 0x5786CC6E, &newer);
  EXPECT(same.handle == nullptr);
  EXPECT_OK(callNvapi(nvapi, 0x36E39E6B, &newer));
  EXPECT(same.handle == list.gpus[0].handle && same.flags == list.gpus[0].flags);
  return same;
}

}  // namespace

/// -1 if physics would stay on the CPU.
extern "C" __declspec(dllexport) int chooseCudaDevice() {
  const HMODULE nvapi = loadFromSystemFolder(kNvapi);
  const Library driver{loadFromSystemFolder("nvcuda.dll")};
  if (nvapi == nullptr || driver.module == nullptr) return -1;
  EXPECT_OK(callNvapi(nvapi, 0x0150E828));
  uint32_t version = 0;
  char branch[64]{};
  EXPECT_OK(callNvapi(nvapi, 0x2926AAAD, &version, &branch));
  EXPECT(version > 30000 && branch[0] == 'r');

  const Gpu gpu = onlyGpu(nvapi);
  constexpr uint32_t kCapableAndEnabled = 3;
  EXPECT((gpu.flags & kCapableAndEnabled) == kCapableAndEnabled);
  uint32_t id = 0;
  void* handle = nullptr;
  EXPECT_OK(callNvapi(nvapi, 0x6533EA3E, gpu.handle, &id));
  EXPECT_OK(callNvapi(nvapi, 0x5380AD1A, id, &handle));
  EXPECT(handle == gpu.handle);

  uint32_t known = 0;
  EXPECT_OK(driver.call("cuInit", 0));
  EXPECT_OK(driver.call("cuDeviceGetAttribute", &known, 0x20080402, 0));
  EXPECT_OK(callNvapi(nvapi, 0xD22BDD7E));
  return known == id ? 0 : -1;
}

}  // namespace ptxvk::test
