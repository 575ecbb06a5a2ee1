// Indirect calls, recursion, and the calls that reach the host.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Calls : public testing::TestWithParam<uint32_t> {};

INSTANTIATE_TEST_SUITE_P(AddressSizes, Calls, testing::Values(32, 64));

std::string globalString(std::string_view name, std::string_view text) {
  return fmt::format(".global .b8 {}[{}] = {{{}, 0}};\n", name, text.size() + 1,
                     fmt::join(std::vector<int>(text.begin(), text.end()), ", "));
}

constexpr const char* kTable = R"(
  .func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; ret; }
  .func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; ret; }
  .func (.reg .b64 y) wide(.reg .b64 x) { mov.b64 y, x; ret; }
  .global .PTR table[3] = {twice, square, wide};)";

Snippet callThroughTable(std::string_view index, uint32_t addressSize) {
  return {fmt::format(R"({}; cvt.PTR.u32 %a1, %r1; mov.PTR %a2, table;
    mad.lo.PTR %a2, %a1, {}, %a2; ld.global.PTR %a3, [%a2];
    shape: .callprototype (.reg .b32 _) _ (.reg .b32 _);
    call (%r0), %a3, (%t), shape;)",
                      index, addressSize / 8),
          kTable, addressSize};
}

TEST_P(Calls, EachThreadFollowsItsOwnFunctionPointer) {
  EXPECT_EQ(run(callThroughTable("and.b32 %r1, %t, 1", GetParam()), {.threads = 40}),
            forThreads(40, [](uint32_t t) { return t % 2 == 0 ? 2 * t : t * t; }));
}

TEST_P(Calls, PointerToAFunctionOfAnotherShapeIsAFault) {
  EXPECT_THAT([&] { run(callThroughTable("mov.u32 %r1, 2", GetParam())); },
              ThrowsMessage<runtime::KernelError>(HasSubstr("no function of its module")));
}

TEST_P(Calls, ManyCallsOfALargeFunctionShareOneAndEachResumesInItsPlace) {
  constexpr uint32_t kSteps = 200;
  constexpr uint32_t kGroups = 24;
  std::string stir = ".func (.reg .b32 y) stir(.reg .b32 x) { mov.u32 y, x;";
  for (uint32_t i = 0; i < kSteps; ++i)
    stir += fmt::format("mad.lo.u32 y, y, 3, {0}; xor.b32 y, y, x;", i);
  // Each group has a value of its own that outlives its calls, a skipped call and a divergent loop.
  std::string body = "mov.u32 %r0, %t; mov.u32 %r9, 0; ROUND:";
  for (uint32_t i = 0; i < kGroups; ++i) {
    body += fmt::format(R"(add.u32 %r1, %r0, {0}; and.b32 %r2, %r0, 3; setp.eq.u32 %p1, %r2, 1;
    @%p1 call (%r0), stir, (%r1);
    AGAIN{0}: call (%r0), stir, (%r0); sub.u32 %r2, %r2, 1; setp.lt.u32 %p2, %r2, 3; @%p2 bra AGAIN{0};
    add.u32 %r0, %r0, %r1;)",
                        i);
  }
  body +=
      R"(shfl.sync.bfly.b32 %r0, %r0, 1, 31, -1; add.u32 %r9, %r9, 1; setp.lt.u32 %p3, %r9, 2; @%p3 bra ROUND;)";
  const Snippet snippet{body, stir + "ret; }", GetParam()};
  EXPECT_EQ(occurrences(translated(runnableText(snippet)).glsl, "fn_stir("), 2U);

  const auto stirred = [](uint32_t x) {
    uint32_t y = x;
    for (uint32_t i = 0; i < kSteps; ++i) y = (y * 3 + i) ^ x;
    return y;
  };
  const auto round = [&](uint32_t value) {
    for (uint32_t i = 0; i < kGroups; ++i) {
      const uint32_t kept = value + i;
      const uint32_t more = value & 3;
      if (more == 1) value = stirred(kept);
      for (uint32_t call = 0; call <= more; ++call) value = stirred(value);
      value += kept;
    }
    return value;
  };
  EXPECT_EQ(run(snippet, {.threads = 64}),
            forThreads(64, [&](uint32_t t) { return round(round(t)); }));
}

TEST_P(Calls, RecursionKeepsRegistersAndLocalsOfEachFrame) {
  const Snippet fibonacci{"call (%r0), fib, (%t);", R"(
    .func (.reg .b32 y) fib(.reg .b32 n) {
      .reg .b32 a, b, m; .reg .pred small; .local .u32 kept;
      mov.u32 y, n; setp.lt.u32 small, n, 2; @small ret;
      sub.u32 m, n, 1; call (a), fib, (m); st.local.u32 [kept], a;
      sub.u32 m, n, 2; call (b), fib, (m); ld.local.u32 a, [kept];
      add.u32 y, a, b; ret; })",
                          GetParam()};
  EXPECT_EQ(run(fibonacci, {.threads = 12}), (Words{0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89}));
}

TEST(CallChain, IsShortenedForTheDriver) {
  constexpr uint32_t kLength = 200;
  std::string chain = ".func (.reg .b32 y) f0(.reg .b32 x) { mov.u32 y, x; ret; }";
  for (uint32_t i = 1; i <= kLength; ++i) {
    chain += fmt::format(
        ".func (.reg .b32 y) f{0}(.reg .b32 x) {{ call (y), f{1}, (x); add.u32 y, y, {0}; ret; }}",
        i, i - 1);
  }
  const Snippet snippet{"call (%r0), f200, (%t);", chain};
  EXPECT_EQ(run(snippet, {.threads = 2}), (Words{20100, 20101}));
  runtime::Module module(sharedContext(), runtime::Program({"chain.ptx", runnableText(snippet)}));
  EXPECT_THAT(module.kernel("k").glsl(),
              testing::AllOf(HasSubstr("fn_f16("), testing::Not(HasSubstr("fn_f17("))));
}

TEST(Recursion, CycleMayBeEnteredAtEitherMember) {
  const Snippet parity{
      "call (%r1), even, (%t); call (%r2), odd, (%t); mad.lo.u32 %r0, %r1, 10, %r2;",
      R"(
    .func (.reg .b32 y) odd(.reg .b32 n);
    .func (.reg .b32 y) even(.reg .b32 n) { .reg .pred p; .reg .b32 m;
      mov.u32 y, 1; setp.eq.u32 p, n, 0; sub.u32 m, n, 1; @!p call (y), odd, (m); ret; }
    .func (.reg .b32 y) odd(.reg .b32 n) { .reg .pred p; .reg .b32 m;
      mov.u32 y, 0; setp.eq.u32 p, n, 0; sub.u32 m, n, 1; @!p call (y), even, (m); ret; })"};
  EXPECT_EQ(run(parity, {.threads = 9}), forThreads(9, [](uint32_t t) { return t % 2 ? 1 : 10; }));
}

TEST(Recursion, OverflowIsReportedWithItsRemedy) {
  const Snippet endless{"call (%r0), down, (%t);", R"(
    .func (.reg .b32 y) down(.reg .b32 n) { call (y), down, (n); add.u32 y, y, n; ret; })"};
  EXPECT_THAT([&] { run(endless); },
              ThrowsMessage<runtime::KernelError>(HasSubstr("raise --stack-size")));
}

TEST_P(Calls, PrintfReachesTheHost) {
  const Snippet printing{
      R"(
    .local .align 8 .b8 values[32];
    st.local.u32 [values], -7; st.local.f64 [values+8], 2.5; st.local.u64 [values+16], 0x1ffffffff;
    cvta.global.PTR %a1, word; st.local.PTR [values+24], %a1;
    cvta.global.PTR %a2, format; cvta.local.PTR %a3, values;
    { .param .PTR text; .param .PTR list; .param .b32 count;
      st.param.PTR [text], %a2; st.param.PTR [list], %a3;
      call (count), vprintf, (text, list); ld.param.b32 %r0, [count]; })",
      ".extern .func (.param .b32 n) vprintf(.param .PTR a, .param .PTR b);\n" +
          globalString("format", "%4d|%.2f|%llx|%-4s|100%%\n") + globalString("word", "ok"),
      GetParam()};
  std::string printed;
  const runtime::Printer usual =
      std::exchange(sharedContext().print, [&](std::string_view text) { printed += text; });
  EXPECT_EQ(run(printing), Words{4});
  sharedContext().print = usual;
  EXPECT_EQ(printed, "  -7|2.50|1ffffffff|ok  |100%\n");
}

TEST_P(Calls, FailedAssertionNamesItsPlaceAndThread) {
  const Snippet asserting{
      R"(
    setp.ne.u32 %p1, %t, 5; @%p1 bra fine;
    cvta.global.PTR %a1, text; cvta.global.PTR %a2, file; cvta.global.PTR %a3, function;
    call __assertfail, (%a1, %a2, 42, %a3, 1);
    fine:)",
      ".extern .func __assertfail(.param .PTR a, .param .PTR b, .param .b32 c, .param .PTR d, "
      ".param .PTR e);\n" +
          globalString("text", "i != 5") + globalString("file", "step.cu") +
          globalString("function", "void k()"),
      GetParam()};
  EXPECT_THAT([&] { run(asserting, {.threads = 8}); },
              ThrowsMessage<runtime::KernelError>(AllOf(HasSubstr("step.cu:42: void k()"),
                                                        HasSubstr("thread: [5,0,0]"),
                                                        HasSubstr("`i != 5` failed"))));
}

TEST(Aliases, NameTheSameFunction) {
  EXPECT_EQ(run({"call (%r0), other, (20);", R"(
    .visible .func (.reg .b32 y) next(.reg .b32 x) { add.u32 y, x, 1; ret; }
    .visible .func (.reg .b32 y) other(.reg .b32 x);
    .alias other, next;)"}),
            Words{21});
}

}  // namespace
}  // namespace ptxvk::test
