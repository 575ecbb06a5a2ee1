// libcudart.so.13, called as the code that nvcc generates calls it.
#include <dlfcn.h>

#include <numeric>
#include <thread>

#include "tests/cuda/driver.h"
#include "tests/cuda/leaks.h"

namespace ptxvk::cuda::cudart {
namespace {

Error number(Result result) { return static_cast<Error>(result); }

class Runtime : public testing::Test {
 protected:
  static void TearDownTestSuite() { test::checkForLeaks(); }

  void SetUp() override {
    binary = __cudaRegisterFatBinary(text.c_str());
    for (const char* name : {add, print, stop})
      __cudaRegisterFunction(binary, name, name, name, -1, {}, {}, {}, {}, {});
    __cudaRegisterVar(binary, &factor, "factor", "factor", 0, sizeof(int), 1, 0);
  }
  void TearDown() override {
    __cudaUnregisterFatBinary(binary);
    EXPECT_OK(cudaDeviceReset());
  }

  template <typename... Arguments>
  static Error launch(const char* stub, unsigned threads, Arguments... arguments) {
    EXPECT_OK(__cudaPushCallConfiguration({1, 1, 1}, {threads, 1, 1}, 0, {}));
    Launch how{};
    EXPECT_OK(__cudaPopCallConfiguration(&how.grid, &how.block, &how.sharedBytes, &how.stream));
    void* pointers[] = {&arguments..., nullptr};
    return cudaLaunchKernel(stub, how.grid, how.block, pointers, how.sharedBytes, how.stream);
  }

  /// What `add` makes of 0 and 1.
  [[nodiscard]] int factorOnDevice() const {
    void* memory = nullptr;
    int value = 0;
    EXPECT_OK(cudaMalloc(&memory, sizeof(int)));
    EXPECT_OK(cudaMemcpy(memory, &value, sizeof(int), kHostToDevice));
    EXPECT_OK(launch(add, 1, memory, 1));
    EXPECT_OK(cudaMemcpy(&value, memory, sizeof(int), kAnyDirection));
    EXPECT_OK(cudaFree(memory));
    return value;
  }

  /// Their addresses stand for the kernels' stubs.
  const char* const add = "add";
  const char* const print = "print";
  const char* const stop = "stop";
  const int factor = 0;
  std::string text = test::kernelsText();
  void* binary = nullptr;
};

TEST_F(Runtime, GivesEachContextItsOwnSymbols) {
  const int seven = 7;
  EXPECT_OK(cudaMemcpyToSymbol(&factor, &seven, sizeof(int), 0, kHostToDevice));
  EXPECT_EQ(factorOnDevice(), 7);
  std::thread([&] { EXPECT_EQ(factorOnDevice(), 7); }).join();

  Handle own{};
  ASSERT_OK(cuCtxCreate_v2(&own, 0, 0));
  EXPECT_EQ(factorOnDevice(), 1);
  EXPECT_OK(cuCtxDestroy_v2(own));
  EXPECT_EQ(factorOnDevice(), 7);
  EXPECT_OK(cudaDeviceReset());
  EXPECT_EQ(factorOnDevice(), 1);
}

TEST_F(Runtime, KeepsTheLastErrorOfEachThread) {
  EXPECT_EQ(launch(stop, 1025), number(Result::InvalidConfiguration));
  EXPECT_OK(cudaDeviceSynchronize());
  std::thread([] { EXPECT_OK(cudaGetLastError()); }).join();
  EXPECT_STREQ(cudaGetErrorName(cudaPeekAtLastError()), "cudaErrorInvalidConfiguration");
  EXPECT_EQ(cudaGetLastError(), 9);
  EXPECT_OK(cudaGetLastError());
}

TEST_F(Runtime, AnswersMistakesWithItsOwnErrors) {
  int value = 0;
  EXPECT_EQ(launch("unregistered", 1), number(Result::InvalidFunction));
  EXPECT_EQ(cudaLaunch(stop), number(Result::MissingConfiguration));
  EXPECT_EQ(cudaSetDevice(1), number(Result::InvalidDevice));
  EXPECT_EQ(cudaMemcpyToSymbol(&value, &value, 4, 0, kHostToDevice), number(Result::InvalidSymbol));
  EXPECT_EQ(cudaMemcpyToSymbol(&factor, &value, 4, 1, kHostToDevice), number(Result::InvalidValue));
  EXPECT_EQ(cudaMemcpyToSymbol(&factor, &value, 4, 0, kDeviceToHost),
            number(Result::InvalidDirection));
  const Channels three = cudaCreateChannelDesc(8, 8, 8, 0, Channels::kUnsigned);
  Handle array{};
  EXPECT_EQ(cudaMalloc3DArray(&array, &three, {1, 0, 0}, 0), number(Result::InvalidChannels));
  EXPECT_THAT(logOf([] { cudaGraphicsGLRegisterBuffer(nullptr, 0, 0); }),
              testing::HasSubstr("cudaGraphicsGLRegisterBuffer"));
  EXPECT_EQ(cudaGetLastError(), number(Result::NotSupported));
}

TEST_F(Runtime, RecoversFromAFaultOnlyByAReset) {
  EXPECT_OK(launch(stop, 1));
  Error status = 0;
  cudaStreamAddCallback(
      {}, [](Handle, Error error, void* out) { *static_cast<Error*>(out) = error; }, &status, 0);
  EXPECT_EQ(cudaDeviceSynchronize(), number(Result::LaunchFailed));
  EXPECT_EQ(status, number(Result::LaunchFailed));
  EXPECT_EQ(cudaFree(nullptr), number(Result::LaunchFailed));
  EXPECT_OK(cudaDeviceReset());
  EXPECT_EQ(factorOnDevice(), 1);
}

TEST_F(Runtime, SharesManagedMemoryAndVariablesWithTheHost) {
  __cudaUnregisterFatBinary(binary);
  text += ".global .attribute(.managed) .s32 shared = 5;\n";
  SetUp();
  int* shared = nullptr;
  __cudaRegisterManagedVar(binary, &shared, "shared", "shared", 0, sizeof(int), 0, 0);
  ASSERT_EQ(__cudaInitModule(binary), 1);
  EXPECT_EQ(*shared, 5);
  void* managed = nullptr;
  ASSERT_OK(cudaMallocManaged(&managed, sizeof(int), 1));
  *static_cast<int*>(managed) = 10;

  testing::internal::CaptureStdout();
  EXPECT_OK(launch(add, 1, shared, 1));
  EXPECT_OK(launch(add, 1, managed, 2));
  EXPECT_OK(launch(print, 1, 3));
  EXPECT_OK(cudaDeviceSynchronize());
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "got3\n");
  EXPECT_EQ(*shared, 6);
  EXPECT_EQ(*static_cast<int*>(managed), 12);
}

TEST_F(Runtime, TellsKindsOfPointerApart) {
  std::array<void*, 4> pointers{&binary};
  EXPECT_OK(cudaMallocHost(&pointers[1], 4));
  EXPECT_OK(cudaMalloc(&pointers[2], 4));
  EXPECT_OK(cudaMallocManaged(&pointers[3], 4, 1));
  for (int type = 0; type < 4; ++type) {
    PointerAttributes attributes{};
    EXPECT_OK(cudaPointerGetAttributes(&attributes, pointers[type]));
    EXPECT_EQ(attributes.type, type);
    EXPECT_EQ(attributes.onDevice, type == 0 ? nullptr : pointers[type]);
  }
}

TEST_F(Runtime, CountsInTexelsWhereAnArrayIsInvolved) {
  const Channels channels = cudaCreateChannelDesc(32, 0, 0, 0, Channels::kSigned);
  Handle array{};
  ASSERT_OK(cudaMalloc3DArray(&array, &channels, {3, 4, 0}, 0));
  Ints texels(10);
  std::iota(texels.begin(), texels.end(), 1);
  EXPECT_OK(cudaMemcpyToArray(array, 4, 0, texels.data(), 40, kHostToDevice));

  PitchedPointer volume{};
  ASSERT_OK(cudaMalloc3D(&volume, {8, 3, 2}));
  EXPECT_OK(cudaMemset3D(volume, 0xff, {8, 3, 2}));
  const BoxCopy in{{array, {0, 2, 0}}, {{}, {0, 1, 1}, volume}, {2, 2, 1}, kDeviceToDevice};
  Ints result(12);
  const BoxCopy out{
      {.memory = volume}, {.memory = {result.data(), 8, 8, 3}}, {8, 3, 2}, kDeviceToHost};
  EXPECT_OK(cudaMemcpy3D(&in));
  EXPECT_OK(cudaMemcpy3D(&out));
  EXPECT_EQ(result, (Ints{-1, -1, -1, -1, -1, -1, -1, -1, 6, 7, 9, 10}));
}

// The sizes and offsets are those of the headers of CUDA 12.9 and 13.0.
TEST(RuntimeLibraries, LayOutDevicePropertiesAsTheirVersionsDo) {
  struct Layout {
    const char* library;
    const char* function;
    size_t size, major, threadsPerMultiprocessor, sharedOptIn, hostRegister;
  };
  for (const Layout& layout :
       {Layout{"libcudart.so.12", "cudaGetDeviceProperties_v2", 1032, 360, 624, 696, 728},
        Layout{"libcudart.so.13", "cudaGetDeviceProperties", 1008, 360, 604, 672, 704}}) {
    void* library = dlopen(layout.library, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    const auto get = reinterpret_cast<decltype(&cudaGetDeviceProperties)>(
        dlvsym(library, layout.function, layout.library));
    ASSERT_NE(get, nullptr);
    Ints words(300, -1);
    EXPECT_OK(get(words.data(), 0));
    EXPECT_EQ(words[layout.major / 4], 8);
    EXPECT_EQ(words[layout.threadsPerMultiprocessor / 4], 2048);
    EXPECT_EQ(words[layout.sharedOptIn / 4], 163 << 10);
    EXPECT_EQ(words[layout.hostRegister / 4], 1);
    EXPECT_EQ(words[layout.size / 4 - 1], 0);
    EXPECT_EQ(words[layout.size / 4], -1);
  }
}

TEST_F(Runtime, BindsReferencesToArraysLevelsAndPitchedMemory) {
  static const char* const kPaint = "paint";
  static const char* const kSample = "sample";
  const Channels channels{32, 0, 0, 0, Channels::kFloat};
  ReferenceSettings picture{.addressModes = {1, 1, 1}};
  const int canvas = 0;
  for (const char* name : {kPaint, kSample})
    __cudaRegisterFunction(binary, name, name, name, -1, {}, {}, {}, {}, {});
  __cudaRegisterTexture(binary, &picture, nullptr, "picture", 2, 0, 0);
  __cudaRegisterSurface(binary, &canvas, nullptr, "canvas", 2, 0);
  void* out = nullptr;
  ASSERT_OK(cudaMalloc(&out, 32));
  const auto sampled = [&] {
    Floats values(2);
    EXPECT_OK(launch(kSample, 2, out));
    EXPECT_OK(cudaMemcpy(values.data(), out, 8, kDeviceToHost));
    return values;
  };

  // The second level has the rows {8, 8, 8, 8} and, once painted, {0, 1, 2, 3}.
  Handle mipmap{};
  Handle level{};
  ASSERT_OK(cudaMallocMipmappedArray(&mipmap, &channels, {8, 4, 0}, 2, kHasSurface));
  ASSERT_OK(cudaGetMipmappedArrayLevel(&level, mipmap, 1));
  EXPECT_OK(cudaMemcpyToArray(level, 0, 0, Floats(8, 8).data(), 32, kHostToDevice));
  EXPECT_OK(cudaBindSurfaceToArray(&canvas, level, &channels));
  EXPECT_OK(launch(kPaint, 4));
  EXPECT_OK(cudaBindTextureToArray(&picture, level, &channels));
  EXPECT_EQ(sampled(), (Floats{8, 8}));
  // Now (1, 0.5) is the right edge, halfway between the rows.
  picture = {1, 1, {1, 1, 1}, channels, 0, {.lowest = 1, .highest = 1}};
  EXPECT_OK(cudaBindTextureToMipmappedArray(&picture, mipmap, &channels));
  EXPECT_EQ(sampled(), (Floats{5.5, 5.5}));
  EXPECT_OK(cudaFreeMipmappedArray(mipmap));

  void* rows = nullptr;
  ASSERT_OK(cudaMalloc(&rows, 32));
  EXPECT_OK(cudaMemcpy(rows, Floats{10, 20, 40, 80}.data(), 16, kHostToDevice));
  picture.hasNormalizedCoordinates = 0;
  EXPECT_OK(cudaBindTexture2D(nullptr, &picture, rows, &channels, 4, 1, 32));
  EXPECT_EQ(sampled(), (Floats{15, 30}));
}

}  // namespace
}  // namespace ptxvk::cuda::cudart
