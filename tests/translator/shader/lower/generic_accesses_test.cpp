#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "tests/support/text.h"
#include "translator/shader/ir/text.h"
#include "translator/shader/lower/generic_accesses.h"

namespace ptxvk::test {
namespace {

using namespace shader;

TEST(LowerGenericAccesses, ThoseOfOneKindShareAFunctionWithAnAccessForEachSpace) {
  std::string whole;
  const std::string kernel = after(R"(
  %a = load.global.local.coherent u32 #4 (input u32 @p)
  %b = load.global.local.coherent u32 (input u32 @q)
  store.global (input u32 @p) %a)",
                                   [&](Module& module) {
                                     lowerGenericAccesses(module);
                                     whole = toText(module);
                                   });
  EXPECT_EQ(kernel, R"(
  %1 = add u32 (input u32 @p) u32:4
  %2 = call u32 #1 %1
  %3 = call u32 #1 (input u32 @q)
  store.global (input u32 @p) %2)");
  EXPECT_EQ(occurrences(whole, "load.local u32"), 1U);
  EXPECT_EQ(occurrences(whole, "load.global.coherent u32"), 1U);
}

}  // namespace
}  // namespace ptxvk::test
