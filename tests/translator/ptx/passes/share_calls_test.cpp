#include <gmock/gmock.h>

#include "tests/support/text.h"
#include "translator/ptx/passes/extract_kernel.h"
#include "translator/ptx/passes/share_calls.h"

namespace ptxvk::test {
namespace {

/// How many calls of a function of 200 instructions are left, if copies may add `budget`.
size_t callsLeft(const std::string& body, uint64_t budget = 300) {
  std::string large = ".func large(.reg .b32 x) {";
  for (int i = 0; i < 200; ++i) large += "st.global.u32 [x], x;";
  return occurrences(afterPass({body, large + "ret; }"},
                               [&](ir::Module& module) {
                                 Diagnostics diagnostics;
                                 module = passes::extractKernel(module, 1, diagnostics);
                                 passes::shareLargeCalls(module, budget);
                               }),
                     "call large");
}

const std::string kThreeCalls = "call large, (%r1); @%p1 call large, (%r2); call large, (%r3);";

TEST(ShareCalls, OnlyWhereCopiesWouldPassTheBudget) {
  EXPECT_EQ(callsLeft(kThreeCalls), 1U);
  EXPECT_EQ(callsLeft(kThreeCalls, 400), 3U);
}

TEST(ShareCalls, NeverAcrossAPlaceWhereThreadsMeetOrWait) {
  for (const char* meeting :
       {"bar.sync 0;", "vote.sync.ballot.b32 %r5, %p1, -1;",
        "atom.global.cas.b32 %r5, [%r6], 0, 1;", "ld.volatile.global.u32 %r5, [%r6];"})
    EXPECT_EQ(callsLeft((kThreeCalls + meeting) += kThreeCalls), 2U) << meeting;
  EXPECT_EQ(callsLeft(kThreeCalls + "atom.global.add.u32 %r5, [%r6], 1;" + kThreeCalls), 1U);
}

}  // namespace
}  // namespace ptxvk::test
