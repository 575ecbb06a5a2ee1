// Uses nvcuda.dll as APEX and NVIDIA's runtimes do: through export tables and mapped memory.
#include <algorithm>

#include "tests/cuda/kernels.h"
#include "tests/windows/expect.h"

namespace ptxvk::test {
namespace {

constexpr Guid kModuleTable{0x6B, 0xD5, 0xFB, 0x6C, 0x5B, 0xF4, 0xE7, 0x4A,
                            0x89, 0x87, 0xD9, 0x39, 0x12, 0xFD, 0x9D, 0xF9};
constexpr Guid kStorageTable{0xC6, 0x93, 0x33, 0x6E, 0x11, 0x21, 0xDF, 0x11,
                             0xA8, 0xC3, 0x68, 0xF3, 0x55, 0xD8, 0x95, 0x93};
constexpr int kNotSupported = 801;

void* loadAdd(const Library& driver) {
  const std::string text = kernelsText();
  const struct {
    uint32_t magic, version;
    const char* image;
  } wrapper{0x466243B1, 1, text.c_str()};
  void* const* table = exportTable(driver, kModuleTable);
  EXPECT(reinterpret_cast<uintptr_t>(table[0]) == 13 * sizeof(void*));
  void* module = nullptr;
  void* add = nullptr;
  EXPECT_OK(callCuda(table[1], &module, &wrapper));
  EXPECT_OK(driver.call("cuModuleGetFunction", &add, module, "add"));
  return add;
}

void launchAdd(const Library& driver, void* add, uintptr_t values, int amount) {
  void* arguments[] = {&values, &amount};
  EXPECT_OK(driver.call("cuLaunchKernel", add, 1, 1, 1, 4, 1, 1, 0, nullptr, &arguments, nullptr));
}

void checkMappedMemory(const Library& driver, void* add) {
  constexpr unsigned kMapped = 2;
  uintptr_t onDevice = 0;
  EXPECT_OK(driver.call("cuMemAlloc_v2", &onDevice, size_t{16}));
  // This is compiled before any memory is mapped.
  launchAdd(driver, add, onDevice, 1);

  int* host = nullptr;
  uintptr_t mapped = 0;
  EXPECT_OK(driver.call("cuMemHostAlloc", &host, size_t{64}, kMapped));
  EXPECT_OK(driver.call("cuMemHostGetDevicePointer_v2", &mapped, host + 4, 0));
  std::fill_n(host, 16, 10);
  launchAdd(driver, add, mapped, 5);
  launchAdd(driver, add, onDevice, 1);
  // An upload must see what the kernel before it writes.
  EXPECT_OK(driver.call("cuMemcpyHtoDAsync_v2", onDevice + 4, host + 4, size_t{4}, nullptr));
  EXPECT_OK(driver.call("cuMemcpyDtoD_v2", mapped + 16, onDevice, size_t{8}));
  EXPECT_OK(driver.call("cuCtxSynchronize"));
  EXPECT(host[3] == 10 && host[4] == 15 && host[7] == 15);
  EXPECT(host[8] == 2 && host[9] == 15 && host[10] == 10);

  constexpr int kHostPointer = 4;
  uintptr_t start = 0;
  int* again = nullptr;
  EXPECT_OK(driver.call("cuMemGetAddressRange_v2", &start, nullptr, mapped));
  EXPECT_OK(driver.call("cuPointerGetAttribute", &again, kHostPointer, mapped));
  EXPECT(start == mapped - 16 && start % 4096 == 0 && again == host + 4);
  EXPECT_OK(driver.call("cuMemFreeHost", host));
  EXPECT(driver.call("cuMemGetAddressRange_v2", &start, nullptr, mapped) != 0);
}

/// Each must take its own arguments off the stack, or this function could not return.
void checkUnservedFunctions(const Library& driver) {
  for (int i = 0; i < 1000; ++i) {
    EXPECT(driver.call("cuD3D9CtxCreate_v2", nullptr, nullptr, 0, nullptr) == kNotSupported);
    EXPECT(driver.call("cuD3D11GetDevice", nullptr, nullptr) == kNotSupported);
    EXPECT(driver.call("cuGraphicsD3D10RegisterResource", nullptr, nullptr, 0) == kNotSupported);
  }
}

void checkStorage(const Library& driver, void* context) {
  void* const* table = exportTable(driver, kStorageTable);
  int key = 0;
  bool isDestroyed = false;
  void* found = nullptr;
  using Destructor = void(__stdcall*)(void*, void*, bool*);
  const Destructor destroy = [](void*, void*, bool* flag) __stdcall { *flag = true; };
  EXPECT_OK(callCuda(table[0], nullptr, &key, &isDestroyed, destroy));
  EXPECT_OK(callCuda(table[2], &found, context, &key));
  EXPECT(found == &isDestroyed && !isDestroyed);
  EXPECT_OK(driver.call("cuCtxDetach", context));
  EXPECT(isDestroyed);
}

}  // namespace
}  // namespace ptxvk::test

int main() {
  using namespace ptxvk::test;
  const Library driver{loadFromSystemFolder("nvcuda.dll")};
  void* context = nullptr;
  EXPECT_OK(driver.call("cuInit", 0));
  EXPECT_OK(callCuda(exportTable(driver, kContextTable)[1], &context, 8, 0));
  checkMappedMemory(driver, loadAdd(driver));
  checkUnservedFunctions(driver);
  checkStorage(driver, context);
  std::puts("All checks passed.");
}
