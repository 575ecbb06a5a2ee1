// How many pipelines a program costs, and when they are built.
#include <gmock/gmock.h>

#include <future>

#include "runtime/core/module.h"
#include "tests/support/command.h"
#include "tests/support/hook.h"
#include "translator/demangle.h"

namespace ptxvk::test {
namespace {

using namespace runtime;
using Builds = Hook<&VolkDeviceTable::vkCreateComputePipelines>;

/// It passes the dynamic shared size through the last word of that memory.
Program sizeReporter() {
  return Program({"test.ptx", Snippet{R"(
    ld.param.u64 %a0, [output]; mov.u32 %r0, %dynamic_smem_size;
    mov.u32 %r1, words; add.u32 %r1, %r1, %r0; st.shared.u32 [%r1+-4], %r0;
    bar.sync 0;
    ld.shared.u32 %r2, [%r1+-4]; st.global.u32 [%a0], %r2;)",
                                      ".extern .shared .align 4 .b8 words[];", 64}
                                  .text()});
}

TEST(Pipelines, DynamicSharedSizesShareAFewAndEachKernelSeesItsOwn) {
  Context context({.poolBytes = 8 << 20});
  Module module(context, sizeReporter());
  const Allocation sizes(context.pool(), 200 * sizeof(uint32_t));
  const Builds builds(context.device());
  std::vector<uint32_t> expected;
  for (uint32_t bytes = 244; expected.size() < 200; bytes += 244) {
    module.kernel("k").launch({.dynamicSharedBytes = bytes},
                              lowBytes(sizes.pointer(64) + 4 * expected.size(), 8));
    expected.push_back(bytes);
  }
  EXPECT_THAT(sizes.read(), testing::ElementsAreArray(bytesOf<uint32_t>(expected)));
  EXPECT_LE(builds.count, 8U);
}

TEST(Pipelines, ThoseUsedLongestAgoAreDestroyed) {
  Context context({.poolBytes = 1 << 20});
  Module module(context, Program({"test.ptx", Snippet{"", "", 64}.text()}));
  const Hook<&VolkDeviceTable::vkDestroyPipeline> destructions(context.device());
  for (uint32_t threads = 1; threads <= 40; ++threads)
    module.kernel("k").launch({.block = {threads, 1, 1}}, lowBytes(0, 8));
  context.synchronize();
  EXPECT_EQ(destructions.count, 8U);
}

class SecondRun : public Command {
 protected:
  void SetUp() override {
    Command::SetUp();
    setenv("PTXVK_CACHE_DIR", (folder / "kept").c_str(), 1);
    setenv("PTXVK_CACHE_SIZE", "64MiB", 1);
    Context context(options);
    Module module(context, sizeReporter());
    launchBoth(context, module);
  }

  static void launchBoth(Context& context, Module& module) {
    const Allocation size(context.pool(), 4);
    for (const uint32_t threads : {32U, 96U}) {
      module.kernel("k").launch({.block = {threads, 1, 1}, .dynamicSharedBytes = 4 * threads},
                                lowBytes(size.pointer(64), 8));
    }
    EXPECT_EQ(size.read(), lowBytes(4 * uint64_t{96}, 4));
  }

  const Options options{.poolBytes = 1 << 20, .compilesAhead = true};
};

TEST_F(SecondRun, BuildsItsPipelinesOnOtherThreadsBeforeTheyAreLaunched) {
  Context context(options);
  Module module(context, sizeReporter());
  std::atomic<size_t> onCaller = 0;
  std::promise<void> haveBegun;
  std::atomic<size_t> begun = 0;
  const Builds builds(context.device(), [&, caller = std::this_thread::get_id()](auto...) {
    onCaller += std::this_thread::get_id() == caller ? 1 : 0;
    if (++begun == 2) haveBegun.set_value();
  });
  ASSERT_EQ(module.pipelines()->compileAhead(context.translation).size(), 2U);
  haveBegun.get_future().wait();
  launchBoth(context, module);
  EXPECT_EQ(builds.count, 2U);
  EXPECT_EQ(onCaller, 0U);
}

TEST_F(SecondRun, CanBeWarmed) {
  write("program.ptx", sizeReporter().source().text);
  EXPECT_EQ(ptxvk("cache warm program.ptx", "PTXVK_CACHE_DIR=kept"), 0) << err;
  EXPECT_THAT(out, testing::HasSubstr("Built 2 pipelines"));
}

TEST(OnceMap, TriesAgainAfterAFailure) {
  OnceMap<int, int> map(1);
  EXPECT_THROW(map.get(1, []() -> std::shared_ptr<int> { throw std::runtime_error("no"); }),
               std::runtime_error);
  EXPECT_EQ(map.find(1), nullptr);
  EXPECT_EQ(*map.get(1, [] { return std::make_shared<int>(5); }), 5);
  EXPECT_EQ(*map.get(1, [] { return std::make_shared<int>(6); }), 5);
}

TEST(Profile, CountsEachKernelsLaunches) {
  Context context({.poolBytes = 1 << 20, .profiles = true});
  Module module(context, Program({"test.ptx", Snippet{"", "", 64}.text()}));
  // More than it has timestamps for.
  for (int i = 0; i < 2500; ++i) module.kernel("k").launch({}, lowBytes(0, 8));
  context.synchronize();
  EXPECT_THAT(context.profile()->report(),
              testing::ContainsRegex("\n +2500 +[0-9.]+ +[0-9.]+  k\n"));
}

TEST(Profile, ShowsNamesAsTheSourceHasThem) {
  EXPECT_EQ(readableName("_Z4skinILi4EEvPf"), "skin<4>");
  EXPECT_EQ(readableName("_ZN5cloth5relaxEPFviE"), "cloth::relax");
  EXPECT_EQ(readableName("f"), "f");
  EXPECT_EQ(readableName("_Zebra"), "_Zebra");
}

}  // namespace
}  // namespace ptxvk::test
