// Kernel parameters that are indexed.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class LargeParameter : public testing::TestWithParam<uint32_t> {
 protected:
  static constexpr uint32_t kWords = 1000;

  /// %a1 is the address of word `15 * t` of the table.
  static Snippet reading(const std::string& code, const std::string& declarations = "") {
    return {.body =
                "mov.PTR %a1, table; mul.lo.u32 %r1, %t, 60; cvt.PTR.u32 %a2, %r1; add.PTR %a1, "
                "%a1, %a2;" +
                code,
            .declarations = declarations,
            .addressSize = GetParam(),
            .moreParameters = fmt::format(", .param .align 4 .b8 table[{}]", 4 * kWords)};
  }

  static void expectWords(const Snippet& snippet) {
    EXPECT_EQ(run(snippet, {.threads = 64,
                            .parameters = forThreads(kWords, [](uint32_t i) { return i * i; })}),
              forThreads(64, [](uint32_t t) { return (15 * t + 1) * (15 * t + 1); }));
  }
};

INSTANTIATE_TEST_SUITE_P(AddressSizes, LargeParameter, testing::Values(32, 64));

TEST_P(LargeParameter, IsReadInPlace) {
  for (const char* load :
       {"ld.param.u32 %r0, [%a1+4];", "cvta.param.PTR %a3, %a1; ld.u32 %r0, [%a3+4];",
        "ld.param.u16 %r0, [%a1+4]; ld.param.u8 %r2, [%a1+6]; mad.lo.u32 %r0, %r2, 65536, %r0;"}) {
    EXPECT_THAT(translated(runnableText(reading(load))).glsl, Not(HasSubstr("ptxLocal"))) << load;
    expectWords(reading(load));
  }
}

TEST_P(LargeParameter, MayStandBesideAConversionOfAnotherPointer) {
  expectWords(
      reading("ld.param.u32 %r0, [%a1+4]; cvta.to.param.PTR %a3, %a2; setp.eq.PTR %p1, %a3, 1; "
              "@%p1 trap;"));
}

TEST_P(LargeParameter, IsCopiedByALoopIfItsAddressEscapes) {
  const Snippet snippet =
      reading("cvta.param.PTR %a3, %a1; call (%r0), next, (%a3);",
              ".func (.reg .b32 y) next(.reg .PTR at) { ld.u32 y, [at+4]; ret; }");
  EXPECT_LT(occurrences(translated(runnableText(snippet)).glsl, "ptxLocal["), 4U);
  expectWords(snippet);
}

}  // namespace
}  // namespace ptxvk::test
