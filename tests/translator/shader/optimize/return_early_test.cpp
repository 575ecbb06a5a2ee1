#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/return_early.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;
using testing::Not;

TEST(ReturnEarly, UnnestsOnlyALongArmThatEndsTheKernel) {
  std::string branch = "if (input bool @c) {\n";
  for (int i = 0; i < 8; ++i) branch += "effect @f\n";
  branch += "}";
  EXPECT_THAT(after(branch, returnEarly), HasSubstr("  } else {\n    return\n  }\n  effect @f\n"));
  EXPECT_THAT(after(branch + "\n effect @later", returnEarly), Not(HasSubstr("return")));
  EXPECT_THAT(after("if (input bool @c) {\n effect @f\n }", returnEarly), Not(HasSubstr("return")));
}

TEST(ReturnEarly, ReportsStrayPointersOnEveryWayOut) {
  std::string branch = "if (input bool @c) {\n";
  for (int i = 0; i < 8; ++i) branch += "effect @f\n";
  const std::string text = after(branch + "}\n effect @ptxReportStrays", returnEarly);
  EXPECT_THAT(text, HasSubstr("    effect @ptxReportStrays\n    return\n"));
  EXPECT_THAT(text, testing::EndsWith("effect @f\n  effect @ptxReportStrays"));
}

}  // namespace
}  // namespace ptxvk::test
