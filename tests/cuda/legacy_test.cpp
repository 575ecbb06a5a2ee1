// What NVIDIA's own runtimes, and the cores of PhysX, expect of the driver.
#include <bit>

#include "tests/cuda/driver.h"

namespace ptxvk::cuda {
namespace {

using testing::HasSubstr;

constexpr const char* kModuleTable =
    "\x6B\xD5\xFB\x6C\x5B\xF4\xE7\x4A\x89\x87\xD9\x39\x12\xFD\x9D\xF9";
constexpr const char* kFlagTable =
    "\xA0\x94\x79\x8C\x2E\x74\x2E\x74\x93\xF2\x08\x00\x20\x0C\x0A\x66";
constexpr const char* kUnusedTable =
    "\x42\xD8\x5A\x81\x23\xF6\xCB\x47\x82\x98\xF6\xE7\x8A\x3A\xEC\xDC";
constexpr const char* kValueTable =
    "\xC6\x93\x33\x6E\x11\x21\xDF\x11\xA8\xC3\x68\xF3\x55\xD8\x95\x93";
constexpr const char* kContextTable =
    "\x0C\xA5\x0B\x8C\x10\x04\x92\x9A\x89\xA7\xD0\xDF\x10\xE7\x72\x86";
constexpr const char* kRecordTable =
    "\x19\x5B\xCB\xF4\xD6\x7D\x02\x4A\xAC\xC5\x1D\x29\xCE\xA6\x31\xAE";
constexpr const char* kProofTable =
    "\xD4\x08\x20\x55\xBD\xE6\x70\x4B\x8D\x34\xBA\x12\x3C\x66\xE1\xF2";
constexpr const char* kCuda13Table =
    "\x26\x3E\x88\x60\x7C\xD2\x61\x43\x92\xF6\xBB\xD5\x00\x6D\xFA\x7E";

uintptr_t slotOf(const char* id, size_t slot) {
  const void* table = nullptr;
  EXPECT_OK(cuGetExportTable(&table, id));
  return table == nullptr ? 0 : static_cast<const uintptr_t*>(table)[slot];
}

template <typename... Arguments>
Result callSlot(const char* id, size_t slot, Arguments... arguments) {
  return std::bit_cast<Result (*)(Arguments...)>(slotOf(id, slot))(arguments...);
}

TEST(ExportTables, StartWithTheirSizes) {
  for (const auto& [id, slots] : {std::pair{kModuleTable, 13},
                                  {kFlagTable, 7},
                                  {kUnusedTable, 4},
                                  {kContextTable, 2},
                                  {kRecordTable, 3}})
    EXPECT_EQ(slotOf(id, 0), slots * sizeof(void*));
}

TEST(ExportTables, AdviseARebuildOnlyToARuntimeThatChecksTheDriver) {
  const void* table = nullptr;
  EXPECT_EQ(
      logOf([&] { EXPECT_EQ(cuGetExportTable(&table, "some other table"), Result::InvalidValue); }),
      "");
  EXPECT_THAT(
      logOf([&] { EXPECT_EQ(cuGetExportTable(&table, kProofTable), Result::NotSupported); }),
      HasSubstr("nvcc -cudart shared"));
  EXPECT_EQ(cuGetExportTable(&table, kCuda13Table), Result::NotSupported);
}

TEST_F(Driver, KeepsARuntimesValuesUntilTheirContextGoes) {
  Handle inner{};
  ASSERT_OK(callSlot(kContextTable, 1, &inner, 0U, 0));
  int kept = 0;
  int deleted = 0;
  void (*const destroy)(Handle, void*, void*) = [](Handle, void*, void* count) {
    ++*static_cast<int*>(count);
    EXPECT_OK(cuCtxSynchronize());
  };
  for (void* value : {&kept, &deleted})
    EXPECT_OK(callSlot(kValueTable, 0, Handle{}, value, value, destroy));
  EXPECT_OK(callSlot(kValueTable, 1, inner, static_cast<void*>(&deleted)));
  void* found = nullptr;
  void* const key = &kept;
  EXPECT_NE(callSlot(kValueTable, 2, &found, context, key), Result::Success);
  EXPECT_OK(callSlot(kValueTable, 2, &found, inner, key));
  EXPECT_EQ(found, &kept);
  EXPECT_OK(cuCtxDestroy_v2(inner));
  EXPECT_EQ(std::pair(kept, deleted), std::pair(1, 0));
}

TEST_F(Driver, NamesTheDeviceOfAPrimaryContextThatIsNotRetainedYet) {
  Handle primary{};
  int device = -1;
  ASSERT_OK(callSlot(kModuleTable, 2, &primary, 0));
  EXPECT_OK(cuCtxSetCurrent(primary));
  EXPECT_OK(cuCtxGetDevice(&device));
  EXPECT_EQ(device, 0);
}

TEST_F(Driver, GivesARecordBackOnce) {
  Handle record{};
  uintptr_t data = 0;
  EXPECT_OK(callSlot(kRecordTable, 1, &record, uintptr_t{1}, uintptr_t{42}));
  EXPECT_OK(callSlot(kRecordTable, 2, record, &data));
  EXPECT_EQ(data, 42U);
  EXPECT_EQ(callSlot(kRecordTable, 2, record, &data), Result::InvalidHandle);
}

TEST_F(Driver, ReadsTheFatBinariesOfCuda3) {
  const std::string text = test::kernelsText();
  const char* entries[] = {"compute_35", text.c_str(), nullptr, nullptr};
  struct {
    unsigned long magic = 0x1ee55a01, versions[2]{};
    const char* names[3]{};
    const char* const* ptx;
  } binary{.ptx = entries};
  EXPECT_OK(cuModuleLoadData(&module, &binary));
  EXPECT_NE(kernel("add"), Handle{});
  binary.ptx = &entries[2];
  EXPECT_THAT(logOf([&] { EXPECT_EQ(cuModuleLoadData(&module, &binary), Result::NoBinary); }),
              HasSubstr("CUDA 2 or 3 has only machine code"));
}

TEST_F(Driver, GivesMemoryThatIsZeroAndStartsAPage) {
  for (int round = 0; round < 2; ++round) {
    DevicePointer device = 0;
    void* host = nullptr;
    ASSERT_OK(cuMemAlloc_v2(&device, 100));
    ASSERT_OK(cuMemHostAlloc(&host, 100, 0));
    EXPECT_EQ(device % 4096, 0U);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(host) % 4096, 0U);
    EXPECT_EQ(download(device, 25), Ints(25));
    EXPECT_EQ(std::exchange(static_cast<int*>(host)[24], 1), 0);
    EXPECT_OK(cuMemsetD8_v2(device, 1, 100));
    EXPECT_OK(cuMemFree_v2(device));
    EXPECT_OK(cuMemFreeHost(host));
  }
}

TEST_F(Driver, LetsStagingMemoryBeUsedAgainAtOnce) {
  int* word = pinnedWord();
  const DevicePointer values = upload(Ints(3));
  for (*word = 0; *word < 3; ++*word)
    EXPECT_OK(cuMemcpyHtoDAsync_v2(values + *word * sizeof(int), word, sizeof(int), {}));
  EXPECT_EQ(download(values, 3), (Ints{0, 1, 2}));
}

TEST_F(Driver, UploadsWhatEarlierWorkHasYetToWrite) {
  int* word = pinnedWord();
  const DevicePointer values = upload(Ints{7, 0, 0});
  EXPECT_OK(cuMemcpyDtoHAsync_v2(word, values, sizeof(int), {}));
  EXPECT_OK(cuMemcpyHtoDAsync_v2(values + 4, word, sizeof(int), {}));
  EXPECT_OK(cuCtxSynchronize());
  EXPECT_OK(launch("add", 1, {}, word, 1));
  EXPECT_OK(cuMemcpyHtoDAsync_v2(values + 8, word, sizeof(int), {}));
  EXPECT_EQ(download(values, 3), (Ints{7, 7, 8}));
}

TEST_F(Driver, GivesAModuleThatIsLoadedAgainItsFirstValues) {
  const DevicePointer values = upload(Ints{0});
  for (int scene = 0; scene < 2; ++scene) {
    DevicePointer factor = 0;
    EXPECT_OK(launch("add", 1, {}, values, 1));
    ASSERT_OK(cuModuleGetGlobal_v2(&factor, nullptr, module, "factor"));
    EXPECT_OK(cuMemsetD32_v2(factor, 100, 1));
    EXPECT_OK(cuModuleUnload(module));
    ASSERT_OK(cuModuleLoadData(&module, test::kernelsText().c_str()));
  }
  EXPECT_EQ(download(values, 1), Ints{2});
}

TEST_F(Driver, ReportsOneTotalOfMemory) {
  size_t total = 0;
  size_t again = 0;
  size_t unused = 0;
  EXPECT_OK(cuDeviceTotalMem_v2(&total, 0));
  EXPECT_OK(cuMemGetInfo_v2(&unused, &again));
  EXPECT_EQ(total, again);
  EXPECT_LT(unused, total);
}

}  // namespace
}  // namespace ptxvk::cuda
