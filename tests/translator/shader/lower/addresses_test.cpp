#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "tests/support/text.h"
#include "translator/shader/lower/addresses.h"

namespace ptxvk::test {
namespace {

using namespace shader;

std::string lowered(const std::string& text, const TranslationOptions& options) {
  return afterCleanUp(text,
                      [&](Module& module) { lowerAddresses(module, profile("amd"), options); });
}

TEST(LowerAddresses, AddsTheDisplacementBeforeItClampsAndWatchesOnlyStores) {
  EXPECT_EQ(lowered("%v = load.global u32 #4 (input u32 @p)\n store.global (input u32 @p) %v",
                    {.watched = Watched::Stores}),
            R"(
  %1 = add u32 (input u32 @p) u32:4
  %2 = reference.global u32 @ptxInPool %1
  %3 = load u32 %2
  %4 = reference.global u32 @ptxWatchOffset (input u32 @p)
  store %4 %3
  effect @ptxReportStrays)");
}

TEST(LowerAddresses, RelocatesABaseOnce) {
  const std::string text =
      "%a = load.global u32 (input u64 @p)\n %b = load.global u32 #4 (input u64 @p)\n effect @f %a "
      "%b";
  EXPECT_EQ(occurrences(lowered(text, {.reachesPinned = true}), "ptxRelocate"), 1U);
}

}  // namespace
}  // namespace ptxvk::test
