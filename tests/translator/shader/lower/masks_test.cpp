#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "tests/support/text.h"
#include "translator/shader/lower/masks.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

std::string masked(const std::string& text, bool usesWarps = false, uint32_t subgroupSize = 32) {
  return after(text, [&](Module& module) {
    module.usesWarps = usesWarps;
    maskControlFlow(module, {.subgroupSize = subgroupSize});
  });
}

TEST(MaskControlFlow, ABarrierStaysInAUniformBranch) {
  EXPECT_EQ(masked("if.uniform (input bool @c) {\n barrier\n }"),
            "\n  if (input bool @c) {\n    barrier\n  }");
}

TEST(MaskControlFlow, ABarrierLeavesAnyOtherBranchAndAValueCrossesItInAVariable) {
  EXPECT_EQ(masked(R"(
  if (input bool @c) {
    %v = load.shared u32 u32:0
    barrier
    store.shared u32:4 %v
  })"),
            R"(
  variable u32 #0 @
  %1 = not bool (input bool @c)
  if (input bool @c) {
    %2 = load.shared u32 u32:0
    set #0 %2
  }
  barrier
  if (input bool @c) {
    %3 = get u32 #0
    store.shared u32:4 %3
  })");
}

TEST(MaskControlFlow, AWarpOperationStaysInItsBranchUnlessWarpsAreFolded) {
  const std::string text = "if (input bool @c) {\n %b = ballot u32 bool:1\n effect @f %b\n }";
  EXPECT_THAT(masked(text, true),
              HasSubstr("    if (input bool @c) {\n      %2 = ballot u32 bool:1\n"));
  EXPECT_EQ(occurrences(masked(text, true, 8), "ballot"), 1U);
  EXPECT_EQ(occurrences(masked(text, true, 8), "effect @f"), 4U);
}

TEST(MaskControlFlow, AFoldedShuffleReadsOnlyTheFoldsThatItCanReach) {
  const std::string shuffles = masked("%s = shuffle u32 u32:17 (input u32 @x)", true, 8);
  EXPECT_EQ(occurrences(shuffles, "shuffle u32 #4 "), 4U);
}

}  // namespace
}  // namespace ptxvk::test
