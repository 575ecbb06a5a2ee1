#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/halves.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;
using testing::Not;

TEST(LowerHalves, ArithmeticIsTheDevicesOnlyWhereThatIsRight) {
  const auto lowered = [](MathMode math) {
    return afterCleanUp("%r = mul f16x2 (input f16x2 @a) (input f16x2 @b)\n effect @f %r",
                        [&](Module& module) { lowerHalves(module, profile("amd"), math); });
  };
  EXPECT_THAT(lowered(MathMode::Standard), HasSubstr("mul.precise f16x2"));
  EXPECT_THAT(lowered(MathMode::Exact), HasSubstr("@ptxMulHalf"));
  EXPECT_THAT(lowered(MathMode::Exact), Not(HasSubstr("f16")));
}

}  // namespace
}  // namespace ptxvk::test
