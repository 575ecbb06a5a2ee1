// From the start of a process to its first finished launch, with and without the caches.

#include <fmt/format.h>

#include "tools/bench/timing.h"
#include "tools/development/figures/cost.h"
#include "tools/development/figures/figures.h"

namespace ptxvk::figures {

void measureStart(const Settings& settings) {
  constexpr int kRuns = 7;
  std::vector<double> cold;
  std::vector<double> warm;
  std::vector<double> driver;
  for (int run = 0; run < kRuns; ++run) {
    const std::filesystem::path caches = settings.scratch / fmt::format("caches{}", run);
    std::filesystem::create_directories(caches);
    std::vector<std::string> command{"env"};
    for (const char* variable :
         {"PTXVK_CACHE_DIR", "MESA_SHADER_CACHE_DIR", "__GL_SHADER_DISK_CACHE_PATH"}) {
      command.push_back(fmt::format("{}={}", variable, caches.string()));
    }
    command.insert(command.end(), {PTXVK_COMMAND, "compare", PTXVK_BENCH_FOLDER "/start.json"});
    for (std::vector<double>* seconds : {&cold, &warm})
      seconds->push_back(costOfCommand(command).value_or(Cost{}).wallSeconds);
    command.resize(command.size() - 2);
    command.insert(command.end(), {"devices", "--json"});
    driver.push_back(costOfCommand(command).value_or(Cost{}).wallSeconds);
  }
  const double first = bench::summarize(cold).median;
  const double second = bench::summarize(warm).median;
  printRow("A second start, to the first finished launch",
           fmt::format("{:.0f} ms, of which opening the device {:.0f}; with empty caches {:.0f} ms",
                       second * 1e3, bench::summarize(driver).median * 1e3, first * 1e3),
           second / first, atMost(0.1));
}

}  // namespace ptxvk::figures
