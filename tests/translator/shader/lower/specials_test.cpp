#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/specials.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

std::string laneOn(std::string_view target) {
  return afterCleanUp("%lane = special u32 #16\n effect @f %lane", [&](Module& module) {
    module.usesWarps = true;
    lowerSpecials(module, profile(target), {});
  });
}

TEST(LowerSpecials, ALaneDependsOnTheWidthOfTheSubgroup) {
  EXPECT_EQ(laneOn("amd"), "\n  effect @f (input u32 @gl_SubgroupInvocationID)");
  EXPECT_THAT(laneOn("amd-wave64"),
              HasSubstr("and u32 (input u32 @gl_SubgroupInvocationID) u32:31"));
  EXPECT_THAT(laneOn("lavapipe"), HasSubstr("%1 = foldindex u32\n  %2 = mul u32 %1 u32:8"));
}

}  // namespace
}  // namespace ptxvk::test
