// The driver's memory, copies and textures.
#include <numeric>

#include "tests/cuda/driver.h"

namespace ptxvk::cuda {
namespace {

using Bytes = std::vector<uint8_t>;

template <typename T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

CopySide onHost(const void* start, size_t pitch, size_t rows = 0) {
  return {.type = kHostMemory, .host = start, .pitch = pitch, .rowsPerSlice = rows};
}

CopySide inArray(Handle array) { return {.type = kArrayMemory, .array = array}; }

Handle makeArray(size_t width, size_t height, size_t depth, const Floats& texels) {
  Handle array{};
  const Array3D description{width, height, depth, {kF32, 1}};
  EXPECT_OK(cuArray3DCreate_v2(&array, &description));
  const Copy3D copy{onHost(texels.data(), 4 * width, height), inArray(array), 4 * width, height,
                    std::max<size_t>(depth, 1)};
  EXPECT_OK(cuMemcpy3D_v2(&copy));
  return array;
}

TEST_F(Driver, CopiesMoreThanItStagesAtOnce) {
  const Ints values = counting<int>(5'000'001);
  EXPECT_TRUE(download(upload(values), values.size()) == values);
}

TEST_F(Driver, FillsAndCopiesAtAnyAlignment) {
  const DevicePointer start = upload(Bytes(12));
  EXPECT_OK(cuMemsetD16_v2(start + 2, 0x0201, 3));
  EXPECT_OK(cuMemsetD8_v2(start + 9, 7, 2));
  EXPECT_EQ(download<uint8_t>(start, 12), (Bytes{0, 0, 1, 2, 1, 2, 1, 2, 0, 7, 7, 0}));
  EXPECT_OK(cuMemcpyDtoD_v2(start + 1, start + 2, 9));
  EXPECT_OK(cuMemsetD2D8_v2(start, 5, 9, 1, 3));
  EXPECT_EQ(download<uint8_t>(start, 12), (Bytes{9, 1, 2, 1, 2, 9, 2, 0, 7, 7, 9, 0}));
  EXPECT_EQ(cuMemsetD32_v2(start + 2, 0, 1), Result::InvalidValue);
}

TEST_F(Driver, RefusesToLeaveAnAllocation) {
  const DevicePointer start = upload(Bytes(100));
  Bytes bytes(101);
  EXPECT_EQ(cuMemcpyDtoH_v2(bytes.data(), start, 101), Result::InvalidValue);
  EXPECT_EQ(cuMemcpyHtoD_v2(start + 100, bytes.data(), 1), Result::InvalidValue);
  EXPECT_EQ(cuMemsetD2D8_v2(start, SIZE_MAX / 2 + 1, 0, 1, 3), Result::InvalidValue);
  EXPECT_EQ(cuMemFree_v2(start + 4), Result::InvalidValue);
  DevicePointer found = 0;
  size_t size = 0;
  EXPECT_OK(cuMemGetAddressRange_v2(&found, &size, start + 99));
  EXPECT_EQ(std::pair(found, size), std::pair(start, size_t{100}));
  EXPECT_OK(cuMemFree_v2(start));
  EXPECT_EQ(cuMemcpyDtoH_v2(bytes.data(), start, 1), Result::InvalidValue);
  EXPECT_THAT(logOf([&] { EXPECT_EQ(cuMemAlloc_v2(&found, SIZE_MAX), Result::OutOfMemory); }),
              testing::HasSubstr("PTXVK_POOL_SIZE"));
}

TEST_F(Driver, CopiesABoxFromAnArrayThroughPitchedMemory) {
  CopySide from = inArray(makeArray(4, 4, 4, counting<float>(64)));
  from.xBytes = 4;
  from.y = 2;
  from.z = 1;
  CopySide pitched{.xBytes = 1, .type = kDeviceMemory, .rowsPerSlice = 3};
  ASSERT_OK(cuMemAllocPitch_v2(&pitched.device, &pitched.pitch, 9, 6, 4));
  Floats box(12, -1);
  const Copy3D first{from, pitched, 8, 2, 2};
  const Copy3D second{pitched, onHost(box.data(), 12, 2), 8, 2, 2};
  EXPECT_OK(cuMemcpy3D_v2(&first));
  EXPECT_OK(cuMemcpy3D_v2(&second));
  EXPECT_EQ(box, (Floats{25, 26, -1, 29, 30, -1, 41, 42, -1, 45, 46, -1}));
  const Copy3D tooHigh{from, pitched, 8, 3, 1};
  EXPECT_EQ(cuMemcpy3D_v2(&tooHigh), Result::InvalidValue);
}

TEST_F(Driver, LetsKernelsUsePinnedMemoryByItsHostAddress) {
  // Its first translation knows nothing of pinned memory.
  EXPECT_OK(launch("add", 1, {}, upload(Ints{0}), 1));
  int* word = pinnedWord();
  DevicePointer onDevice = 0;
  EXPECT_OK(cuMemHostGetDevicePointer_v2(&onDevice, word, 0));
  EXPECT_EQ(onDevice, reinterpret_cast<DevicePointer>(word));
  *word = 5;
  EXPECT_OK(launch("add", 1, {}, word, 2));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_EQ(*word, 7);
  EXPECT_OK(cuMemFreeHost(word));
  EXPECT_EQ(cuMemFreeHost(word), Result::InvalidValue);
}

TEST_F(Driver, RegistersHostMemoryForCopies) {
  Ints values{1, 2, 3};
  EXPECT_OK(cuMemHostRegister_v2(&values[1], 8, 0));
  EXPECT_EQ(cuMemHostRegister_v2(values.data(), 8, 0), Result::AlreadyRegistered);
  EXPECT_OK(cuMemcpyDtoHAsync_v2(&values[1], upload(Ints{8, 9}), 8, {}));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_EQ(values, (Ints{1, 8, 9}));
  EXPECT_OK(cuMemHostUnregister(&values[1]));
  EXPECT_EQ(cuMemHostUnregister(&values[1]), Result::NotRegistered);
}

TEST_F(Driver, ReadsLinearMemoryThroughATextureObject) {
  Resource resource{kLinearResource};
  resource.memory = {upload(counting<float>(8)) + 16, {kF32, 1}, 8};
  const Sampler sampler{};
  const DevicePointer out = upload(Floats(3));
  // More than there are handles, each destroyed while a launch may still use it.
  for (int i = 0; i < 5000; ++i) {
    uint64_t texture = 0;
    ASSERT_OK(cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
    if (i % 1000 == 999) {
      EXPECT_OK(launch("fetch", 3, {}, out, texture));
    }
    ASSERT_OK(cuTexObjectDestroy(texture));
  }
  EXPECT_EQ(download<float>(out, 3), (Floats{4, 5, 0}));
}

TEST_F(Driver, RebindsATextureReferenceBetweenLaunches) {
  Handle picture{};
  EXPECT_EQ(cuModuleGetTexRef(&picture, module, "canvas"), Result::NotFound);
  ASSERT_OK(cuModuleGetTexRef(&picture, module, "picture"));
  const DevicePointer out = upload(Floats(6));
  EXPECT_OK(cuTexRefSetArray(picture, makeArray(4, 2, 0, counting<float>(8)), 1));
  EXPECT_OK(launch("sample", 2, {}, out));
  EXPECT_OK(cuTexRefSetFilterMode(picture, 1));
  EXPECT_OK(launch("sample", 2, {}, out + 8));
  const Array2D layout{4, 1, {kF32, 1}};
  EXPECT_OK(cuTexRefSetAddress2D_v3(picture, &layout, upload(Floats{10, 20, 40, 80}), 32));
  EXPECT_OK(launch("sample", 2, {}, out + 16));
  EXPECT_EQ(download<float>(out, 6), (Floats{1, 2, 0.5, 1.5, 15, 30}));
}

TEST_F(Driver, GivesABorderColorToAKernelThatHasRunWithout) {
  Handle picture{};
  ASSERT_OK(cuModuleGetTexRef(&picture, module, "picture"));
  const DevicePointer out = upload(Floats(4));
  EXPECT_OK(cuTexRefSetArray(picture, makeArray(2, 1, 0, {5, 6}), 1));
  EXPECT_OK(cuTexRefSetAddressMode(picture, 0, 3));
  EXPECT_OK(launch("sample", 2, {}, out));
  EXPECT_OK(cuTexRefSetBorderColor(picture, Floats{7, 0, 0, 0}.data()));
  EXPECT_OK(launch("sample", 2, {}, out + 8));
  EXPECT_EQ(download<float>(out, 4), (Floats{6, 0, 6, 7}));
}

TEST_F(Driver, AnArrayAndItsTextureTakeOneHandle) {
  const Array3D description{1, 1, 0, {kF32, 1}};
  const Sampler sampler{};
  Resource resource{kArrayResource};
  uint64_t texture = 0;
  for (int i = 0; i < 4095; ++i) {
    ASSERT_OK(cuArray3DCreate_v2(&resource.array, &description));
    ASSERT_OK(cuTexObjectCreate(&texture, &resource, &sampler, nullptr));
  }
  EXPECT_THAT(logOf([&] {
                EXPECT_NE(cuTexObjectCreate(&texture, &resource, &sampler, nullptr),
                          Result::Success);
              }),
              testing::HasSubstr("at most 4095"));
}

TEST_F(Driver, DescribesLevelsAndRefusesBadShapesAndViews) {
  Handle mipmap{};
  for (const Array3D& bad :
       {Array3D{4, 2, 6, {kF32, 1}, kCube}, Array3D{4, 4, 12, {kF32, 1}, kCube},
        Array3D{4, 4, 8, {kF32, 1}, kCube | kLayered}, Array3D{4, 4, 0, {kF32, 1}, kLayered}})
    EXPECT_EQ(cuMipmappedArrayCreate(&mipmap, &bad, 1), Result::InvalidValue);
  const Array3D rows{5, 0, 3, {kF32, 1}, kLayered};
  ASSERT_OK(cuMipmappedArrayCreate(&mipmap, &rows, 99));
  Handle level{};
  Array3D found{};
  EXPECT_EQ(cuMipmappedArrayGetLevel(&level, mipmap, 3), Result::InvalidValue);
  ASSERT_OK(cuMipmappedArrayGetLevel(&level, mipmap, 1));
  EXPECT_OK(cuArray3DGetDescriptor_v2(&found, level));
  EXPECT_EQ(std::tuple(found.width, found.height, found.depth), std::tuple(2U, 0U, 3U));

  Resource resource{kMipmapResource};
  resource.array = mipmap;
  const auto create = [&](const ResourceView& view) {
    const Sampler sampler{};
    uint64_t texture = 0;
    return cuTexObjectCreate(&texture, &resource, &sampler, &view);
  };
  EXPECT_OK(create({.format = 3, .width = 5, .depth = 3, .lastLevel = 2, .lastLayer = 2}));
  EXPECT_EQ(create({.format = 1}), Result::InvalidValue);
  EXPECT_EQ(create({.format = 25}), Result::NotSupported);
  EXPECT_EQ(create({.width = 4}), Result::InvalidValue);
  EXPECT_EQ(create({.lastLevel = 3}), Result::InvalidValue);
  EXPECT_EQ(create({.lastLayer = 3}), Result::InvalidValue);
  EXPECT_EQ(cuArrayDestroy(level), Result::InvalidValue);
  EXPECT_OK(cuMipmappedArrayDestroy(mipmap));
  EXPECT_EQ(cuArray3DGetDescriptor_v2(&found, level), Result::InvalidHandle);
}

TEST_F(Driver, WritesAnArrayThroughASurfaceReference) {
  Handle canvas{};
  ASSERT_OK(cuModuleGetSurfRef(&canvas, module, "canvas"));
  Floats texels(6, 9);
  const Handle array = makeArray(3, 2, 0, texels);
  EXPECT_OK(cuSurfRefSetArray(canvas, array, 0));
  EXPECT_OK(launch("paint", 3, {}));
  const Copy3D copy{inArray(array), onHost(texels.data(), 12), 12, 2, 1};
  EXPECT_OK(cuMemcpy3D_v2(&copy));
  EXPECT_EQ(texels, (Floats{9, 9, 9, 0, 1, 2}));
  EXPECT_OK(launch("paint", 4, {}));
  EXPECT_EQ(cuCtxSynchronize(), Result::IllegalAddress);
}

}  // namespace
}  // namespace ptxvk::cuda
