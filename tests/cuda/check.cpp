// A program of CUDA 9.2's time. It is built for Windows, where it checks the DLLs, and for Linux,
// against a runtime of that version.
#include <bit>
#include <cstdio>
#include <cstdlib>

#include "tests/cuda/functions.h"
#include "tests/cuda/kernels.h"
#include "tests/cuda/leaks.h"

#define EXPECT(condition) expect(condition, #condition)
#define EXPECT_OK(call) expect(static_cast<int>(call) == 0, #call)

namespace ptxvk::cuda::cudart {
namespace {

void expect(bool holds, const char* text) {
  if (holds) return;
  std::printf("Failed: %s\n", text);
  std::exit(1);
}

struct Properties {
  char name[256];
  size_t memory, sharedPerBlock;
  int registers, warpSize;
  size_t pitch;
  int threadsPerBlock, block[3], grid[3], clockRate;
  size_t constantBytes;
  int major, minor;
  char rest[512];
};

void checkDevice() {
  Properties properties{};
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  std::printf("Device: %s\n", properties.name);
  EXPECT(properties.warpSize == 32 && properties.major == 8);
  int version = 0;
  EXPECT(cudaRuntimeGetVersion(&version) == 0 && version == 9020);
}

void checkOldErrorNumbers() {
  EXPECT(cudaSetDevice(1) == 10);
  EXPECT(cudaMalloc(nullptr, 4) == 11);
  EXPECT(std::string(cudaGetErrorName(30)) == "cudaErrorUnknown");
  // On Windows, these two must also take their arguments off the stack.
  for (int i = 0; i < 1000; ++i) {
    EXPECT(cudaGraphicsGLRegisterBuffer(nullptr, 0, 0) == 71);
    EXPECT(cuGraphCreate(nullptr, 0) == Result::NotSupported);
  }
}

void checkLaunches() {
  static const std::string kText = test::kernelsText();
  const char* add = "add";
  const char* fetch = "fetch";
  void* binary = __cudaRegisterFatBinary(kText.c_str());
  for (const char* name : {add, fetch})
    __cudaRegisterFunction(binary, name, name, name, -1, {}, {}, {}, {}, {});
  KernelAttributes attributes{.clusters = {-1}};
  EXPECT_OK(cudaFuncGetAttributes(&attributes, add));
  EXPECT(attributes.ptxVersion == 35 && attributes.clusters[0] == -1);

  void* pinned = nullptr;
  void* values = nullptr;
  EXPECT_OK(cudaMallocHost(&pinned, 4));
  EXPECT_OK(cudaMalloc(&values, 32));
  int& word = *static_cast<int*>(pinned) = 40;
  const int amount = 2;
  EXPECT_OK(cudaMemcpy(values, &word, 4, kHostToDevice));
  EXPECT_OK(__cudaPushCallConfiguration({1, 1, 1}, {1, 1, 1}, 0, {}));
  EXPECT_OK(cudaSetupArgument(&values, sizeof(void*), 0));
  EXPECT_OK(cudaSetupArgument(&amount, 4, sizeof(void*)));
  EXPECT_OK(cudaLaunch(add));
  EXPECT_OK(cudaMemcpy(&word, values, 4, kDeviceToHost));
  EXPECT(word == 42);

  float texel = 1.5;
  ResourceOf<Channels> resource{kLinearResource};
  resource.memory = {reinterpret_cast<DevicePointer>(values) + 16,
                     cudaCreateChannelDesc(32, 0, 0, 0, Channels::kFloat), 4};
  EXPECT_OK(cuMemcpyHtoD_v2(resource.memory.start, &texel, 4));
  const TextureSettings settings{};
  uint64_t texture = 0;
  EXPECT_OK(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
  void* arguments[] = {&values, &texture};
  EXPECT_OK(cudaLaunchKernel(fetch, {1, 1, 1}, {1, 1, 1}, arguments, 0, {}));
  EXPECT_OK(cudaDestroyTextureObject(texture));
  EXPECT_OK(cudaStreamAddCallback(
      {}, [](Handle, Error, void* flag) CUDAAPI { *static_cast<int*>(flag) = 1; }, &word, 0));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT(word == 1);
  EXPECT_OK(cudaMemcpy(&word, values, 4, kDeviceToHost));
  EXPECT(std::bit_cast<float>(word) == texel);
}

/// As legacy PhysX launches.
void checkPackedArguments() {
  Handle context{};
  Handle module{};
  Handle add{};
  struct {
    DevicePointer values;
    int amount;
  } packed{0, 3};
  size_t size = sizeof(packed);
  void* extra[] = {std::bit_cast<void*>(kPackedArguments), &packed,
                   std::bit_cast<void*>(kPackedSize), &size, nullptr};
  int value = 0;
  EXPECT_OK(cuCtxCreate_v2(&context, 0, 0));
  EXPECT_OK(cuModuleLoadData(&module, test::kernelsText().c_str()));
  EXPECT_OK(cuModuleGetFunction(&add, module, "add"));
  EXPECT_OK(cuMemAlloc_v2(&packed.values, 4));
  EXPECT_OK(cuMemsetD32_v2(packed.values, 4, 1));
  EXPECT_OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, extra));
  EXPECT_OK(cuMemcpyDtoH_v2(&value, packed.values, 4));
  EXPECT(value == 7);
  EXPECT_OK(cuCtxDetach(context));

  void* function = nullptr;
  EXPECT_OK(cuGetProcAddress_v2("cuMemAlloc", &function, 9020, 0, nullptr));
  EXPECT(function != nullptr);
}

}  // namespace
}  // namespace ptxvk::cuda::cudart

int main() {
  using namespace ptxvk::cuda::cudart;
  checkDevice();
  checkOldErrorNumbers();
  checkLaunches();
  checkPackedArguments();
  ptxvk::test::checkForLeaks();
  std::puts("All checks passed.");
}
