#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/ir/verify.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

TEST(Verify, NamesEachKindOfFault) {
  const std::pair<const char*, const char*> cases[] = {
      {"if bool:1 {\n %a = add u32 u32:1 u32:2\n }\n effect @f %a", "not in scope"},
      {"%a = add u32 u32:1 s32:2", "wrong type"},
      {"%a = add u32 u32:1", "wrong number"},
      {"variable u32 #0 @x\n set #0 f32:0", "wrong type"},
      {"breakif bool:1", "outside any loop"},
      {"return u32:1", "wrong type"}};
  for (const auto& [text, fault] : cases) EXPECT_THAT(verify(parseShader(text)), HasSubstr(fault));
  EXPECT_EQ(verify(parseShader("loop {\n breakif bool:1\n }")), "");
}

}  // namespace
}  // namespace ptxvk::test
