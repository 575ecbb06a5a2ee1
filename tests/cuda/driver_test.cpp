// Contexts, modules, launches and the library's exports.
#include "tests/cuda/driver.h"

#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tests/support/fat_binary.h"

namespace ptxvk::cuda {
namespace {

using test::FatEntry;
using testing::HasSubstr;

TEST_F(Driver, RunsAKernelWithAModulesConstant) {
  DevicePointer factor = 0;
  size_t size = 0;
  ASSERT_OK(cuModuleGetGlobal_v2(&factor, &size, module, "factor"));
  EXPECT_EQ(size, sizeof(int));
  const DevicePointer values = upload(Ints{1, 2});
  EXPECT_OK(launch("add", 2, {}, values, 10));
  EXPECT_OK(cuMemsetD32_v2(factor, 100, 1));
  EXPECT_OK(launch("add", 2, {}, values, 10));
  EXPECT_EQ(download(values, 2), (Ints{1011, 1012}));
  EXPECT_EQ(cuModuleGetGlobal_v2(&factor, &size, module, "absent"), Result::NotFound);
}

TEST_F(Driver, IgnoresAContextArgumentThatTheCallerNeverPassed) {
  const auto leftInARegister = static_cast<Handle>(0x7f3a91c4);
  int device = -1;
  EXPECT_OK(cuCtxGetDevice_v2(&device, leftInARegister));
  EXPECT_EQ(device, 0);
  EXPECT_OK(cuCtxSynchronize_v2(leftInARegister));
}

TEST_F(Driver, ThreadsCompileTheSameKernelAtOnce) {
  std::vector<std::thread> threads;
  for (unsigned count = 1; count <= 4; ++count) {
    threads.emplace_back([&, count] {
      EXPECT_OK(cuCtxSetCurrent(context));
      const DevicePointer values = upload(Ints(count, 1));
      EXPECT_OK(launch("add", count, {}, values, 2));
      EXPECT_EQ(download(values, count), Ints(count, 3));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_F(Driver, TakesArgumentsPackedInExtraOrSetOneByOne) {
  struct {
    DevicePointer values;
    int amount;
  } packed{upload(Ints{1}), 20};
  size_t size = sizeof(packed);
  void* extra[] = {std::bit_cast<void*>(kPackedArguments), &packed,
                   std::bit_cast<void*>(kPackedSize), &size, nullptr};
  const Handle add = kernel("add");
  EXPECT_OK(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, extra));
  size = sizeof(DevicePointer);
  EXPECT_EQ(cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, {}, nullptr, extra), Result::InvalidValue);

  EXPECT_OK(cuFuncSetBlockShape(add, 1, 1, 1));
  EXPECT_OK(cuParamSetv(add, 0, &packed.values, sizeof(DevicePointer)));
  EXPECT_OK(cuParamSeti(add, sizeof(DevicePointer), 300));
  EXPECT_OK(cuLaunchGrid(add, 1, 1));
  EXPECT_EQ(download(packed.values, 1), Ints{321});
}

TEST_F(Driver, KeepsCudasLimitsOnALaunch) {
  DevicePointer out = upload(Ints{0});
  int count = 20000;
  void* arguments[] = {&out, &count};
  const Handle last = kernel("last");
  const auto run = [&](unsigned blocks, unsigned threads, unsigned sharedBytes) {
    return cuLaunchKernel(last, blocks, 1, 1, threads, 1, 1, sharedBytes, {}, arguments, nullptr);
  };
  EXPECT_EQ(run(0, 1, 4), Result::InvalidValue);
  EXPECT_EQ(run(1, 65, 4), Result::InvalidValue);
  EXPECT_EQ(run(1, 1, 80000), Result::InvalidValue);
  EXPECT_OK(cuFuncSetAttribute(last, KernelAttribute::DynamicSharedBytes, 80000));
  EXPECT_OK(run(1, 1, 80000));
  EXPECT_EQ(download(out, 1), Ints{count});

  int value = 0;
  EXPECT_OK(cuFuncGetAttribute(&value, KernelAttribute::ThreadsPerBlock, last));
  EXPECT_EQ(value, 64);
  EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&value, last, 64, 80000));
  EXPECT_EQ(value, 1);
}

TEST_F(Driver, LoadsTheNewestTargetThatTheDeviceHas) {
  const std::string image =
      test::fatBinary({{test::kernelsText("sm_90"), 90, FatEntry::Form::Zstandard},
                       {test::kernelsText("sm_70"), 70, FatEntry::Form::Lz4},
                       {test::kernelsText("sm_35"), 35}});
  const struct {
    uint32_t magic, version;
    const void* image;
  } wrapper{0x466243b1, 1, image.data()};
  ASSERT_OK(cuModuleLoadData(&module, &wrapper));
  int version = 0;
  EXPECT_OK(cuFuncGetAttribute(&version, KernelAttribute::PtxVersion, kernel("add")));
  EXPECT_EQ(version, 70);
}

TEST_F(Driver, SaysWhyAModuleCannotBeLoaded) {
  const std::string machineCode = test::fatBinary({{"code", 86, FatEntry::Form::MachineCode}});
  EXPECT_THAT(
      logOf([&] { EXPECT_EQ(cuModuleLoadData(&module, machineCode.data()), Result::NoBinary); }),
      HasSubstr("only machine code, for sm_86"));

  std::array<char, 16> log{};
  const int keys[] = {5, 6};
  void* values[] = {log.data(), std::bit_cast<void*>(log.size())};
  EXPECT_EQ(cuModuleLoadDataEx(&module, "prose", 2, keys, values), Result::InvalidPtx);
  EXPECT_STREQ(log.data(), "cannot use modu");
}

TEST_F(Driver, RefusesOneKernelAndRunsTheOthers) {
  const auto refuse = [&] { EXPECT_EQ(launch("refused", 1, {}), Result::InvalidPtx); };
  EXPECT_THAT(logOf(refuse), HasSubstr("levitate"));
  EXPECT_EQ(logOf(refuse), "");
  const DevicePointer values = upload(Ints{1});
  EXPECT_OK(launch("add", 1, {}, values, 1));
  EXPECT_EQ(download(values, 1), Ints{2});
}

TEST_F(Driver, RefusesAKernelWithAnotherAddressSize) {
  ASSERT_OK(
      cuModuleLoadData(&module, ".version 6.0\n.target sm_35\n.address_size 32\n.entry k() {}"));
  EXPECT_THAT(logOf([&] { EXPECT_EQ(launch("k", 1, {}), Result::InvalidPtx); }),
              HasSubstr("32-bit pointers"));
}

TEST_F(Driver, PrintsWhenTheHostWaits) {
  testing::internal::CaptureStdout();
  EXPECT_OK(launch("print", 2, {}, 42));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "got42\ngot42\n");
}

TEST_F(Driver, KeepsAFaultInTheContextThatCausedIt) {
  EXPECT_OK(launch("stop", 1, {}));
  EXPECT_EQ(cuCtxSynchronize(), Result::LaunchFailed);
  DevicePointer pointer = 0;
  EXPECT_EQ(cuMemAlloc_v2(&pointer, 4), Result::LaunchFailed);
  Handle other{};
  ASSERT_OK(cuCtxCreate_v2(&other, 0, 0));
  EXPECT_EQ(download(upload(Ints{7}), 1), Ints{7});
  EXPECT_OK(cuCtxDestroy_v2(other));
  EXPECT_EQ(cuCtxSynchronize(), Result::LaunchFailed);
}

TEST_F(Driver, FaultsOnAStoreThroughANullPointer) {
  EXPECT_OK(launch("add", 1, {}, DevicePointer{0}, 1));
  EXPECT_EQ(cuCtxSynchronize(), Result::IllegalAddress);
}

TEST_F(Driver, GivesTheChildOfAForkAnError) {
  const pid_t child = fork();
  if (child == 0) _exit(static_cast<int>(cuCtxSynchronize()));
  int status = 0;
  waitpid(child, &status, 0);
  EXPECT_EQ(WEXITSTATUS(status), static_cast<int>(Result::NotInitialized));
}

// The leak check would find what the abandoned kernel holds.
#if !PTXVK_IS_SANITIZED
TEST_F(Driver, LetsAProgramExitWhileAKernelRuns) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leave = [&] {
    ASSERT_OK(cuModuleLoadData(&module, R"(.version 6.0
      .target sm_35
      .address_size 64
      .global .u32 flag;
      .entry wait() { .reg .u32 %r; .reg .pred %p;
        again: ld.volatile.global.u32 %r, [flag]; setp.eq.u32 %p, %r, 0; @%p bra again; })"));
    ASSERT_OK(launch("wait", 1, {}));
    std::exit(7);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(7), "");
}
#endif

TEST_F(Driver, GivesEachThreadAStackOfContexts) {
  Handle current{};
  std::thread([&] {
    EXPECT_EQ(cuCtxSynchronize(), Result::InvalidContext);
    EXPECT_OK(cuCtxPushCurrent_v2(context));
    EXPECT_OK(cuCtxSynchronize());
    EXPECT_OK(cuCtxPopCurrent_v2(&current));
    EXPECT_EQ(cuCtxPopCurrent_v2(nullptr), Result::InvalidContext);
  }).join();
  EXPECT_EQ(current, context);

  Handle inner{};
  ASSERT_OK(cuCtxCreate_v2(&inner, 0, 0));
  EXPECT_OK(cuCtxDetach(inner));
  EXPECT_OK(cuCtxGetCurrent(&current));
  EXPECT_EQ(current, context);
  EXPECT_EQ(cuCtxSetCurrent(inner), Result::InvalidContext);
}

TEST_F(Driver, CountsThePrimaryContextsUsers) {
  const auto isActive = [] {
    unsigned flags = 0;
    int active = 0;
    EXPECT_OK(cuDevicePrimaryCtxGetState(0, &flags, &active));
    return active != 0;
  };
  Handle first{};
  Handle second{};
  EXPECT_OK(cuDevicePrimaryCtxRetain(&first, 0));
  EXPECT_OK(cuDevicePrimaryCtxRetain(&second, 0));
  EXPECT_EQ(first, second);
  EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
  EXPECT_TRUE(isActive());
  EXPECT_OK(cuDevicePrimaryCtxRelease_v2(0));
  EXPECT_FALSE(isActive());
  EXPECT_EQ(cuDevicePrimaryCtxRelease_v2(0), Result::InvalidContext);
  EXPECT_EQ(cuDevicePrimaryCtxRetain(&first, 1), Result::InvalidDevice);
}

TEST_F(Driver, RefusesStaleAndMistakenHandles) {
  const Handle add = kernel("add");
  EXPECT_EQ(cuStreamSynchronize(add), Result::InvalidHandle);
  EXPECT_EQ(cuModuleGetFunction(nullptr, module, "add"), Result::InvalidValue);
  EXPECT_OK(cuModuleUnload(module));
  EXPECT_EQ(cuLaunchGrid(add, 1, 1), Result::InvalidHandle);
  EXPECT_EQ(cuModuleUnload(module), Result::InvalidHandle);
}

/// Kernels are compiled ahead on other threads, which hold memory while they are at it.
void waitForOtherThreadsToSleep() {
  for (int quietLooks = 0; quietLooks < 3; ++quietLooks) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      std::string status;
      std::getline(std::ifstream(task.path() / "stat"), status);
      if (task.path().filename() != std::to_string(gettid()) && !status.empty() &&
          status[status.rfind(')') + 2] != 'S')
        quietLooks = -1;
    }
  }
}

TEST_F(Driver, FreesAllThatAContextOwned) {
  const auto useOneContext = [&] {
    TearDown();
    SetUp();
    Handle handle{};
    const Array3D array{64, 64, 0, {kF32, 1}};
    EXPECT_OK(cuArray3DCreate_v2(&handle, &array));
    EXPECT_OK(cuEventCreate(&handle, 0));
    EXPECT_OK(cuEventRecordWithFlags(handle, {}, 0));
    EXPECT_OK(cuStreamCreateWithPriority(&handle, 0, 0));
    EXPECT_OK(cuLaunchHostFunc(
        handle, [](void* word) { *static_cast<int*>(word) = 1; }, pinnedWord()));
    EXPECT_OK(launch("add", 1, handle, upload(Ints(1 << 18)), 1));
    EXPECT_OK(cuCtxSynchronize());
  };
  const auto countIn = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  // What the allocator holds back for its threads varies from one use to the next.
  const auto heapBytesAfterThreeUses = [&] {
    std::array<size_t, 3> sizes{};
    for (size_t& size : sizes) {
      useOneContext();
      waitForOtherThreadsToSleep();
      size = mallinfo2().uordblks + mallinfo2().hblkhd;
    }
    return sizes;
  };
  useOneContext();
  const size_t heap = std::ranges::max(heapBytesAfterThreeUses());
  const auto files = countIn("/proc/self/fd");
  const auto threads = countIn("/proc/self/task");
  for (int i = 0; i < 20; ++i) useOneContext();
  // The Vulkan driver's own cache comes and goes, and anything kept each time would be 20.
  EXPECT_LT(countIn("/proc/self/fd"), files + 10);
  EXPECT_LT(countIn("/proc/self/task"), threads + 10);
  // Lavapipe itself leaks 3.5 KB for each device, in the listeners that it gives to LLVM's JIT.
  EXPECT_LT(std::ranges::min(heapBytesAfterThreeUses()), heap + (256 << 10));
}

TEST_F(Driver, ReturnsAContextsMemoryToThePool) {
  Handle other{};
  ASSERT_OK(cuCtxCreate_v2(&other, 0, 0));
  const DevicePointer pointer = upload(Ints(1000));
  EXPECT_OK(cuCtxDestroy_v2(other));
  EXPECT_EQ(cuMemFree_v2(pointer), Result::InvalidValue);
  // The count of free bytes would not show this, since other processes change it too.
  EXPECT_EQ(upload(Ints(1000)), pointer);
}

TEST(DriverLibrary, FindsTheRevisionOfAFunctionThatACallerExpects) {
  const auto find = [](const char* name, int version) {
    void* function = nullptr;
    int status = -1;
    EXPECT_OK(cuGetProcAddress_v2(name, &function, version, 0, &status));
    EXPECT_EQ(status, function == nullptr ? 1 : 0);
    return function;
  };
  EXPECT_EQ(find("cuMemAlloc", 12000), reinterpret_cast<void*>(cuMemAlloc_v2));
  EXPECT_EQ(find("cuCtxCreate", 11000), reinterpret_cast<void*>(cuCtxCreate_v2));
  EXPECT_NE(find("cuCtxCreate", 13000), find("cuCtxCreate", 12000));
  EXPECT_EQ(find("cuCtxSynchronize", 12000), reinterpret_cast<void*>(cuCtxSynchronize));
  EXPECT_EQ(find("cuserid", 12000), nullptr);
}

TEST(DriverLibrary, NamesResults) {
  const char* text = nullptr;
  EXPECT_OK(cuGetErrorName(Result{600}, &text));
  EXPECT_STREQ(text, "CUDA_ERROR_NOT_READY");
  EXPECT_OK(cuGetErrorString(Result{2}, &text));
  EXPECT_STREQ(text, "out of memory");
  EXPECT_EQ(cuGetErrorName(Result{12345}, &text), Result::InvalidValue);
  EXPECT_EQ(text, nullptr);
}

TEST(DriverLibrary, LogsAFunctionThatItDoesNotServeOnce) {
  const auto call = [] { EXPECT_EQ(cuGraphCreate(nullptr, 0), Result::NotSupported); };
  EXPECT_THAT(logOf(call), HasSubstr("cuGraphCreate"));
  EXPECT_EQ(logOf(call), "");
}

}  // namespace
}  // namespace ptxvk::cuda
