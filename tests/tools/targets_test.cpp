// Targets, devices and the cache, from the command line.
#include <gmock/gmock.h>

#include "tests/support/command.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const Snippet kDoublesAndWarps{
    "ld.global.f64 %d1, [%r1]; add.f64 %d1, %d1, %d1; st.global.f64 [%r1], %d1; shfl.sync.idx.b32 "
    "%r1, %r1, 0, 31, -1; st.global.u32 [%r1], 0;"};

TEST_F(Command, EachProfileGivesItsSubgroupSizeAndFeatures) {
  write("m.ptx", kDoublesAndWarps.text());
  for (const std::string_view name : profileNames()) {
    const Target target = *profileNamed(name);
    ASSERT_EQ(ptxvk("translate m.ptx -o out --target " + std::string(name)), 0) << err;
    EXPECT_THAT(read("out/m/k.json"),
                HasSubstr("\"subgroupSize\": " + std::to_string(target.subgroupSize)));
    EXPECT_EQ(occurrences(read("out/m/k.json"), "shaderFloat64"),
              target.has(Feature::Float64) ? 1U : 0U)
        << name;
  }
  ASSERT_EQ(ptxvk("translate m.ptx -o out --subgroup-size 128 --target amd"), 0) << err;
  EXPECT_THAT(read("out/m/k.json"), HasSubstr("\"subgroupSize\": 128"));
  EXPECT_EQ(ptxvk("translate m.ptx -o out --subgroup-size 24"), 2);
}

TEST_F(Command, DeviceFileIsATargetOnAMachineWithNoDriver) {
  write("m.ptx", kDoublesAndWarps.text());
  ASSERT_EQ(ptxvk("devices --json"), 0) << err;
  write("there.json", "\xEF\xBB\xBF" + out);
  EXPECT_THAT(out, HasSubstr("fusesFma"));
  ASSERT_EQ(ptxvk("translate m.ptx -o out --target there.json", "env -i"), 0) << err;

  write("old.json", R"({"subgroupSize": 16, "sharedBytes": 16384, "pushConstantBytes": 128,
                        "features": ["shaderInt64", "bufferDeviceAddress", "fromALaterVersion"]})");
  EXPECT_EQ(ptxvk("translate add.ptx m.ptx -o few --target old.json"), 1);
  EXPECT_TRUE(exists("few/add/k.spv"));
  EXPECT_THAT(err, HasSubstr("needs VK_SUBGROUP_FEATURE_SHUFFLE_BIT"));
}

TEST_F(Command, WrongTargetIsNamed) {
  EXPECT_EQ(ptxvk("translate add.ptx -o out --target radeon"), 2);
  EXPECT_THAT(err, HasSubstr("neither a file nor one of portable, minimal"));
  write("bad.json", R"({"subgroupSize": 0})");
  EXPECT_EQ(ptxvk("translate add.ptx -o out --target bad.json"), 2);
  EXPECT_THAT(err, HasSubstr("subgroupSize must be"));
}

TEST_F(Command, DoctorTestsEachDeviceAndSaysWhatIsEmulated) {
  EXPECT_EQ(ptxvk("doctor --target minimal"), 0) << out << err;
  EXPECT_THAT(out, HasSubstr("f64 (no shaderFloat64)"));
  EXPECT_THAT(out, HasSubstr("doubles: passed"));
  EXPECT_EQ(ptxvk("doctor"), 0) << out << err;
  EXPECT_THAT(out, Not(HasSubstr("FAILED")));
  EXPECT_EQ(ptxvk("doctor", "VK_ADD_DRIVER_FILES= VK_DRIVER_FILES=none.json"), 2);
  EXPECT_THAT(err, HasSubstr("Install your GPU's Vulkan driver"));
}

TEST_F(Command, InspectHasADriverBuildPipelines) {
  EXPECT_EQ(ptxvk("inspect add.ptx --device 0 --json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("\"pipeline\""));
}

TEST_F(Command, WarmingFailsIfItStoresNothing) {
  write("file", "");
  EXPECT_EQ(ptxvk("cache warm add.ptx", "PTXVK_CACHE_DIR=file/cache"), 2);
  EXPECT_THAT(err, HasSubstr("only 0 of 1 kernels"));
}

TEST_F(Command, WarmCacheServesARunAndIsCleared) {
  const auto shaders = [&] {
    size_t count = 0;
    for (const auto& file : std::filesystem::directory_iterator(folder / "cache"))
      count += occurrences(runtime::readText(file), "void main()");
    return count;
  };
  ASSERT_EQ(ptxvk("cache warm add.ptx"), 0) << err;
  EXPECT_EQ(shaders(), 1U);
  writeSuite(addCase("c", R"("values": [2])"));
  EXPECT_EQ(ptxvk("compare suite.json"), 0) << err;
  EXPECT_EQ(ptxvk("compare suite.json --math fast --no-cache"), 0) << err;
  EXPECT_EQ(shaders(), 1U);
  EXPECT_EQ(ptxvk("compare suite.json --math exact"), 0) << err;
  EXPECT_EQ(shaders(), 2U);
  EXPECT_EQ(ptxvk("cache clear"), 0) << err;
  EXPECT_EQ(ptxvk("cache --json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("\"entries\": 0"));
}

}  // namespace
}  // namespace ptxvk::test
