#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/floats.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

std::string lowered(const std::string& operation, std::string_view target,
                    MathMode math = MathMode::Standard) {
  return afterCleanUp("%r = " + operation + "\n effect @f %r", [&](Module& module) {
    chooseSubnormalMode(module, profile(target), math);
    lowerFloats(module, profile(target), math);
  });
}

TEST(LowerFloats, EachDivisionTakesTheCheapestPathThatIsRight) {
  const std::string single = "div f32 (input f32 @a) (input f32 @b)";
  const std::string wide = "div f64 (input f64 @a) (input f64 @b)";
  EXPECT_THAT(lowered(single, "amd", MathMode::Fast), HasSubstr("div f32"));
  EXPECT_THAT(lowered(single, "amd"), HasSubstr("@ptxShortDivF32"));
  EXPECT_THAT(lowered(single, "nvidia"), HasSubstr("@ptxRefinedDivF32"));
  EXPECT_THAT(lowered(single, "amd-wave64"), HasSubstr("@ptxQuotientOfFloats"));
  EXPECT_THAT(lowered(single, "minimal"), HasSubstr("@ptxSoftDivF32"));
  EXPECT_THAT(lowered(wide, "nvidia"), HasSubstr("div.precise f64"));
  EXPECT_THAT(lowered(wide, "intel"), HasSubstr("u64 @ptxSoftDivF64 (input u64 @a)"));
}

TEST(LowerFloats, DirectedRoundingIsNeverTheDevices) {
  EXPECT_THAT(lowered("add.rm f32 (input f32 @a) (input f32 @b)", "amd", MathMode::Fast),
              HasSubstr("@ptxSoftAddF32 (input f32 @a) (input f32 @b) (input u32 @ptxDown)"));
}

}  // namespace
}  // namespace ptxvk::test
