#include "tests/support/device.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstring>

#include "runtime/core/module.h"
#include "vulkan/validation.h"

namespace ptxvk::test {
namespace {

std::unique_ptr<runtime::Context> context;

class DeviceEnvironment : public testing::Environment {
  void SetUp() override {
    setenv("PTXVK_VALIDATE", "1", 1);
    std::filesystem::remove_all(cache_);
    setenv("PTXVK_CACHE_DIR", cache_.c_str(), 1);
  }
  void TearDown() override {
    context.reset();
    std::filesystem::remove_all(cache_);
    EXPECT_EQ(vulkan::validationErrorCount(), 0U);
  }

  const std::string cache_ = PTXVK_SCRATCH_FOLDER "/cache-" + std::to_string(getpid());
};

[[maybe_unused]] const auto* const kEnvironment =
    testing::AddGlobalTestEnvironment(new DeviceEnvironment);

}  // namespace

runtime::Context& sharedContext() {
  if (context == nullptr)
    context = std::make_unique<runtime::Context>(runtime::Options{.poolBytes = 64 << 20});
  static const Target kOwnTarget = context->target;
  context->target = kOwnTarget;
  context->translation = {.pushesSharedSize = true};
  return *context;
}

Words runOn(const std::string& text, const Words& memory, const Launch& launch) {
  runtime::Context& device = sharedContext();
  device.translation.math = launch.math;
  device.translation.watched = launch.watched;
  if (launch.adjust) launch.adjust(device.target);
  runtime::Module module(device, runtime::Program({"test.ptx", text}));
  runtime::Allocation buffer(device.pool(), memory.size() * sizeof(uint32_t));
  buffer.write(0, runtime::bytesOf<uint32_t>(memory));

  const uint64_t pointer = buffer.pointer(module.addressSize());
  Words parameters{static_cast<uint32_t>(pointer)};
  if (module.addressSize() == 64) parameters.push_back(static_cast<uint32_t>(pointer >> 32));
  parameters.insert(parameters.end(), launch.parameters.begin(), launch.parameters.end());
  module.kernel("k").launch(
      {.block = {launch.threads, 1, 1}, .dynamicSharedBytes = launch.dynamicSharedBytes},
      runtime::bytesOf<uint32_t>(parameters));
  device.synchronize();
  Words result(memory.size());
  std::memcpy(result.data(), buffer.read().data(), buffer.size());
  return result;
}

std::string runnableText(Snippet snippet) {
  snippet.body =
      ".reg .b32 %t; .reg .PTR %slot, %index; mov.u32 %t, %tid.x; mov.u32 %r0, 0;\n" +
      snippet.body +
      "\nld.param.PTR %slot, [output]; cvt.PTR.u32 %index, %t; mad.lo.PTR %slot, %index, 4, %slot;"
      "st.global.u32 [%slot], %r0;";
  return snippet.text();
}

Words run(Snippet snippet, const Launch& launch) {
  return runOn(runnableText(std::move(snippet)), Words(launch.threads, kNoResult), launch);
}

Words forThreads(uint32_t threads, const std::function<uint32_t(uint32_t)>& result) {
  Words words(threads);
  for (uint32_t thread = 0; thread < threads; ++thread) words[thread] = result(thread);
  return words;
}

}  // namespace ptxvk::test
