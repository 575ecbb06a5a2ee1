#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/warps.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

std::string loweredWarps(const std::string& text, std::string_view target) {
  return afterCleanUp(text, [&](Module& module) {
    module.usesWarps = true;
    lowerWarps(module, profile(target), {});
  });
}

TEST(LowerWarps, AButterflyHasItsOwnShuffle) {
  const auto shuffleFrom = [](const std::string& op) {
    return loweredWarps(
        "%lane = " + op +
            " u32 (input u32 @gl_SubgroupInvocationID) u32:4\n %r = shuffleamong u32 "
            "%lane (input u32 @x) u32:255\n effect @f %r",
        "amd");
  };
  EXPECT_THAT(shuffleFrom("xor"), HasSubstr("@ptxShuffleXor (input u32 @x) u32:4 "));
  EXPECT_THAT(shuffleFrom("and"), HasSubstr("@ptxShuffle (input u32 @x) %1 "));
}

TEST(LowerWarps, AFenceForSharedMemoryOrdersNothingElse) {
  EXPECT_EQ(loweredWarps("warpbarrier.shared\n warpbarrier", "amd"),
            "\n  effect @ptxSyncWarpShared\n  effect @subgroupBarrier");
  EXPECT_EQ(loweredWarps("warpbarrier.shared", "lavapipe"),
            "\n  effect @subgroupMemoryBarrierShared");
}

}  // namespace
}  // namespace ptxvk::test
