// Translation and loading of real programs, beside ptxas.

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "runtime/core/context.h"
#include "runtime/core/module.h"
#include "runtime/files/files.h"
#include "tools/development/figures/cost.h"
#include "tools/development/figures/figures.h"
#include "translator/translate.h"

namespace ptxvk::figures {
namespace {

namespace fs = std::filesystem;

/// Each tool is one process for each module.
struct Race {
  double ours = 0;
  /// 0 without ptxas.
  double ptxas = 0;
  uint64_t peakBytes = 0;

  Race(const std::vector<fs::path>& modules, const fs::path& scratch) {
    for (const fs::path& module : modules) {
      const Cost own = costOfCommand({PTXVK_COMMAND, "translate", module, "-o", scratch / "shaders",
                                      "--target", "nvidia", "--jobs", "1", "--no-cache"})
                           .value_or(Cost{});
      ours += own.cpuSeconds;
      peakBytes = std::max(peakBytes, own.peakBytes);
      ptxas += costOfCommand({"ptxas", "-arch=sm_90", module, "-o", scratch / "cubin"})
                   .value_or(Cost{})
                   .cpuSeconds;
    }
  }

  void print(std::string_view measure, double seconds, double goal) const {
    if (ptxas == 0) return printUnmeasured(measure, "there is no ptxas");
    printRow(measure, fmt::format("{:.2f} s; ptxas {:.2f} s", seconds, ptxas), ptxas / seconds,
             atLeast(goal));
  }
};

/// Returns the number of lines.
int64_t translateToGlsl(const std::vector<fs::path>& modules) {
  int64_t lines = 0;
  const Target target = profileNamed("nvidia").value_or(Target{});
  for (const fs::path& path : modules) {
    const runtime::Program program({path, runtime::readText(path)});
    for (const ir::FunctionId kernel : program.kernels()) {
      Diagnostics errors;
      const auto translated = translateKernel(program.module(), kernel, target, {}, errors);
      if (!translated) throw std::runtime_error(describe(program.source(), errors));
      lines += std::ranges::count(translated->glsl, '\n');
    }
  }
  return lines;
}

/// Returns how many kernels it found.
size_t loadAndLookUp(runtime::Context& context, const std::vector<fs::path>& modules) {
  std::deque<runtime::Module> loaded;
  size_t found = 0;
  for (const fs::path& path : modules) {
    const runtime::Program& program =
        loaded.emplace_back(context, runtime::Program({path, runtime::readText(path)})).program();
    for (const std::string_view name : program.declaredKernels())
      found += program.hasKernel(name) ? 1 : 0;
  }
  return found;
}

void measurePhysx(const Settings& settings) {
  if (settings.physx.empty()) return printUnmeasured("PhysX 5", "give --physx");
  const std::vector<fs::path> modules = modulesIn(settings.physx);
  const Race race(modules, settings.scratch);
  race.print("Rate from PTX to SPIR-V, PhysX 5", race.ours, 6);
  int64_t lines = 0;
  race.print("Rate from PTX to GLSL, PhysX 5",
             costOf([&] { lines = translateToGlsl(modules); }).cpuSeconds, 50);
  printRow("Lines of GLSL, PhysX 5", fmt::format("{}; 350000", lines),
           static_cast<double>(lines) / 350'000, atMost(1));
  printRow("Peak memory for any module of PhysX 5",
           fmt::format("{} MiB; 1 GiB", race.peakBytes >> 20),
           static_cast<double>(race.peakBytes) / (1 << 30), atMost(1));

  runtime::Context context({});
  size_t kernels = 0;
  const double seconds = costOf([&] { kernels = loadAndLookUp(context, modules); }).cpuSeconds;
  printRow(fmt::format("Loading {} modules and finding {} kernels", modules.size(), kernels),
           fmt::format("{:.3f} s; translating them {:.2f} s", seconds, race.ours),
           seconds / race.ours, atMost(0.01));
}

void measureFlex(const Settings& settings) {
  if (settings.flex.empty()) return printUnmeasured("FleX", "give --flex");
  costOfCommand({PTXVK_COMMAND, "extract", settings.flex, "-o", settings.scratch / "flex"});
  const Race race(modulesIn(settings.scratch / "flex"), settings.scratch);
  race.print("Rate from PTX to SPIR-V, FleX", race.ours, 1);
}

}  // namespace

std::vector<fs::path> modulesIn(const fs::path& folder) {
  std::vector<fs::path> modules{fs::directory_iterator(folder), {}};
  std::erase_if(modules, [](const fs::path& path) { return path.extension() != ".ptx"; });
  if (modules.empty()) throw std::runtime_error(folder.string() + " has no .ptx file");
  std::ranges::sort(modules);
  return modules;
}

void measureTranslation(const Settings& settings) {
  measureFlex(settings);
  measurePhysx(settings);
}

}  // namespace ptxvk::figures
