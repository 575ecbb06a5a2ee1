// Launches that CUDA allows and that are past a Vulkan device's limits.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>

#include "runtime/core/module.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

/// Runs a snippet that is given a zeroed buffer of `words` in %a0.
Words runGrid(Snippet snippet, const runtime::LaunchShape& shape, size_t words) {
  snippet.body = "ld.param.u32 %a0, [output];\n" + snippet.body;
  runtime::Context& context = sharedContext();
  runtime::Module module(context, runtime::Program({"test.ptx", snippet.text()}));
  runtime::Allocation buffer(context.pool(), 4 * words);
  buffer.clear();
  const auto pointer = static_cast<uint32_t>(buffer.pointer(32));
  module.kernel("k").launch(shape, runtime::bytesOf(std::span(&pointer, 1)));
  context.synchronize();
  Words result(words);
  std::memcpy(result.data(), buffer.read().data(), buffer.size());
  return result;
}

/// Each block sums its threads' indices and its own, near the end of 200,000 bytes.
constexpr const char* kSumInShared = R"(
  mov.u32 %r1, %tid.x; mov.u32 %r2, %ctaid.x; setp.eq.u32 %p1, %r1, 0;
  @%p1 st.shared.u32 [big+199996], %r2; bar.sync 0;
  red.shared.add.u32 [big+199996], %r1; bar.sync 0;
  ld.shared.u32 %r3, [big+199996]; mad.lo.u32 %r4, %r2, 4, %a0; @%p1 st.global.u32 [%r4], %r3;)";

Words expectedSums() {
  return forThreads(50, [](uint32_t block) { return block + 63 * 64 / 2; });
}

TEST(Oversize, StaticSharedMemorySpills) {
  EXPECT_EQ(runGrid({kSumInShared, ".shared .align 4 .b8 big[200000];"},
                    {.grid = {50, 1, 1}, .block = {64, 1, 1}}, 50),
            expectedSums());
}

TEST(Oversize, DynamicSharedMemorySpills) {
  EXPECT_EQ(runGrid({kSumInShared, ".extern .shared .align 4 .b8 big[];"},
                    {.grid = {50, 1, 1}, .block = {64, 1, 1}, .dynamicSharedBytes = 200000}, 50),
            expectedSums());
}

TEST(Oversize, WideGridIsSplitAndKeepsItsNumbering) {
  constexpr uint32_t kWidth = 140000;
  const Snippet numbering{R"(
    mov.u32 %r1, %ctaid.x; mov.u32 %r2, %ctaid.y; mov.u32 %r3, %nctaid.x;
    mad.lo.u32 %r4, %r2, %r3, %r1; mad.lo.u32 %r5, %r4, 4, %a0; red.global.add.u32 [%r5], %r4;)"};
  EXPECT_EQ(runGrid(numbering, {.grid = {kWidth, 2, 1}}, size_t{2} * kWidth),
            forThreads(2 * kWidth, [](uint32_t block) { return block; }));
}

}  // namespace
}  // namespace ptxvk::test
