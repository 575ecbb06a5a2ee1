#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/reductions.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

std::string reduced(const std::string& text, std::string_view target) {
  return afterCleanUp(text, [&](Module& module) {
    module.usesWarps = true;
    lowerReductions(module, profile(target));
  });
}

TEST(LowerReductions, AReductionIsSubgroupArithmeticOnlyIfThatHasTheSameLanes) {
  const auto sumOver = [](const std::string& lanes) {
    return "%r = reduce u32 #" + std::to_string(static_cast<int>(Op::Add)) + " (input u32 @x) " +
           lanes + "\n effect @f %r";
  };
  EXPECT_THAT(reduced(sumOver("u32:0xffffffff"), "amd"), HasSubstr("@subgroupAdd"));
  EXPECT_THAT(reduced(sumOver("u32:0xffffffff"), "amd-wave64"), HasSubstr("= shuffle"));
  EXPECT_THAT(reduced(sumOver("u32:0xffff"), "amd"), HasSubstr("= shuffle"));
}

}  // namespace
}  // namespace ptxvk::test
