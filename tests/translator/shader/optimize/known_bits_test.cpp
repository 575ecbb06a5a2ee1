#include <gmock/gmock.h>

#include "tests/support/shader_text.h"
#include "translator/shader/optimize/known_bits.h"

namespace ptxvk::test {
namespace {

using namespace shader;

uint64_t possibleBitsOfLast(const std::string& text) {
  const Module module = parseShader("%byte = and u32 (input u32 @x) u32:255\n" + text);
  const Block& block = module.functions[0][BlockId::Entry];
  KnownBits bits(module, module.functions[0]);
  for (const ValueId id : block) bits.learn(id);
  return bits.possible(block.back());
}

TEST(KnownBits, FollowMasksShiftsSumsAndProducts) {
  EXPECT_EQ(possibleBitsOfLast("%a = shl u32 %byte u32:4"), 0xff0U);
  EXPECT_EQ(possibleBitsOfLast("%a = add u32 %byte %byte"), 0x1ffU);
  EXPECT_EQ(possibleBitsOfLast("%a = mul u32 %byte u32:4"), 0x7fcU);
  EXPECT_EQ(possibleBitsOfLast("%a = sub u32 %byte u32:1"), 0xffffffffU);
}

TEST(KnownBits, ASignMaySpread) {
  EXPECT_EQ(possibleBitsOfLast("%a = shr s32 (input s32 @y) u32:31"), 0xffffffffU);
  EXPECT_EQ(possibleBitsOfLast("%a = convert s64 (input s32 @y)"), UINT64_MAX);
  EXPECT_EQ(possibleBitsOfLast("%a = bitcast s32 %byte\n %b = convert s64 %a"), 0xffU);
}

}  // namespace
}  // namespace ptxvk::test
