// A host that leaves a specialization constant out gets the right results, or none at all.

#include <gmock/gmock.h>

#include <cstring>

#include "runtime/core/module.h"
#include "tests/support/device.h"
#include "vulkan/spirv_numbers.h"

namespace ptxvk::test {
namespace {

using enum SpecializationConstant;
using runtime::LaunchShape;
using testing::Each;

/// Three times, the block sums its threads' values and adds that to each. The loop is the same for
/// all threads, and the sum lies in the first word of shared memory while its condition is tested.
const Snippet kRepeatedSum{R"(
    mov.u32 %r1, %tid.y; mov.u32 %r2, %ntid.x; mad.lo.u32 %t, %r1, %r2, %t;
    mov.u32 %r0, %t; mov.u32 %r3, 0; st.shared.u32 [total], 0;
  ROUND:
    bar.sync 0;
    shfl.sync.bfly.b32 %r4, %r0, 1, 31, -1; red.shared.add.u32 [total], %r4;
    bar.sync 0;
    ld.shared.u32 %r5, [total]; add.u32 %r0, %r0, %r5;
    add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 3; @%p1 bra ROUND;)",
                           ".shared .u32 total;"};

Words repeatedSums(uint32_t threads) {
  Words values = forThreads(threads, [](uint32_t thread) { return thread; });
  uint32_t total = 0;
  for (int round = 0; round < 3; ++round) {
    for (const uint32_t value : values) total += value;
    for (uint32_t& value : values) value += total;
  }
  return values;
}

/// The runtime's pipelines set every id, so this gives one constant an id that they do not know.
void hideConstant(vulkan::Spirv& spirv, SpecializationConstant constant) {
  constexpr uint32_t kSpecId = 1;
  constexpr uint32_t kUnknownId = 99;
  size_t hidden = 0;
  for (size_t at = vulkan::kHeaderWords; at < spirv.size(); at += spirv[at] >> 16) {
    if (spirv[at] != (4 << 16 | vulkan::kOpDecorate) || spirv[at + 2] != kSpecId ||
        spirv[at + 3] != static_cast<uint32_t>(constant))
      continue;
    spirv[at + 3] = kUnknownId;
    ++hidden;
  }
  EXPECT_NE(hidden, 0U);
}

Words runWithout(SpecializationConstant constant, const std::string& text, const LaunchShape& shape,
                 uint32_t warpSize = 32) {
  runtime::Context& context = sharedContext();
  context.target.warpSize = warpSize;
  auto [glsl, spirv, manifest, pointers] =
      runtime::Program({"test.ptx", text}).compileOrThrow("k", context.target, {}, {});
  hideConstant(spirv, constant);
  Words results(shape.threadsPerBlock(), kNoResult);
  runtime::Allocation output(context.pool(), results.size() * sizeof(uint32_t));
  output.write(0, runtime::bytesOf<uint32_t>(results));

  const std::map<HostValue, uint64_t> values{{HostValue::Pool, context.pool().address()},
                                             {HostValue::PoolLimit, context.pool().limit()},
                                             {HostValue::Zero, 0}};
  runtime::Bytes pushed = runtime::lowBytes(output.pointer(32), 4);
  pushed.resize(manifest.pushConstantBytes);
  for (const auto& [value, offset, size] : manifest.hostValues)
    std::memcpy(&pushed[offset], &values.at(value), size);
  const vulkan::ComputeProgram program(
      context.device(), spirv, {manifest.pushConstantBytes, VK_NULL_HANDLE, manifest.subgroupSize});
  const vulkan::OwnedPipeline pipeline = program.build(runtime::constantsFor(manifest, shape));
  program.dispatch(context.queue(), pipeline, pushed, VK_NULL_HANDLE, {1, 1, 1});
  context.synchronize();
  std::memcpy(results.data(), output.read().data(), output.size());
  return results;
}

TEST(OmittedConstant, InvocationsHaveRoomForAnyBlock) {
  for (const uint32_t threads : {32, 70, 256, 1024}) {
    EXPECT_EQ(runWithout(Invocations, runnableText(kRepeatedSum), {.block = {threads, 1, 1}}),
              repeatedSums(threads))
        << threads;
  }
}

TEST(OmittedConstant, InvocationsHaveRoomWhereASubgroupHoldsOneWarpOrTwo) {
  std::string text = runnableText(kRepeatedSum);
  text.insert(text.find('{'), ".maxntid 128 ");
  const uint32_t subgroupSize = std::min(sharedContext().target.subgroupSize, 32U);
  for (const uint32_t warpSize : {subgroupSize, subgroupSize / 2})
    EXPECT_EQ(runWithout(Invocations, text, {.block = {70, 1, 1}}, warpSize), repeatedSums(70));
}

TEST(OmittedConstant, InvocationsAreNotNeededByAKernelWithoutSharedMemory) {
  const Snippet counting{R"(
    mov.u32 %r3, 0;
  ROUND:
    bar.sync 0; shfl.sync.bfly.b32 %r4, %t, 1, 31, -1; add.u32 %r0, %r0, %r4;
    add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 3; @%p1 bra ROUND;)"};
  EXPECT_EQ(runWithout(Invocations, runnableText(counting), {.block = {64, 1, 1}}),
            forThreads(64, [](uint32_t thread) { return 3 * (thread ^ 1); }));
}

TEST(OmittedConstant, AKernelWithWarpOperationsRunsNoPartOfABlock) {
  const std::string text = runnableText(kRepeatedSum);
  EXPECT_THAT(runWithout(BlockX, text, {.block = {32, 1, 1}}), Each(kNoResult));
  EXPECT_THAT(runWithout(BlockY, text, {.block = {32, 4, 1}}), Each(kNoResult));
  EXPECT_EQ(runWithout(BlockY, text, {.block = {128, 1, 1}}), repeatedSums(128));
}

TEST(OmittedConstant, TheBlockIsTheOneThatTheKernelRequires) {
  const auto requiring64 = [](const Snippet& snippet) {
    std::string text = runnableText(snippet);
    return text.insert(text.find('{'), ".reqntid 64 ");
  };
  EXPECT_EQ(runWithout(BlockX, requiring64(kRepeatedSum), {.block = {64, 1, 1}}), repeatedSums(64));
  EXPECT_THAT(runWithout(BlockX, requiring64({"mov.u32 %r0, %ntid.x;"}), {.block = {64, 1, 1}}),
              Each(64));
}

TEST(OmittedConstant, DynamicSharedMemoryIsAllThatFits) {
  const Snippet reversal{R"(
    mov.u32 %r1, slots; mad.lo.u32 %r2, %t, 128, %r1; st.shared.u32 [%r2], %t; st.shared.u32 [own], 5;
    bar.sync 0;
    xor.b32 %r3, %t, 63; mad.lo.u32 %r2, %r3, 128, %r1; ld.shared.u32 %r0, [%r2];)",
                         ".shared .u32 own; .extern .shared .align 4 .b8 slots[];"};
  EXPECT_EQ(runWithout(DynamicSharedBytes, runnableText(reversal),
                       {.block = {64, 1, 1}, .dynamicSharedBytes = 64 * 128}),
            forThreads(64, [](uint32_t thread) { return 63 - thread; }));
}

}  // namespace
}  // namespace ptxvk::test
