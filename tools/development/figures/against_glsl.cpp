// Kernel time beside the same algorithms written directly in GLSL.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/suite/vulkan_executor.h"
#include "tools/bench/timing.h"
#include "tools/development/figures/figures.h"

namespace ptxvk::figures {
namespace {

namespace suite = runtime::suite;

std::filesystem::path glslFor(const std::string& kernel) {
  return fmt::format("{}/glsl/{}.comp", PTXVK_BENCH_FOLDER, kernel);
}

/// Runs a kernel's GLSL twin if it has one. A twin's push constants are a 64-bit kernel's
/// parameters.
class TwinExecutor : public suite::VulkanExecutor {
 public:
  using VulkanExecutor::VulkanExecutor;

  void prepare(const std::string& kernel) override {
    VulkanExecutor::prepare(kernel);
    if (twins_.contains(kernel) || !exists(glslFor(kernel))) return;
    const vulkan::ComputeProgram::Layout layout{
        .pushConstantBytes = 128, .descriptors = context().images().descriptors().layout()};
    twins_.try_emplace(
        kernel, context().device(),
        vulkan::compileGlsl(runtime::readText(glslFor(kernel)), {.keepsRounding = false}), layout);
    pipelines_[kernel] = twins_.at(kernel).build();
  }

  void launch(const std::string& kernel, const runtime::LaunchShape& shape,
              const std::vector<runtime::Bytes>& arguments) override {
    const auto twin = twins_.find(kernel);
    if (twin == twins_.end()) return VulkanExecutor::launch(kernel, shape, arguments);
    twin->second.dispatch(context().queue(), pipelines_.at(kernel), layOut(kernel, arguments),
                          context().images().descriptors().set(), shape.grid);
  }

 private:
  std::map<std::string, vulkan::ComputeProgram> twins_;
  std::map<std::string, vulkan::OwnedPipeline> pipelines_;
};

}  // namespace

void measureAgainstGlsl(const Settings&) {
  constexpr unsigned kRuns = 15;
  const auto cases =
      suite::readSuite(PTXVK_BENCH_FOLDER "/small.json", suite::References::Required).cases;
  suite::Runner translated(runtime::Options{});
  suite::Runner direct(std::make_unique<TwinExecutor>(runtime::Options{}));
  for (const suite::Case& testCase : cases) {
    if (std::ranges::none_of(testCase.launches,
                             [](const auto& step) { return exists(glslFor(step.kernel)); }))
      continue;
    const bench::CaseTime time = bench::timeCase(
        {{translated, testCase}, {direct, bench::wideTwinOf(testCase, cases)}}, kRuns);
    if (!time.error.empty()) throw std::runtime_error(time.name + ": " + time.error);
    for (const bench::KernelTime& kernel : time.kernels) {
      printRow(fmt::format("`{}` of {}", kernel.kernel, time.name),
               fmt::format("{:.1f} ms; direct GLSL {:.1f} ms", kernel.seconds[0].median * 1e3,
                           kernel.seconds[1].median * 1e3),
               kernel.ratio(), atMost(1.1));
    }
  }
}

}  // namespace ptxvk::figures
