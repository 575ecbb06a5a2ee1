#pragma once

#include <gmock/gmock.h>

#include <vector>

#include "tests/cuda/functions.h"
#include "tests/cuda/kernels.h"

#define EXPECT_OK(call) EXPECT_EQ(static_cast<int>(call), 0)
#define ASSERT_OK(call) ASSERT_EQ(static_cast<int>(call), 0)

namespace ptxvk::cuda {

using Ints = std::vector<int>;
using Floats = std::vector<float>;

/// A context of its own, with the module of `kernels.h`.
class Driver : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_OK(cuInit(0));
    ASSERT_OK(cuCtxCreate_v2(&context, 0, 0));
    ASSERT_OK(cuModuleLoadData(&module, test::kernelsText().c_str()));
  }
  void TearDown() override { EXPECT_OK(cuCtxDestroy_v2(context)); }

  Handle kernel(const char* name) const {
    Handle function{};
    EXPECT_OK(cuModuleGetFunction(&function, module, name));
    return function;
  }

  template <typename... Arguments>
  Result launch(const char* name, unsigned threads, Handle stream, Arguments... arguments) const {
    void* pointers[] = {&arguments..., nullptr};
    return cuLaunchKernel(kernel(name), 1, 1, 1, threads, 1, 1, 0, stream, pointers, nullptr);
  }

  template <typename T>
  static DevicePointer upload(const std::vector<T>& values) {
    DevicePointer pointer = 0;
    EXPECT_OK(cuMemAlloc_v2(&pointer, sizeof(T) * values.size()));
    EXPECT_OK(cuMemcpyHtoD_v2(pointer, values.data(), sizeof(T) * values.size()));
    return pointer;
  }

  template <typename T = int>
  static std::vector<T> download(DevicePointer pointer, size_t count) {
    std::vector<T> values(count);
    EXPECT_OK(cuMemcpyDtoH_v2(values.data(), pointer, sizeof(T) * count));
    return values;
  }

  /// A word that holds 0.
  static int* pinnedWord() {
    void* pointer = nullptr;
    EXPECT_OK(cuMemHostAlloc(&pointer, sizeof(int), 0));
    return new (pointer) int(0);
  }

  Handle context{};
  Handle module{};
};

/// What a function writes to the log.
template <typename Function>
std::string logOf(const Function& function) {
  testing::internal::CaptureStderr();
  function();
  return testing::internal::GetCapturedStderr();
}

}  // namespace ptxvk::cuda
