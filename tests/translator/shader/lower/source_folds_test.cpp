#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/source_folds.h"

namespace ptxvk::test {
namespace {

using namespace shader;

/// For the last value of some code, in the third fold of lavapipe's four.
uint64_t foldsOf(const std::string& code) {
  const Module module = parseShader(
      "%fold = foldindex u32\n %first = mul u32 %fold u32:8\n %own = add u32 %first (input u32 "
      "@gl_SubgroupInvocationID)\n" +
      code);
  const Function& kernel = module.functions[0];
  return sourceFolds(kernel, kernel[BlockId::Entry].back(), 2, profile("lavapipe"));
}

TEST(SourceFolds, FollowFromTheReadersLane) {
  EXPECT_EQ(foldsOf("%lane = xor u32 %own u32:4"), 0b0100U);
  EXPECT_EQ(foldsOf("%lane = xor u32 %own u32:16"), 0b0001U);
  EXPECT_EQ(foldsOf("%lane = sub u32 %own u32:1"), 0b0110U);
}

TEST(SourceFolds, AnUnknownCountsOnlyWithTheBitsThatItsMaskLeaves) {
  EXPECT_EQ(foldsOf("%x = and u32 (input u32 @x) u32:3\n %lane = xor u32 %own %x"), 0b0100U);
  EXPECT_EQ(foldsOf("%x = and u32 (input u32 @x) u32:15\n %lane = xor u32 %own %x"), 0b1100U);
  EXPECT_EQ(foldsOf("%lane = xor u32 %own (input u32 @x)") & 15, 15U);
}

}  // namespace
}  // namespace ptxvk::test
