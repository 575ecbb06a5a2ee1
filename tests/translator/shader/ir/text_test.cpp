#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/ir/text.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(ShaderText, ReadsBackAsItWasWritten) {
  const std::string text = R"(function k {
  variable u32 #0 @i 0
  loop.uniform {
    %1 = load.global.coherent f32x2 #16 (argument u32 #4 @p)
    %2 = call bool #1 %1
    if %2 {
      set #0 u32:0xffff0000
    } else {
      breakif bool:1
    }
  }
}
function f f32x2 -> bool {
  return bool:0
}
)";
  EXPECT_EQ(toText(parseShader(text)), text);
}

}  // namespace
}  // namespace ptxvk::test
