#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/remove_dead_code.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;
using testing::Not;

TEST(RemoveDeadCode, KeepsOnlyEffectsVolatileLoadsAndWhatTheyNeed) {
  EXPECT_EQ(after(R"(
  variable u32 #0 @unread
  %a = load.global u32 u32:0
  %b = load.global.volatile u32 u32:4
  if (input bool @c) {
    set #0 %a
  })",
                  removeDeadCode),
            R"(
  %1 = load.global.volatile u32 u32:4)");
}

TEST(RemoveDeadCode, KeepsAWriteForTheNextIterationOnlyIfTheVariableOutlivesOne) {
  const std::string loop = "\n loop {\n %a = get u32 #0\n effect @f %a\n set #0 u32:7\n }";
  EXPECT_THAT(after("variable u32 #0 @x 0" + loop, removeDeadCode), HasSubstr("u32:7"));
  EXPECT_THAT(after("variable u32 #0 @x\n set #0 u32:1" + loop, removeDeadCode),
              HasSubstr("u32:7"));
  EXPECT_THAT(after("variable u32 #0 @x" + loop, removeDeadCode), Not(HasSubstr("u32:7")));
}

}  // namespace
}  // namespace ptxvk::test
