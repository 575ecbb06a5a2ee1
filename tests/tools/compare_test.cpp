// What `compare` says of a difference, and what it charges it to.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>

#include "tests/support/command.h"
#include "tools/compare/difference.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

compare::Difference differenceOf(const std::vector<float>& found,
                                 const std::vector<float>& expected,
                                 const runtime::suite::Tolerance& tolerance = {}) {
  return compare::findDifference({.name = "x", .type = ir::Type::F32, .tolerance = tolerance},
                                 runtime::bytesOf(std::span(found)),
                                 runtime::bytesOf(std::span(expected)));
}

TEST(Difference, FindsTheLargestOfEachErrorAndItsPlace) {
  const compare::Difference found =
      differenceOf({1, 1025, 0.75, std::nextafter(3.0F, 4.0F)}, {1, 1024, 0.5, 3}, {.ulp = 1});
  EXPECT_EQ(found.differing, 3U);
  EXPECT_EQ(found.wrong, 2U);
  EXPECT_EQ(found.describeErrors(),
            "largest error: 4194304 ULP at [2], absolute 1 at [1], relative 0.5 at [2]");
}

TEST(Difference, CountsSpecialValuesApart) {
  const compare::Difference found =
      differenceOf({NAN, 1, INFINITY, -0.0, std::bit_cast<float>(0xffc00001)},
                   {1, NAN, -INFINITY, 0, NAN}, {.absolute = 1e30});
  EXPECT_EQ(found.wrong, 3U);
  EXPECT_EQ(found.describeErrors(),
            "2 NaN mismatches, 1 infinity mismatches, 1 zeros of the other sign");
}

class Compare : public Command {
 protected:
  /// Kernels of one module, each launched in turn with the buffers `a` and `b` in %a and %b.
  void writeLaunches(const std::vector<std::string>& bodies, uint32_t addressSize = 32) const {
    std::string module =
        fmt::format(".version 8.0\n.target sm_75\n.address_size {}\n", addressSize);
    std::string launches;
    for (size_t i = 0; i < bodies.size(); ++i) {
      module += fmt::format(
          ".entry k{0}(.param .u{1} a, .param .u{1} b) {{ .reg .u{1} %a, %b; .reg .b32 %r<4>; .reg "
          ".pred %p; "
          "ld.param.u{1} %a, [a]; ld.param.u{1} %b, [b]; {2} }}\n",
          i, addressSize, bodies[i]);
      launches += fmt::format(
          R"({}{{"kernel": "k{}", "grid": [1], "block": [8], "args": [{{"buffer": "a"}}, {{"buffer": "b"}}]}})",
          i == 0 ? "" : ",", i);
    }
    write("steps.ptx", module);
    writeSuite(
        R"({"name": "steps", "module": "steps.ptx", "expect": [], "launches": [)" + launches +
        R"(], "buffers": {"a": {"type": "u32", "count": 4}, "b": {"type": "u32", "count": 4}}})");
  }
};

/// No two devices have the same time.
constexpr const char* kStoreClock = "mov.u32 %r0, %clock; st.global.u32 [%a], %r0;";

TEST_F(Compare, FailsOnOneWrongReferenceByte) {
  writeSuite(addCase("c", R"("file": "x.bin")"));
  write("x.bin", std::string("\0\0\0\x40", 4));
  EXPECT_EQ(ptxvk("compare suite.json"), 0) << err;
  write("x.bin", std::string("\3\0\0\x40", 4));
  EXPECT_EQ(ptxvk("compare suite.json"), 1);
  EXPECT_THAT(out, HasSubstr("3 ULP at [0]"));
  EXPECT_EQ(ptxvk("compare suite.json --device reference --ulp 2"), 1);
  EXPECT_EQ(ptxvk("compare suite.json --device reference --ulp 3"), 0);
}

TEST_F(Compare, ChargesADifferenceOnlyToTheLaunchThatMadeIt) {
  writeLaunches({kStoreClock, "ld.global.u32 %r0, [%a]; st.global.u32 [%b], %r0;"});
  EXPECT_EQ(ptxvk("compare suite.json --against reference"), 1) << err;
  EXPECT_THAT(out, HasSubstr("k0 (launch 1): a: 1 of 4 elements differ"));
  EXPECT_THAT(out, Not(HasSubstr("k1")));
}

TEST_F(Compare, TracesADifferenceToItsLine) {
  writeLaunches({"", kStoreClock});
  EXPECT_EQ(ptxvk("compare suite.json --trace"), 1) << err;
  EXPECT_THAT(out, HasSubstr("steps.ptx:5: mov.u32 %r0, %clock;"));
}

TEST_F(Compare, AcceptsStoredPointersThatMeanTheSamePlace) {
  for (const uint32_t size : {32, 64}) {
    writeLaunches({fmt::format("st.global.u{}[%a], %b;", size),
                   fmt::format("ld.global.u{} %b, [%a]; st.global.u32 [%b+4], 7;", size)},
                  size);
    EXPECT_EQ(ptxvk("compare suite.json --against reference"), 0) << out << err;
  }
}

TEST_F(Compare, TellsTheOrderOfAtomicsFromAFault) {
  // The clock makes sure of a difference, and the exchange makes it depend on which thread is last.
  writeLaunches(
      {"mov.u32 %r0, %clock; mov.u32 %r1, %tid.x; add.u32 %r0, %r0, %r1; atom.global.exch.b32 %r2, "
       "[%b], %r0;"});
  EXPECT_EQ(ptxvk("compare suite.json --against reference"), 1);
  EXPECT_THAT(out, HasSubstr("undecided"));

  writeLaunches({std::string(kStoreClock) + "red.global.add.u32 [%b], 1;"});
  EXPECT_EQ(ptxvk("compare suite.json --against reference"), 1);
  EXPECT_THAT(out, Not(HasSubstr("order of")));
}

TEST_F(Compare, ReportShowsFailuresFirstAndNamesAsTextInABrowser) {
  const std::string name = "<img src=x onerror=document.write(6*7)>";
  writeSuite(
      addCase("good", R"("values": [2])") + "," +
      fmt::format(
          R"({{"name": "bad", "module": "add.ptx", "buffers": {{"{0}": {{"type": "f32", "values": [1]}}}},
                  "launches": [{{"kernel": "k", "grid": [1], "block": [1], "args": [{{"buffer": "{0}"}}]}}],
                  "expect": [{{"buffer": "{0}", "values": [3]}}]}})",
          name));
  EXPECT_EQ(ptxvk("compare suite.json --report report.html"), 1) << err;
  // Its sandbox does not start as root, and the page is our own.
  ASSERT_EQ(
      ptxvk(
          "exec -- chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
          "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --dump-dom report.html"),
      0)
      << err;
  EXPECT_THAT(out, HasSubstr("&lt;img src=x"));
  EXPECT_THAT(out, Not(testing::ContainsRegex("<(img|script|link)")));
  ASSERT_THAT(out, HasSubstr(R"(<section id="case-good">)"));
  EXPECT_LT(out.find(R"(<section id="case-bad">)"), out.find(R"(<section id="case-good">)"));
  for (const char* part : {R"(<table class="bars">)", R"(<path class="wrong" d="M0 0h1v1h-1z">)",
                           "add.f32 %f1", "void main()"})
    EXPECT_THAT(out, HasSubstr(part));
}

}  // namespace
}  // namespace ptxvk::test
