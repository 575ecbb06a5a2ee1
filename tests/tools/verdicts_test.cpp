// `compare` never passes what is wrong.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/command.h"
#include "tools/compare/records.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;

class Verdict : public Command {
 protected:
  int compare(const std::string& arguments) {
    return ptxvk("compare '" PTXVK_SOURCE_FOLDER "'/tests/tools/verdicts/" + arguments);
  }

  /// 256 threads in blocks of 64. %r0 is a thread's number, %f0 differs for each, and %a0 points to
  /// `x`.
  void writeKernel(const std::string& statements, const std::string& buffer = R"("type": "f32")") {
    write("k.ptx",
          Snippet{"ld.param.u32 %a0, [output]; mov.u32 %r0, %ctaid.x; mov.u32 %r1, %tid.x;"
                  "mad.lo.u32 %r0, %r0, 64, %r1; add.u32 %r1, %r0, 3; cvt.rn.f32.u32 %f0, %r1;"
                  "rcp.rn.f32 %f0, %f0;" +
                      statements,
                  ".shared .f32 part;"}
              .text());
    writeSuite(
        R"({"name": "c", "module": "k.ptx", "buffers": {"x": {"count": 1024, )" + buffer +
        R"(}}, "launches": [{"kernel": "k", "grid": [4], "block": [64], "args": [{"buffer": "x"}]}],
                  "expect": [{"buffer": "x"}]})");
  }

  /// Records one kernel as a capture would, and judges another by that.
  int compareCaptured(const std::string& recorded, const std::string& statements) {
    const std::string captured = R"("type": "f32", "address": 65536)";
    writeKernel(recorded, captured);
    EXPECT_EQ(ptxvk("record suite.json --device reference --force"), 0) << err;
    const std::string suite = read("suite.json");
    writeKernel(statements, captured);
    write("suite.json", suite);
    return ptxvk("compare suite.json --abs 1e-6");
  }
};

TEST_F(Verdict, ATraceOnlyAddsDetail) {
  EXPECT_EQ(compare("off-by-one.json --trace"), 1);
  EXPECT_THAT(out, HasSubstr("the reference agrees with this device"));
  // Here only the reference disagrees.
  write(
      "add.ptx",
      Snippet{"ld.param.u32 %a0, [output]; mov.u32 %r0, %clock; st.global.u32 [%a0], %r0;"}.text());
  writeSuite(R"({"name": "c", "module": "add.ptx", "expect": [{"buffer": "y", "values": [0]}],
      "buffers": {"x": {"type": "u32", "count": 1}, "y": {"type": "u32", "count": 1}},
      "launches": [{"kernel": "k", "grid": [1], "block": [1], "args": [{"buffer": "x"}]}]})");
  EXPECT_EQ(ptxvk("compare suite.json --trace"), 0) << out << err;
}

TEST_F(Verdict, TheOrderOfAtomicsExcusesRoundingAndNoLostUpdate) {
  EXPECT_EQ(compare("honest-sum.json --against reference"), 0) << out << err;
  EXPECT_EQ(compare("lost-update.json --against reference"), 1);
  EXPECT_THAT(out, HasSubstr("undecided"));
  // Lanes of different warps take turns differently on the two devices.
  writeKernel(
      "st.shared.f32 [part], 0.0; bar.sync 0; red.shared.add.f32 [part], %f0; neg.f32 %f1, %f0;"
      "mul.f32 %f1, %f1, 0.3; red.shared.add.f32 [part], %f1; bar.sync 0; ld.shared.f32 %f0, "
      "[part];"
      "mad.lo.u32 %a0, %r0, 4, %a0; st.global.f32 [%a0], %f0;");
  EXPECT_EQ(ptxvk("compare suite.json --against reference"), 0) << out << err;
}

TEST_F(Verdict, TheOrderOfAtomicsExcusesRecordsInOtherSlots) {
  const std::string append =
      "atom.global.add.u32 %r2, [%a0], 1; mad.lo.u32 %a1, %r2, 8, %a0; st.global.u32 [%a1+4], %r0; "
      "st.global.f32 [%a1+8], %f0;";
  writeKernel("and.b32 %r3, %r0, 8; setp.ne.u32 %p0, %r3, 0; @%p0 bra late;" + append +
                  "late: bar.warp.sync -1; @!%p0 ret;" + append,
              R"("type": "u32")");
  EXPECT_EQ(ptxvk("compare suite.json --against reference"), 0) << out << err;
}

TEST(Records, AreAlignedOnlyIfWholeInEveryBuffer) {
  using Words = std::vector<uint32_t>;
  const runtime::suite::Expectation resource{.type = ir::Type::U32};
  const compare::Fields fields;
  const auto bytes = [](const Words& words) { return runtime::bytesOf(std::span(words)); };
  const Words pairs[] = {{3, 1, 10, 2, 20, 3, 30}, {3, 3, 30, 2, 20, 1, 10}};
  const Words keys[] = {{7, 8, 9}, {9, 8, 7}};
  const auto aligns = [&](const Words& foundPairs, const Words& foundKeys) {
    std::vector<compare::Reordered> buffers;
    for (const auto& [orders, found] :
         {std::pair{pairs, bytes(foundPairs)}, {keys, bytes(foundKeys)}})
      buffers.push_back({resource,
                         fields,
                         bytes(orders[0]),
                         bytes(orders[1]),
                         bytes(orders[0]),
                         {found.begin(), found.end()}});
    compare::alignRecords(buffers);
    return std::ranges::all_of(buffers, [](const auto& buffer) {
      return std::ranges::equal(buffer.found, buffer.expected);
    });
  };
  EXPECT_TRUE(aligns({3, 2, 20, 3, 30, 1, 10}, {8, 9, 7}));
  EXPECT_FALSE(aligns({3, 2, 30, 3, 20, 1, 10}, {8, 9, 7}));
  EXPECT_FALSE(aligns({3, 2, 20, 3, 30, 1, 10}, {9, 8, 7}));
  EXPECT_FALSE(aligns({3, 2, 20, 2, 20, 1, 10}, {8, 8, 7}));
}

TEST_F(Verdict, ARaceBetweenWarpsFailsEveryCaseUnlessAccepted) {
  EXPECT_EQ(compare("missing-barrier.json --against reference"), 1);
  write("add.ptx", Snippet{"mov.u32 %r0, %tid.x; and.b32 %r0, %r0, 32; st.shared.u32 [word], %r0;",
                           ".shared .u32 word;"}
                       .text());
  writeSuite(addCase("first", R"("ulp": 0)", "64") + "," + addCase("second", R"("ulp": 0)", "64"));
  EXPECT_EQ(ptxvk("compare suite.json --against reference"), 1);
  EXPECT_THAT(out, HasSubstr("0 passed, 2 failed"));
  EXPECT_EQ(ptxvk("compare suite.json --against reference --accept-races"), 0) << out << err;
  EXPECT_THAT(err, HasSubstr("races with"));
}

TEST_F(Verdict, ACapturesFieldsHaveTheTypesThatWereStored) {
  const auto storing = [](int integerError, double realError) {
    return fmt::format(
        "add.u32 %r1, %r0, {0}; mov.b32 %f1, %r1; add.f32 %f0, %f0, {1:e}; mad.lo.u32 %a0, %r0, "
        "16, %a0;"
        "st.global.v2.f32 [%a0], {{%f0, %f1}}; cvt.f64.f32 %d0, %f0; add.f64 %d0, %d0, {1:e}; "
        "st.global.b64 [%a0+8], %d0;",
        integerError, realError);
  };
  EXPECT_EQ(compareCaptured(storing(0, 0), storing(0, 1e-7)), 0) << out << err;
  EXPECT_EQ(compareCaptured(storing(0, 0), storing(1000, 0)), 1);
  EXPECT_THAT(out, HasSubstr("[1] is 1000 (0x3e8), expected 0"));
  // As floats, both would be NaN.
  EXPECT_EQ(compareCaptured(storing(-1000, 0), storing(-2000, 0)), 1);
}

TEST_F(Verdict, WhatIsOfTheWrongKindIsReadRightlyOrRefusedByName) {
  EXPECT_EQ(compare("double-reference.json"), 0) << err;
  for (const auto& [suite, cause] :
       {std::pair{"zipped-input.json", "is a zip of NumPy arrays"},
        {"text-input.json", "is text"},
        {"float-for-integer.json", "is f32, and the parameter 'copy_param_2' is u32"}}) {
    EXPECT_EQ(compare(suite), 2);
    EXPECT_THAT(err, HasSubstr(cause));
  }
  const float twice[] = {2, 2};
  write("long.bin", {reinterpret_cast<const char*>(twice), sizeof(twice)});
  writeSuite(addCase("c", R"("file": "long.bin")"));
  EXPECT_EQ(ptxvk("compare suite.json"), 2);
  EXPECT_THAT(err, HasSubstr("has 8 bytes, and 1 of f32 take 4"));
  writeSuite(addCase("c", R"("file": "long.bin", "offset": 0)"));
  ASSERT_EQ(ptxvk("run suite.json --npy -o out"), 0) << err;
  EXPECT_EQ(ptxvk("compare suite.json"), 0) << err;
  for (const std::string name : {"x.NPY", "x.bin"}) {
    write(name, read("out/c/x.npy"));
    writeSuite(addCase("c", R"("file": ")" + name + '"'));
    EXPECT_EQ(ptxvk("compare suite.json"), 0) << out << err;
  }
}

}  // namespace
}  // namespace ptxvk::test
