#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/ir/positions.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(Positions, AUseInALoopLastsUntilThatEnds) {
  const Module module = parseShader(R"(
    variable u32 #0 @x
    %a = get u32 #0
    loop {
      effect @f %a
      set #0 u32:1
    })");
  const Positions positions(module.functions[0]);
  const ValueId read = positions.inOrder()[0];
  const ValueId use = positions.inOrder()[2];
  EXPECT_FALSE(positions.isSetBetween(0, positions.of(read), positions.of(use)));
  EXPECT_TRUE(positions.isSetBetween(
      0, positions.of(read), positions.horizon(read, positions.blockOf(use), positions.of(use))));
}

}  // namespace
}  // namespace ptxvk::test
