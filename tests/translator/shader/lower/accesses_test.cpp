#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/lower/accesses.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;
using testing::Not;

std::string legalized(const std::string& text, std::string_view target) {
  Diagnostics diagnostics;
  return afterCleanUp(
      text, [&](Module& module) { legalizeAccesses(module, profile(target), {}, diagnostics); });
}

TEST(LegalizeAccesses, SplitsAVectorOnlyWhereSharedMemoryHasOneView) {
  const std::string copy = "%v = load.shared u32x2 #8 (input u32 @p)\n effect @f %v";
  EXPECT_THAT(legalized(copy, "amd"), HasSubstr("load.shared u32x2"));
  EXPECT_EQ(legalized(copy, "minimal"), R"(
  %1 = load.shared u32 #8 (input u32 @p)
  %2 = load.shared u32 #12 (input u32 @p)
  %3 = construct u32x2 %1 %2
  effect @f %3)");
}

TEST(LegalizeAccesses, WhatATargetLacksBecomesCompareAndSwap) {
  const std::string byte = "store.global.byte (input u32 @p) (input u32 @x)";
  const std::string sum = "%r = atomic.global f32 @atomicAdd (input u32 @p) (input f32 @x)";
  for (const std::string& access : {byte, sum}) {
    EXPECT_THAT(legalized(access, "minimal"), HasSubstr("@atomicCompSwap"));
    EXPECT_THAT(legalized(access, "nvidia"), Not(HasSubstr("loop")));
  }
}

}  // namespace
}  // namespace ptxvk::test
