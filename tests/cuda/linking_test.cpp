// Linking, libraries, cooperative launches, the heap and registered memory.
#include <atomic>
#include <string>

#include "tests/cuda/driver.h"
#include "tests/support/fat_binary.h"

namespace ptxvk::cuda {

extern "C" {

Result CUDAAPI cuLinkCreate_v2(unsigned count, const int* keys, void** values, Handle* link);
Result CUDAAPI cuLinkAddData_v2(Handle link, int kind, const void* data, size_t size,
                                const char* name, unsigned, const int*, void**);
Result CUDAAPI cuLinkComplete(Handle link, const void** image, size_t* size);
Result CUDAAPI cuLinkDestroy(Handle link);
Result CUDAAPI cuLibraryLoadData(Handle* library, const void* image, const int*, void**, unsigned,
                                 const int*, void**, unsigned);
Result CUDAAPI cuLibraryGetKernel(Handle* kernel, Handle library, const char* name);
Result CUDAAPI cuLibraryGetGlobal(DevicePointer* pointer, size_t* bytes, Handle library,
                                  const char* name);
Result CUDAAPI cuLibraryUnload(Handle library);
Result CUDAAPI cuLaunchCooperativeKernel(Handle function, unsigned, unsigned, unsigned, unsigned,
                                         unsigned, unsigned, unsigned, Handle, void** arguments);
}

namespace {

using testing::HasSubstr;

const std::string kHeader = ".version 7.0\n.target sm_80\n.address_size 64\n";

/// Its kernel `k` has its one parameter in %a.
std::string moduleWith(const std::string& body, const std::string& declarations = "") {
  return kHeader + declarations +
         "\n.visible .entry k(.param .u64 p) { .reg .b32 %r<4>; .reg .b64 %a, %d; .reg .pred %p;"
         "ld.param.u64 %a, [p];" +
         body + "}";
}

const std::string kUser =
    moduleWith("ld.global.u32 %r0, [bias]; st.u32 [%a], %r0;", ".extern .global .u32 bias;");
const std::string kOwner = kHeader + ".visible .global .u32 bias = 40;";

Result start(Handle function, DevicePointer argument) {
  void* arguments[] = {&argument};
  return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, {}, arguments, nullptr);
}

Handle kernelIn(const void* image) {
  Handle module{};
  Handle function{};
  EXPECT_OK(cuModuleLoadData(&module, image));
  EXPECT_OK(cuModuleGetFunction(&function, module, "k"));
  return function;
}

TEST_F(Driver, LinksModulesAndLogsWhatIsMissing) {
  char log[512];
  const int keys[] = {5, 6};
  void* values[] = {log, std::bit_cast<void*>(sizeof(log))};
  Handle link{};
  ASSERT_OK(cuLinkCreate_v2(2, keys, values, &link));
  const auto add = [&](const std::string& text, const char* name) {
    return cuLinkAddData_v2(link, 1, text.c_str(), text.size() + 1, name, 0, nullptr, nullptr);
  };
  const void* image = nullptr;
  size_t size = 0;
  EXPECT_OK(add(kUser, "user.ptx"));
  EXPECT_EQ(cuLinkComplete(link, &image, &size), Result::InvalidPtx);
  EXPECT_THAT(log, testing::AllOf(HasSubstr("user.ptx:5:"), HasSubstr("does not define 'bias'")));
  EXPECT_EQ(add("int main() {}", "source.cu"), Result::InvalidPtx);
  EXPECT_OK(add(kOwner, "owner.ptx"));
  ASSERT_OK(cuLinkComplete(link, &image, &size));
  const std::vector<char> copy(static_cast<const char*>(image),
                               static_cast<const char*>(image) + size);
  EXPECT_OK(cuLinkDestroy(link));

  const DevicePointer word = upload(Ints{0});
  EXPECT_OK(start(kernelIn(copy.data()), word));
  EXPECT_EQ(download(word, 1), Ints{40});
}

TEST_F(Driver, LinksThePartsOfAProgramWithRelocatableCode) {
  const std::string user = test::fatBinary({{kUser}});
  const std::string owner = test::fatBinary({{kOwner}});
  const void* parts[] = {user.data(), owner.data(), nullptr};
  const struct {
    uint32_t magic, version;
    const void *linked, *parts;
  } wrapper{0x466243b1, 2, "\177ELF", parts};
  const DevicePointer word = upload(Ints{0});
  EXPECT_OK(start(kernelIn(&wrapper), word));
  EXPECT_EQ(download(word, 1), Ints{40});
}

TEST_F(Driver, NamesNvrtcWhenGivenMachineCode) {
  Handle loaded{};
  EXPECT_THAT(logOf([&] { EXPECT_EQ(cuModuleLoadData(&loaded, "\177ELF"), Result::NoBinary); }),
              HasSubstr("nvrtcGetPTX"));
}

TEST_F(Driver, GivesEachContextItsOwnCopyOfALibrary) {
  const std::string text =
      moduleWith("atom.global.add.u32 %r0, [count], 1;", ".global .u32 count;");
  Handle library{};
  Handle counter{};
  ASSERT_OK(cuLibraryLoadData(&library, text.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  EXPECT_EQ(cuLibraryGetKernel(&counter, library, "other"), Result::NotFound);
  ASSERT_OK(cuLibraryGetKernel(&counter, library, "k"));
  const auto countOnce = [&] {
    DevicePointer count = 0;
    EXPECT_OK(start(counter, 0));
    EXPECT_OK(cuLibraryGetGlobal(&count, nullptr, library, "count"));
    return download(count, 1)[0];
  };
  EXPECT_EQ(countOnce(), 1);
  Handle other{};
  ASSERT_OK(cuCtxCreate_v2(&other, 0, 0));
  EXPECT_EQ(countOnce(), 1);
  EXPECT_OK(cuCtxDestroy_v2(other));
  EXPECT_EQ(countOnce(), 2);
  EXPECT_OK(cuLibraryUnload(library));
  EXPECT_EQ(start(counter, 0), Result::InvalidHandle);
}

TEST_F(Driver, RunsAsManyBlocksAtOnceAsOccupancyAllows) {
  const Handle barrier = kernelIn(moduleWith(R"(
    red.add.u32 [%a], 1; mov.u32 %r1, %nctaid.x; mul.lo.u32 %r1, %r1, 64;
    again: ld.volatile.u32 %r0, [%a]; setp.lt.u32 %p, %r0, %r1; @%p bra again;)")
                                      .c_str());
  int isSupported = 0;
  int each = 0;
  int multiprocessors = 0;
  EXPECT_OK(cuDeviceGetAttribute(&isSupported, Attribute::CooperativeLaunch, 0));
  EXPECT_OK(cuDeviceGetAttribute(&multiprocessors, Attribute::Multiprocessors, 0));
  EXPECT_OK(cuOccupancyMaxActiveBlocksPerMultiprocessor(&each, barrier, 64, 0));
  const int blocks = isSupported != 0 ? each * multiprocessors : 1;
  DevicePointer count = upload(Ints{0});
  void* arguments[] = {&count};
  EXPECT_EQ(cuLaunchCooperativeKernel(barrier, blocks + 1, 1, 1, 64, 1, 1, 0, {}, arguments),
            Result::CooperativeLaunchTooLarge);
  EXPECT_OK(cuLaunchCooperativeKernel(barrier, blocks, 1, 1, 64, 1, 1, 0, {}, arguments));
  EXPECT_EQ(download(count, 1), Ints{64 * blocks});
}

TEST_F(Driver, SizesTheHeapUntilAKernelHasUsedIt) {
  constexpr int kHeapLimit = 2;
  size_t bytes = 0;
  EXPECT_OK(cuCtxGetLimit(&bytes, kHeapLimit));
  EXPECT_EQ(bytes, size_t{8} << 20);
  EXPECT_OK(cuCtxSetLimit(kHeapLimit, 16 << 20));
  const Handle allocating = kernelIn(
      moduleWith("call (%d), malloc, (10000000); setp.ne.u64 %p, %d, 0; @%p red.add.u32 [%a], 1;",
                 ".extern .func (.param .b64 p) malloc(.param .b64 size);")
          .c_str());
  const DevicePointer successes = upload(Ints{0});
  EXPECT_OK(start(allocating, successes));
  EXPECT_OK(start(allocating, successes));
  EXPECT_EQ(download(successes, 1), Ints{1});
  EXPECT_EQ(cuCtxSetLimit(kHeapLimit, 32 << 20), Result::InvalidValue);
}

TEST_F(Driver, LetsKernelsReachRegisteredMemory) {
  constexpr unsigned kMapped = 2;
  const Handle doubling =
      kernelIn(moduleWith("ld.u32 %r0, [%a]; add.u32 %r0, %r0, %r0; st.u32 [%a], %r0;").c_str());
  Ints values{1, 2, 3};
  DevicePointer second = 0;
  ASSERT_OK(cuMemHostRegister_v2(values.data(), 12, kMapped));
  ASSERT_OK(cuMemHostGetDevicePointer_v2(&second, &values[1], 0));
  values[1] = 5;
  EXPECT_OK(start(doubling, second));
  const DevicePointer copy = upload(Ints{0});
  EXPECT_OK(cuMemcpyHtoDAsync_v2(copy, &values[1], 4, {}));
  values[2] = 9;
  EXPECT_EQ(download(copy, 1), Ints{10});
  EXPECT_EQ(values, (Ints{1, 10, 9}));

  // A program may also wait for the result with no further call.
  EXPECT_OK(start(doubling, second));
  while (std::atomic_ref(values[1]).load() != 20) continue;
  EXPECT_OK(cuMemHostUnregister(values.data()));
  EXPECT_EQ(cuMemsetD32_v2(second, 0, 1), Result::InvalidValue);
}

}  // namespace
}  // namespace ptxvk::cuda
