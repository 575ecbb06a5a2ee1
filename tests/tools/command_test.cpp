// The ptxvk command, as a user runs it.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/files/files.h"
#include "tests/support/command.h"
#include "tests/support/fat_binary.h"
#include "tests/support/text.h"

namespace ptxvk::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;

TEST_F(Command, TranslateNeedsNoDriverAndWritesThreeFiles) {
  ASSERT_EQ(ptxvk("translate add.ptx -o out --no-cache", "env -i"), 0) << err;
  EXPECT_THAT(read("out/add/k.comp"), HasSubstr("void main()"));
  EXPECT_EQ(read("out/add/k.spv").substr(0, 4), "\x03\x02\x23\x07");
  EXPECT_THAT(read("out/add/k.json"), HasSubstr(R"("kernel": "k")"));
}

TEST_F(Command, InspectDumpsTheShaderIrAfterAPass) {
  ASSERT_EQ(ptxvk("inspect add.ptx --dump-after lowerAddresses"), 0) << err;
  EXPECT_THAT(out, testing::StartsWith("// After lowerAddresses\nfunction k {"));
  EXPECT_THAT(out, HasSubstr("reference.global"));
  EXPECT_EQ(ptxvk("inspect add.ptx --dump-after nothing"), 2);
  EXPECT_THAT(err, HasSubstr("one of build, lowerGenericAccesses, forwardVariables"));
}

TEST_F(Command, TranslateRefusesOnlyTheBadKernel) {
  write("two.ptx", Snippet{"ret;", ".entry bad() { oops; }"}.text());
  EXPECT_EQ(ptxvk("translate two.ptx -o out"), 1);
  EXPECT_THAT(err, HasSubstr("two.ptx:4:16: error"));
  EXPECT_TRUE(exists("out/two/k.spv"));
  EXPECT_FALSE(exists("out/two/bad.comp"));
  EXPECT_EQ(ptxvk("translate two.ptx -o out --kernel k"), 0);
}

TEST_F(Command, LongKernelNamesGetDistinctFiles) {
  const std::string name(440, 'n');
  write(
      "long.ptx",
      fmt::format(".version 6.0\n.target sm_30\n.entry {0}a() {{ ret; }}\n.entry {0}b() {{ ret; }}",
                  name));
  ASSERT_EQ(ptxvk("translate long.ptx -o out"), 0) << err;
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / "out/long"), {}), 6);
}

TEST_F(Command, BadUsageAndUnreadableInputGiveStatusTwo) {
  write("sub/add.ptx", read("add.ptx"));
  write("notes.txt", "hello");
  const std::pair<std::string, std::string> cases[] = {
      {"translate missing.ptx -o out", "missing.ptx: No such file"},
      {"translate notes.txt -o out", "not PTX"},
      {"translate add.ptx sub/add.ptx -o out", "both be written"},
      {"translate add.ptx -o out --math rough", "rough"},
      {"translate add.ptx -o elsewhere --kernel nope", "no input has a kernel 'nope'"},
      {"translate add.ptx -o notes.txt", "cannot create the folder"},
      {"widen add.ptx -o add.ptx", "would replace the input"},
      {"run add.ptx --out out", "not a JSON suite"}};
  for (const auto& [arguments, cause] : cases) {
    EXPECT_EQ(ptxvk(arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_FALSE(exists("out"));
  }
}

TEST_F(Command, WidenWritesAllOrNothing) {
  ASSERT_EQ(ptxvk("widen add.ptx -o wide.ptx"), 0) << err;
  const std::string wide = read("wide.ptx");
  EXPECT_THAT(wide, HasSubstr(".address_size 64"));
  write("broken.ptx", Snippet{"oops;"}.text());
  EXPECT_EQ(ptxvk("widen broken.ptx -o wide.ptx"), 1);
  EXPECT_EQ(read("wide.ptx"), wide);
}

TEST_F(Command, RunWritesResultsAndNoneForACaseThatFails) {
  writeSuite(addCase("huge", R"("file": "absent.bin")", "2000") + "," +
             addCase("fine", R"("file": "absent.bin")"));
  write("out/huge/x.bin", "stale");
  EXPECT_EQ(ptxvk("run suite.json --out out"), 1);
  EXPECT_THAT(err, HasSubstr("huge: cannot launch 'k': the block's width is 2000"));
  EXPECT_FALSE(exists("out/huge/x.bin"));
  EXPECT_EQ(read("out/fine/x.bin"), std::string("\0\0\0\x40", 4));
  EXPECT_EQ(ptxvk("run suite.json --out out --filter fin"), 0);
}

TEST_F(Command, CompareHonoursEachToleranceAndNoMore) {
  writeSuite(addCase("same", R"("values": [2])") + "," +
             addCase("one-ulp", R"("values": [2.0000002], "ulp": 1)") + "," +
             addCase("near", R"("values": [2.1], "abs": 0.2)") + "," +
             addCase("scaled", R"("values": [2.1], "rel": 0.05)") + "," +
             addCase("bad-bit", R"("values": [2.0000002])") + "," +
             addCase("bad-sign", R"("values": [-2], "ulp": 9, "rel": 1)"));
  fs::rename(folder / "suite.json", folder / "a<b>.json");
  EXPECT_EQ(ptxvk("compare 'a<b>.json' --junit r.xml --report r.html"), 1);
  EXPECT_THAT(out,
              HasSubstr("bad-bit: k: x: 1 of 1 elements differ; [0] is 2 (0x40000000), expected "
                        "2.0000002 (0x40000001)"));
  EXPECT_THAT(out, HasSubstr("4 passed, 2 failed"));
  EXPECT_THAT(read("r.xml"), HasSubstr(R"(tests="6" failures="2")"));
  EXPECT_THAT(read("r.html"), Not(HasSubstr("<b>")));
  EXPECT_EQ(ptxvk("compare 'a<b>.json' --against '0' --json"), 0) << err;
  EXPECT_THAT(out, HasSubstr(R"("passed": 6)"));
}

TEST_F(Command, WrongSuiteNamesThePlaceAndTheCause) {
  const std::string valid = addCase("c", R"("values": [2])");
  const std::array<std::string, 3> faults[] = {
      {R"("f32")", R"("float")", R"(case "c": buffers: x: type: is "float")"},
      {R"("name": "c")", R"("name": "../c")", "letters, digits"},
      {R"([{"buffer": "x"}])", R"([{"buffer": "y"}])", R"(args[0]: buffer: "y" is not defined)"},
      {R"([{"buffer": "x"}])", R"([{"u8": 256}])", "is not a value of type u8"},
      {R"("values": [1])", R"("count": 9999, "file": "add.ptx")", "too few for 39996"},
      {R"("grid": [1])", R"("grid": [-1])", "grid[0]: must be a whole number"},
      {R"("grid": [1])", R"("grid": [1.5])", "grid[0]: must be a whole number"},
      {R"("grid": [1])", R"("grid": ["1"])", "grid[0]: must be a number, without quotes"},
      {R"([{"buffer": "x"}])", R"([{"u64": 9007199254740993.0}])", "is not a value of type u64"},
      {"add.ptx", "gone.ptx", "gone.ptx: No such file"}};
  for (const auto& [from, to, cause] : faults) {
    writeSuite(std::string(valid).replace(valid.find(from), from.size(), to));
    EXPECT_EQ(ptxvk("compare suite.json"), 2) << to;
    EXPECT_THAT(err, HasSubstr(cause));
  }
}

TEST_F(Command, SuiteTakesWholeNumbersThatHaveAPoint) {
  writeSuite(R"({"name": "c", "module": "add.ptx",
    "buffers": {"x": {"type": "f32", "count": 1.0}, "y": {"type": "s32", "values": [-3.0, 4e2]}},
    "launches": [{"kernel": "k", "grid": [1.0], "block": [1.0], "args": [{"buffer": "x"}]}],
    "expect": [{"buffer": "x", "values": [1]}, {"buffer": "y", "values": [-3, 400]}]})");
  EXPECT_EQ(ptxvk("compare suite.json"), 0) << out << err;
}

TEST_F(Command, MissingDriverOrLayerIsAnErrorWithARemedy) {
  EXPECT_EQ(ptxvk("devices"), 0) << err;
  EXPECT_THAT(out, HasSubstr("The default is device"));
  EXPECT_EQ(ptxvk("devices", "VK_ADD_DRIVER_FILES= VK_DRIVER_FILES=none.json"), 2);
  EXPECT_THAT(err, HasSubstr("Install your GPU's Vulkan driver"));
  EXPECT_EQ(ptxvk("devices", "VK_ADD_LAYER_PATH= VK_LAYER_PATH=."), 2);
  EXPECT_THAT(err, HasSubstr("validation layer"));
}

TEST_F(Command, EveryCommandTakesABinary) {
  const std::string older = Snippet{.body = "ret;", .architecture = 30}.text();
  write("game.dll", "MZ" + fatBinary({{older, 30}, {read("add.ptx"), 75, FatEntry::Form::Lz4}}));
  ASSERT_EQ(ptxvk("extract game.dll -o out"), 0) << err;
  EXPECT_THAT(err, HasSubstr("has PTX for sm_30, sm_75; using sm_75"));
  EXPECT_EQ(read("out/game.ptx"), read("add.ptx"));
  EXPECT_EQ(ptxvk("translate game.dll -o out"), 0) << err;
  EXPECT_TRUE(exists("out/game/k.spv"));
  EXPECT_EQ(ptxvk("widen game.dll -o wide.ptx"), 0) << err;
  write("add.ptx", read("game.dll"));
  writeSuite(addCase("c", R"("values": [2])"));
  EXPECT_EQ(ptxvk("compare suite.json"), 0) << err;
}

TEST_F(Command, MachineCodeAloneIsNamedWithItsArchitectures) {
  write("old.dll", "MZ" + fatBinary({{"a", 11, FatEntry::Form::MachineCode},
                                     {"b", 20, FatEntry::Form::MachineCode}}));
  EXPECT_EQ(ptxvk("translate old.dll -o out"), 2);
  EXPECT_THAT(err, HasSubstr("only machine code, for sm_11, sm_20"));
}

TEST_F(Command, InspectListsEverythingUnsupportedInOnePass) {
  write("mixed.ptx",
        Snippet{"tex.1d.v4.f32.s32 {%f0, %f1, %f2, %f3}, [sdf, {%r1}]; st.global.f32 [%r1], %f0;",
                ".global .texref sdf;\n.entry a() { wgmma.fence.sync.aligned; }\n"
                ".entry b() { barrier.cluster.wait; }"}
            .text());
  EXPECT_EQ(ptxvk("inspect mixed.ptx"), 1);
  for (const char* part : {"kernel a (refused)", "parameter output (.u32, 4 bytes)", "uses sdf",
                           "runtimeDescriptorArray", "mixed.ptx:5:", "mixed.ptx:6:"}) {
    EXPECT_THAT(out, HasSubstr(part));
  }
  EXPECT_EQ(ptxvk("inspect mixed.ptx --json"), 1);
  EXPECT_EQ(occurrences(out, R"("cause")"), 2U);
}

TEST_F(Command, WidenLeavesOutOnlyTheBadKernel) {
  write("two.ptx", Snippet{"ret;", ".entry bad() { oops; }"}.text());
  EXPECT_EQ(ptxvk("widen two.ptx -o wide.ptx"), 1);
  EXPECT_THAT(read("wide.ptx"), HasSubstr(".entry k("));
  EXPECT_THAT(read("wide.ptx"), Not(HasSubstr("bad")));
}

}  // namespace
}  // namespace ptxvk::test
