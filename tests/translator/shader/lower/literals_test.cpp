#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/literals.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(HideLiterals, NeitherArithmeticOnLiteralsNorASignallingNanIsLeftToGlslang) {
  EXPECT_EQ(after("%q = div f32 f32:0x3f800000 f32:0x80000000\n effect @f %q f32:0x7f800001",
                  hideLiterals),
            R"(
  %1 = copy f32 f32:0x3f800000
  %2 = div f32 %1 f32:0x80000000
  %3 = copy u32 u32:0x7f800001
  %4 = bitcast f32 %3
  effect @f %2 %4)");
}

}  // namespace
}  // namespace ptxvk::test
