#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "tools/development/figures/figures.h"

namespace ptxvk::figures {

void printRow(std::string_view measure, std::string_view detail, double ratio, Goal goal) {
  const bool isCeiling = goal.side == Goal::Side::AtMost;
  const bool isMet = isCeiling ? ratio <= goal.limit : ratio >= goal.limit;
  fmt::print("| {} | {} | {:#.3g} | {} {}{} |\n", measure, detail, ratio, isCeiling ? "≤" : "≥",
             goal.limit, isMet ? "" : ", **missed**");
  std::fflush(stdout);
}

void printUnmeasured(std::string_view measure, std::string_view why) {
  fmt::print("| {} | Not measured: {} | | |\n", measure, why);
}

namespace {

int run(int argc, char** argv) {
  using Part = std::pair<std::string, void (*)(const Settings&)>;
  const std::vector<Part> parts{{"translation", measureTranslation},
                                {"machine-code", measureMachineCode},
                                {"scaling", measureScaling},
                                {"start", measureStart},
                                {"step", measureStep},
                                {"glsl", measureAgainstGlsl},
                                {"cuda", measureAgainstCuda}};
  CLI::App app("Measures ptxvk beside its peers, and prints a Markdown table.", "ptxvk-figures");
  Settings settings{.scratch =
                        std::filesystem::path(PTXVK_SCRATCH_FOLDER) / std::to_string(getpid())};
  std::vector<std::string> only;
  app.add_option("--physx", settings.physx, "A folder of PhysX 5's modules as .ptx files")
      ->check(CLI::ExistingDirectory);
  app.add_option("--flex", settings.flex, "NvFlexReleaseCUDA_x64.dll")->check(CLI::ExistingFile);
  app.add_option("--flex32", settings.flex32, "NvFlexReleaseCUDA_x86.dll")
      ->check(CLI::ExistingFile);
  app.add_option("--apex", settings.apex, "APEX_ClothingGPU_x86.dll")->check(CLI::ExistingFile);
  app.add_option("--only", only, "Only these parts")->check(CLI::IsMember(parts));
  const CLI::Option* stepHere =
      app.add_flag("--step-here", "Only time a game's step, on the device at hand");
  CLI11_PARSE(app, argc, argv);
  if (!stepHere->empty()) {
    measureStepHere();
    return 0;
  }

  std::filesystem::create_directories(settings.scratch);
  fmt::print(
      "| Measure | Ours, and what is beside it | Ratio | Goal |\n| --- | --- | --- | --- |\n");
  int status = 0;
  for (const auto& [name, measure] : parts) {
    try {
      if (only.empty() || std::ranges::count(only, name) != 0) measure(settings);
    } catch (const std::runtime_error& error) {
      fmt::print(stderr, "ptxvk-figures: {}: {}\n", name, error.what());
      status = 1;
    }
  }
  std::filesystem::remove_all(settings.scratch);
  return status;
}

}  // namespace
}  // namespace ptxvk::figures

int main(int argc, char** argv) {
  try {
    return ptxvk::figures::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "ptxvk-figures: %s\n", error.what());
    return 2;
  }
}
