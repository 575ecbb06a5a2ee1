#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/forward_variables.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(ForwardVariables, ReachesIntoBranchesButNotPastAMergeOrRoundALoop) {
  EXPECT_EQ(after(R"(
  variable u32 #0 @x
  set #0 u32:1
  if (input bool @c) {
    %a = get u32 #0
    effect @inBranch %a
    set #0 u32:2
  }
  %b = get u32 #0
  %c = get u32 #0
  effect @merged %b %c
  loop {
    %d = get u32 #0
    effect @carried %d
    set #0 u32:3
  })",
                  forwardVariables),
            R"(
  variable u32 #0 @x
  set #0 u32:1
  if (input bool @c) {
    effect @inBranch u32:1
    set #0 u32:2
  }
  %1 = get u32 #0
  effect @merged %1 %1
  loop {
    %2 = get u32 #0
    effect @carried %2
    set #0 u32:3
  })");
}

TEST(ForwardVariables, DropsWritesOfWhatIsThereAndKnowsWhatBothArmsLeave) {
  EXPECT_EQ(after(R"(
  variable u32 #0 @x
  set #0 u32:1
  if (input bool @c) {
    set #0 u32:2
  } else {
    set #0 u32:1
    set #0 u32:2
  }
  %a = get u32 #0
  effect @merged %a)",
                  forwardVariables),
            R"(
  variable u32 #0 @x
  set #0 u32:1
  if (input bool @c) {
    set #0 u32:2
  } else {
    set #0 u32:2
  }
  effect @merged u32:2)");
}

}  // namespace
}  // namespace ptxvk::test
