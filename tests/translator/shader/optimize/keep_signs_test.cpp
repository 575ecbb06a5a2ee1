#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/keep_signs.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(KeepSigns, ACounterThatIsComparedAsSignedIsSigned) {
  EXPECT_EQ(afterCleanUp(R"(
  variable u32 #0 @i
  set #0 (argument u32 @first)
  loop {
    %i = get u32 #0
    %next = add u32 %i u32:1
    set #0 %next
    %signed = bitcast s32 %next
    %done = ge bool %signed s32:10
    breakif %done
  })",
                         keepSigns),
            R"(
  variable s32 #0 @i
  set #0 (argument s32 @first)
  loop {
    %1 = get s32 #0
    %2 = add s32 %1 s32:1
    set #0 %2
    %3 = ge bool %2 s32:10
    breakif %3
  })");
}

}  // namespace
}  // namespace ptxvk::test
