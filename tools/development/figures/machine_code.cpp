// The static size of what AMD's driver makes of real kernels. It needs no GPU.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "runtime/files/files.h"
#include "tools/development/figures/cost.h"
#include "tools/development/figures/figures.h"

namespace ptxvk::figures {
namespace {

namespace fs = std::filesystem;

struct Chip {
  const char* title;
  const char* driver;
  const char* profile;
};

constexpr Chip kNavi31{"Navi 31", "radv:navi31", "amd-rdna3"};
constexpr Chip kVega10{"Vega 10", "radv:vega10", "amd-wave64"};

struct Counts {
  std::map<std::string, uint64_t> instructions;
  uint64_t total = 0;
  uint64_t spills = 0;
  size_t kernels = 0;

  void add(const Settings& settings, const Chip& chip, const fs::path& input) {
    const fs::path output = settings.scratch / "counts.json";
    // Some kernels would take all the machine's memory.
    costOfCommand({"sh", "-c", R"(ulimit -v 4000000; "$@" > "$0")", output,
                   fs::path(PTXVK_SOURCE_FOLDER) / "tools/dev", "on", chip.driver, PTXVK_COMMAND,
                   "inspect", input, "--json", "--device", "0", "--target", chip.profile});
    const nlohmann::json report = nlohmann::json::parse(runtime::readText(output));
    for (const nlohmann::json& module : report.at("modules")) {
      for (const nlohmann::json& kernel : module.at("kernels")) {
        const nlohmann::json& pipeline = kernel.at("pipeline");
        total += instructions[kernel.at("name")] = pipeline.at("Instructions");
        spills += pipeline.at("Spilled VGPRs").get<uint64_t>();
        ++kernels;
      }
    }
  }
};

Counts countsOf(const Settings& settings, const Chip& chip, const fs::path& input) {
  Counts counts;
  counts.add(settings, chip, input);
  return counts;
}

void printCount(std::string_view what, const Chip& chip, uint64_t count, uint64_t goal) {
  fmt::print("| {}, {} | {} | | ≤ {}{} |\n", what, chip.title, count, goal,
             count <= goal ? "" : ", **missed**");
  std::fflush(stdout);
}

void measureKernels(const Settings& settings, const Chip& chip, const char* file,
                    std::initializer_list<std::pair<const char*, uint64_t>> goals) {
  const Counts counts = countsOf(settings, chip, fs::path(PTXVK_SOURCE_FOLDER) / file);
  for (const auto& [kernel, goal] : goals)
    printCount(fmt::format("Instructions of `{}`", kernel), chip, counts.instructions.at(kernel),
               goal);
}

void countPhysx(const Settings& settings) {
  Counts counts;
  uint64_t failures = 0;
  for (const fs::path& module : modulesIn(settings.physx)) {
    try {
      counts.add(settings, kNavi31, module);
    } catch (const std::runtime_error&) {
      ++failures;
    }
  }
  printCount("Modules of PhysX 5 that do not compile within 4 GB", kNavi31, failures, 0);
  printCount(fmt::format("Instructions of the {} kernels that do", counts.kernels), kNavi31,
             counts.total, 1'600'000);
  printCount("Their spilled vector registers", kNavi31, counts.spills, 10'000);
}

}  // namespace

void measureMachineCode(const Settings& settings) {
  const char* const small = "tests/drivers/kernels.ptx";
  measureKernels(settings, kNavi31, small, {{"divide", 80}, {"root", 80}, {"divideDoubles", 150}});
  measureKernels(settings, kVega10, small, {{"saxpy", 40}});
  measureKernels(settings, kNavi31, "tools/bench/suite/kernels.32.ptx",
                 {{"applyPull", 80}, {"solveSprings", 260}});
  if (!settings.apex.empty()) {
    const Counts cloth = countsOf(settings, kNavi31, settings.apex);
    printCount("Instructions of APEX's cloth", kNavi31, cloth.total, 60'000);
    printCount("Its spilled vector registers", kNavi31, cloth.spills, 0);
  }
  if (!settings.flex32.empty()) {
    printCount("Instructions of FleX", kNavi31, countsOf(settings, kNavi31, settings.flex32).total,
               52'000);
    printCount("Instructions of FleX", kVega10, countsOf(settings, kVega10, settings.flex32).total,
               100'000);
  }
  if (!settings.physx.empty()) countPhysx(settings);
}

}  // namespace ptxvk::figures
