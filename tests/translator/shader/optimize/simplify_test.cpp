#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/simplify.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(Simplify, DropsMasksClampsAndCastsThatCannotMatter) {
  EXPECT_EQ(afterCleanUp(R"(
  %a = and u32 (input u32 @x) u32:15
  %b = and u32 %a u32:0xffff
  %c = min u32 %b u32:31
  %d = bitcast f32 %c
  %e = bitcast u32 %d
  %f = add u32 %e u32:5
  %g = sub u32 %f u32:3
  %h = le bool %c u32:31
  %i = shr s32 s32:0xfffffff0 u32:2
  effect @f %g %h %i)",
                         simplify),
            R"(
  %1 = and u32 (input u32 @x) u32:15
  %2 = add u32 %1 u32:2
  effect @f %2 bool:1 s32:0xfffffffc)");
}

TEST(Simplify, LeavesFloatsAndUndefinedResultsAlone) {
  const std::string text = R"(
  %1 = add f32 (input f32 @x) f32:0
  %2 = lt bool %1 f32:0
  %3 = not bool %2
  %4 = div u32 u32:1 u32:0
  effect @f %3 %4)";
  EXPECT_EQ(after(text, simplify), text);
}

TEST(Simplify, MergesEqualValuesOnlyWhereTheFirstIsInScope) {
  EXPECT_EQ(after(R"(
  if (input bool @c) {
    %a = neg u32 (input u32 @x)
  }
  %b = neg u32 (input u32 @x)
  %c = neg u32 (input u32 @x)
  effect @f %b %c)",
                  simplify),
            R"(
  if (input bool @c) {
    %1 = neg u32 (input u32 @x)
  }
  %2 = neg u32 (input u32 @x)
  effect @f %2 %2)");
}

TEST(Simplify, AsksForTheActiveLanesAgainOnceSomeMayHaveLeft) {
  EXPECT_EQ(after(R"(
  loop {
    %a = ballot u32 bool:1
    %b = ballot u32 bool:1
    if (input bool @c) {
      breakif bool:1
    }
    %c = ballot u32 bool:1
    effect @f %a %b %c
  })",
                  simplify),
            R"(
  loop {
    %1 = ballot u32 bool:1
    breakif (input bool @c)
    %2 = ballot u32 bool:1
    effect @f %1 %1 %2
  })");
}

}  // namespace
}  // namespace ptxvk::test
