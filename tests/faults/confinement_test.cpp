// Whatever its pointers, a 32-bit kernel stays in the pool.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "runtime/core/error.h"
#include "runtime/core/module.h"
#include "runtime/images/textures.h"
#include "tests/support/device.h"

namespace ptxvk::test {
namespace {

constexpr uint32_t kMark = 0x5eed5eed;

/// Every way to reach memory, through %r1 and writing %r2.
constexpr const char* kAccesses[] = {
    "st.global.u32 [%r1], %r2; ld.global.u32 %r0, [%r1];",
    "st.global.u8 [%r1+3], %r2; ld.global.u16 %r0, [%r1+-2];",
    "st.global.v4.u32 [%r1+2147483632], {%r2, %r2, %r2, %r2};",
    "ld.global.nc.v4.u32 {%r0, %r4, %r5, %r6}, [%r1+2147483632];",
    "st.volatile.u32 [%r1], %r2; ld.volatile.u32 %r0, [%r1];",
    "ld.const.u32 %r0, [%r1];",
    "atom.global.exch.b32 %r0, [%r1], %r2; red.global.add.f32 [%r1], 1.0;",
    "cvt.u64.u32 %d1, %r2; atom.cas.b64 %d1, [%r1], 0, %d1; atom.inc.u32 %r0, [%r1], %r2;",
    "st.shared.v4.u32 [%r1], {%r2, %r2, %r2, %r2}; atom.shared.add.u32 %r0, [%r1], %r2;",
    "st.local.u32 [%r1], %r2; ld.local.u32 %r0, [%r1+4];",
    "cp.async.ca.shared.global [%r1], [%r1], 16; cp.async.wait_all; ld.shared.u32 %r0, [%r1];"};

Snippet withWildPointers(const std::string& access, uint32_t first, uint32_t step) {
  return {fmt::format(".shared .align 16 .b8 tile[64]; .local .b32 own[4]; st.shared.u32 [tile], "
                      "0; st.local.u32 [own], 0;"
                      "mad.lo.u32 %r1, %t, {}, {}; mov.u32 %r2, {}; {} shr.u32 %r0, %r0, 1;",
                      step, first, kMark, access),
          "", 32, 80};
}

TEST(Confinement, WildPointersLeaveOtherMemoryAlone) {
  runtime::Context& context = sharedContext();
  const auto poolBytes = static_cast<uint32_t>(context.pool().size());
  const vulkan::Buffer other(context.device(), 1 << 20, vulkan::Memory::Device);
  context.queue().fill({other}, 1 << 20);
  // What lies just past the pool, what wraps around to before it, and all between.
  const std::pair<uint32_t, uint32_t> sweeps[] = {
      {poolBytes - 64, 16}, {0xfffff000, 16}, {poolBytes, (0 - poolBytes) / 256 & ~15U}};
  for (const char* access : kAccesses) {
    for (const auto& [first, step] : sweeps)
      EXPECT_THAT(
          run(withWildPointers(access, first, step), {.threads = 256, .watched = Watched::None}),
          testing::Not(testing::Contains(kNoResult)))
          << access;
  }
  runtime::Bytes left(1 << 20, 1);
  context.queue().read({other}, left);
  EXPECT_TRUE(left == runtime::Bytes(1 << 20));
}

TEST(Confinement, WildStoresLandOnTheSpareBytes) {
  runtime::Context& context = sharedContext();
  const auto limit = static_cast<uint32_t>(context.pool().limit());
  for (const uint32_t pointer : {limit + 65536, 0x80000000, 0xfffffffc}) {
    run({fmt::format("mov.u32 %r1, {}; st.global.u32 [%r1], %r1;", pointer)},
        {.watched = Watched::None});
    EXPECT_EQ(context.pool().read(limit, 4), runtime::lowBytes(pointer, 4));
  }
}

TEST(Confinement, StrayAccessesAreFaultsWhereTheyAreWatched) {
  const uint64_t limit = sharedContext().pool().limit();
  const auto faults = [](const std::string& access, uint32_t addressSize, uint64_t pointer,
                         Watched watched) {
    const Snippet snippet{fmt::format("mov.PTR %a0, {}; {}", pointer, access), "", addressSize};
    // As on a GPU, where nothing else clamps a 64-bit store.
    const auto asGpu = [&](Target& target) {
      target.runsOnHost = watched == Watched::Stores && access[0] == 'l';
    };
    try {
      run(snippet, {.adjust = asGpu, .watched = watched});
    } catch (const runtime::KernelError& error) {
      return std::string_view(error.what()).find("null pointer, or outside the pool") !=
             std::string::npos;
    }
    return false;
  };
  for (const uint32_t size : {32, 64}) {
    const uint64_t start = sharedContext().pool().start(size);
    for (const uint64_t pointer : {uint64_t{0}, start + 65532, start + limit, start + 0xf0000000}) {
      EXPECT_TRUE(faults("st.global.u32 [%a0], 0;", size, pointer, Watched::Stores)) << pointer;
      EXPECT_TRUE(faults("ld.u32 %r0, [%a0];", size, pointer, Watched::All)) << pointer;
    }
    EXPECT_TRUE(faults("red.global.add.u32 [%a0], 0;", size, 0, Watched::Stores));
    EXPECT_FALSE(faults("ld.global.u32 %r0, [%a0];", size, 0, Watched::Stores));
    EXPECT_FALSE(faults("st.global.u32 [%a0], 0;", size, start + limit - 4, Watched::All));
  }
}

// A GPU cannot be watched from here, so its shaders are read: the pool's address is only ever
// added to an offset that has been clamped.
TEST(Confinement, OnlyTheClampUsesThePoolsAddressOnAnyTarget) {
  for (const std::string_view profile : profileNames()) {
    for (const char* access : kAccesses) {
      Snippet snippet = withWildPointers(access, 0, 16);
      snippet.body =
          ".reg .b32 %t; mov.u32 %t, %tid.x;" + snippet.body + "st.global.u32 [%r2], %r0;";
      const std::string glsl = translated(snippet.text(), *profileNamed(profile)).glsl;
      EXPECT_EQ(occurrences(glsl, "return ptxPool + uint64_t(min(offset, ptxPoolLimit));"), 1U);
      EXPECT_EQ(occurrences(glsl, "ptxPool") - occurrences(glsl, "ptxPoolLimit"), 2U) << glsl;
    }
  }
}

TEST(Confinement, WildAndStaleHandlesReadAsZero) {
  runtime::Context& context = sharedContext();
  uint64_t stale = 0;
  {
    const runtime::Image image(context.images(), {}, {{4, 4, 1}, 2});
    image.write(runtime::Bytes(64, 1));
    stale = image.handle();
  }
  context.synchronize();
  for (const uint64_t handle : {stale, uint64_t{4095}, uint64_t{4096}, ~uint64_t{0}}) {
    EXPECT_EQ(
        run({fmt::format(
            "mov.u64 %d1, {}; sust.b.2d.b32.zero [%d1, {{%t, %t}}], {{%t}}; suld.b.2d.b32.clamp "
            "{{%r1}}, [%d1, {{%t, %t}}];"
            "tex.2d.v4.u32.s32 {{%r0, %r2, %r3, %r4}}, [%d1, {{%t, %t}}]; or.b32 %r0, %r0, %r1;",
            handle)}),
        Words{0});
  }
}

}  // namespace
}  // namespace ptxvk::test
