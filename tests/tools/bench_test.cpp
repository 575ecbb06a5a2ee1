#include <gmock/gmock.h>

#include "tests/support/command.h"
#include "tools/bench/timing.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;

/// Three launches that add 1, of which the first is not timed.
std::string threeAdds(const std::string& expectation) {
  const std::string launch =
      R"({"kernel": "k", "grid": [1], "block": [1], "args": [{"buffer": "x"}])";
  return R"({"name": "adds", "module": "add.ptx", "buffers": {"x": {"type": "f32", "values": [1]}}, "launches": [)" +
         launch + R"(, "timed": false}, )" + launch + "}, " + launch +
         R"(}], "expect": [{"buffer": "x")" + expectation + "}]}";
}

TEST(Timing, SummaryIsTheMedianAndTheQuartilesAroundIt) {
  const bench::Summary summary = bench::summarize({5, 100, 3, 4, 1});
  EXPECT_EQ(summary.median, 4);
  EXPECT_EQ(summary.spread, 0.5);
  EXPECT_EQ(bench::summarize({2}).median, 2);
}

TEST(Timing, RatiosSpanAllKernels) {
  const bench::Ratios ratios =
      bench::ratiosOf({{"a", "", {{"k", 1, {{8}, {1}}}}}, {"b", "", {{"k", 1, {{1}, {2}}}}}})
          .value_or(bench::Ratios{});
  EXPECT_DOUBLE_EQ(ratios.geometricMean, 2);
  EXPECT_EQ(ratios.worst, 8);
}

TEST(Timing, NarrowCaseHasItsWideTwin) {
  const std::vector<runtime::suite::Case> cases{{"a-32"}, {"a-64"}, {"b-32"}};
  EXPECT_EQ(bench::wideTwinOf(cases[0], cases).name, "a-64");
  EXPECT_EQ(bench::wideTwinOf(cases[2], cases).name, "b-32");
}

TEST_F(Command, BenchStartsEachRunAfreshAndCountsTimedLaunches) {
  writeSuite(threeAdds(R"(, "values": [4])"));
  ASSERT_EQ(ptxvk("bench suite.json --runs 3 --json"), 0) << err;
  EXPECT_THAT(out, HasSubstr("\"launches\": 2"));
  EXPECT_THAT(out, testing::ContainsRegex("\"medianSeconds\": [0.]*[1-9]"));
}

TEST_F(Command, BenchGivesNoTimeForAWrongResult) {
  writeSuite(threeAdds(R"(, "values": [5])"));
  EXPECT_EQ(ptxvk("bench suite.json"), 1);
  EXPECT_THAT(out, HasSubstr("adds failed"));
  EXPECT_THAT(err, HasSubstr("x: 1 of 1 elements differ"));
}

TEST_F(Command, BenchComparesTwoDevicesWithoutReferences) {
  writeSuite(threeAdds(""));
  ASSERT_EQ(ptxvk("bench suite.json --runs 2 --against 0"), 0) << err;
  EXPECT_THAT(out, HasSubstr("geometric mean"));
}

TEST_F(Command, BenchSaysWhenTheCudaDriverDoesNotLoad) {
  writeSuite(threeAdds(""));
  write("broken/libcuda.so.1", "not a library");
  EXPECT_EQ(ptxvk("bench suite.json --against cuda", "LD_LIBRARY_PATH=broken"), 2);
  EXPECT_THAT(err, HasSubstr("needs NVIDIA's driver"));
}

}  // namespace
}  // namespace ptxvk::test
