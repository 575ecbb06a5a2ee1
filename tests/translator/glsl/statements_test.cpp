#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/glsl/statements.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;

std::string printed(const std::string& text) {
  const Module module = parseShader(text);
  std::string glsl;
  glsl::writeFunction(module, 0, glsl::Usage(module), nullptr, glsl);
  return glsl;
}

TEST(Statements, ALoopGetsItsRealCondition) {
  EXPECT_EQ(printed(R"(
  variable s32 #0 @i
  set #0 s32:0
  loop {
    %i = get s32 #0
    effect @f %i
    %next = add s32 %i s32:1
    set #0 %next
    %done = ge bool %next (input s32 @n)
    breakif %done
  })"),
            R"(void main() {
  int i = 0;
  do {
    f(i);
    i += 1;
  } while (i < n);
}
)");
}

TEST(Statements, NothingIsInlinedPastWhatWouldChangeIt) {
  EXPECT_EQ(printed(R"(
  variable u32 #0 @x
  set #0 u32:1
  %old = get u32 #0
  %read = query u32 @read
  set #0 u32:2
  effect @write
  %late = query u32 @read
  effect @f %old %read %late)"),
            R"(void main() {
  uint x = 1u;
  uint old_x = x;
  uint value = read();
  x = 2u;
  write();
  f(old_x, value, read());
}
)");
}

TEST(Statements, ParenthesesKeepTheOrderOfOperationsAndArithmeticStaysPrecise) {
  EXPECT_EQ(printed(R"(
  %sum = add.precise f32 (input f32 @b) (input f32 @c)
  %difference = sub.precise f32 (input f32 @a) %sum
  %low = and u32 (input u32 @x) u32:3
  %shifted = shl u32 %low u32:2
  effect @f %difference %shifted)"),
            R"(void main() {
  precise float value = a - (b + c);
  f(value, (x & 3u) << 2);
}
)");
}

TEST(Statements, AVariableIsDeclaredInALoopUnlessThatCarriesIt) {
  const std::string loop =
      "\n loop {\n if (input bool @c) {\n set #0 u32:1\n }\n %x = get u32 #0\n effect @f %x\n }";
  EXPECT_THAT(printed("variable u32 #0 @x" + loop),
              HasSubstr("while (true) {\n    uint x = 0u;\n"));
  EXPECT_THAT(printed("variable u32 #0 @x 0" + loop),
              HasSubstr("uint x = 0u;\n  while (true) {\n"));
}

}  // namespace
}  // namespace ptxvk::test
