#include <gmock/gmock.h>

#include "tests/support/text.h"
#include "tools/development/random/trial.h"

namespace ptxvk::test {
namespace {

TEST(Random, SeedAloneDecidesTheKernel) {
  EXPECT_EQ(random::generate(7).text(), random::generate(7).text());
  EXPECT_EQ(random::generate(7).data, random::generate(7).data);
  EXPECT_NE(random::generate(7).text(), random::generate(8).text());
}

TEST(Random, ShrinkingKeepsOnlyWhatFailsAndStaysValid) {
  const std::string planted = "mov.u32 %tr, 123456789;";
  for (uint64_t seed = 0; seed < 20; ++seed) {
    random::Kernel kernel = random::generate(seed);
    kernel.functions.back().body[0].children.push_back({planted});
    const random::Kernel small = random::shrink(kernel, [&](const random::Kernel& smaller) {
      return occurrences(smaller.text(), planted) != 0;
    });
    ASSERT_EQ(small.functions.back().body.size(), 1U);
    EXPECT_EQ(small.functions.back().body[0].opening, planted);
    EXPECT_EQ(errorsOf(small.text()), "");
  }
}

}  // namespace
}  // namespace ptxvk::test
