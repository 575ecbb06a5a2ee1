#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/fuse_products.h"

namespace ptxvk::test {
namespace {

using namespace shader;
using testing::HasSubstr;
using testing::Not;

std::string fused(const std::string& text, std::string_view target = "amd") {
  return afterCleanUp(text, [&](Module& module) { fuseProducts(module, profile(target)); });
}

TEST(FuseProducts, FusesOnlyWherePtxAllowsAndTheDeviceCan) {
  const std::string product = "%p = mul.fusible f32 (input f32 @a) (input f32 @b)\n";
  const std::string difference = "%s = sub.fusible f32 (input f32 @c) %p\n effect @f %s";
  EXPECT_EQ(fused(product + difference), R"(
  %1 = neg.fusible f32 (input f32 @a)
  %2 = fma f32 %1 (input f32 @b) (input f32 @c)
  effect @f %2)");
  EXPECT_THAT(fused(product + difference, "amd-wave64"), Not(HasSubstr("fma")));
  EXPECT_THAT(fused(product + difference + " %p"), Not(HasSubstr("fma")));
  EXPECT_THAT(fused(product + "%s = add f32 %p %p\n effect @f %s"), Not(HasSubstr("fma")));
}

}  // namespace
}  // namespace ptxvk::test
