#include <CLI/CLI.hpp>
#include <cstdio>
#include <thread>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "vulkan/validation.h"

namespace ptxvk::cli {
namespace {

void addTranslationOptions(CLI::App& command, TranslationOptions& options) {
  MathMode& math = options.math;
  command
      .add_option("--stack-size", options.stackBytes,
                  "Each thread's stack for recursion, such as 32KiB")
      ->transform(CLI::AsSizeValue(false))
      ->check(CLI::Range(64, 1 << 19))
      ->default_str("8KiB");
  std::map<std::string, MathMode> modes;
  for (const MathMode mode : {MathMode::Exact, MathMode::Standard, MathMode::Fast})
    modes.emplace(nameOf(mode), mode);
  command
      .add_option_function<std::string>(
          "--math", [&math, modes](const std::string& name) { math = modes.at(name); },
          "How closely floats follow CUDA")
      ->check(CLI::IsMember(modes))
      ->default_str("standard");
}

template <typename Destination>
CLI::Option* addTargetOption(CLI::App& command, Destination& target, const std::string& help) {
  const std::vector<std::string_view> names = profileNames();
  return command
      .add_option_function<std::string>(
          "--target", [&target](const std::string& name) { target = *profileNamed(name); }, help)
      ->check(CLI::IsMember(std::vector<std::string>(names.begin(), names.end())));
}

void addSuiteOptions(CLI::App& command, SuiteArguments& arguments) {
  runtime::Options& options = arguments.options;
  command.add_option("suite", arguments.suite, "A suite's JSON file")->required();
  command.add_option("--device", options.device,
                     "An index or part of a name; by default the best one");
  addTargetOption(command, options.profile, "Use only the features that this profile has");
  addTranslationOptions(command, options.translation);
  command.add_option("--filter", arguments.filter, "Only the cases whose names contain this text");
  command.add_option("--pool-size", options.poolBytes, "Global memory, such as 2GiB")
      ->transform(CLI::AsSizeValue(false))
      ->default_str("512MiB");
  command.add_flag("--json", arguments.json, "Print the results as JSON");
}

void addInputOptions(CLI::App& command, TranslateArguments& arguments) {
  arguments.target = *profileNamed("portable");
  command.add_option("inputs", arguments.inputs, "PTX files, or binaries that hold PTX")
      ->required();
  addTargetOption(command, arguments.target, "The devices to translate for")
      ->default_str("portable");
  addTranslationOptions(command, arguments.options);
}

CLI::App& addTranslate(CLI::App& app, TranslateArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("translate", "Write GLSL, SPIR-V and a manifest for each kernel");
  addInputOptions(command, arguments);
  arguments.jobs = std::max(1U, std::thread::hardware_concurrency());
  command.add_option("-o,--out", arguments.output, "The folder for DIR/<module>/<kernel>.*")
      ->required();
  command.add_option("--kernel", arguments.kernels, "Only this kernel; may be repeated")
      ->allow_extra_args(false);

  command
      .add_option("-j,--jobs", arguments.jobs,
                  "Kernels to translate at once; by default one for each core")
      ->check(CLI::Range(1, 1024));
  command.add_flag("--no-cache", "Translate afresh, as this version always does");
  return command;
}

CLI::App& addWiden(CLI::App& app, WidenArguments& arguments) {
  CLI::App& command =
      *app.add_subcommand("widen", "Rewrite 32-bit PTX as 64-bit PTX that addresses a pool");
  command.add_option("input", arguments.input, "32-bit PTX, or a binary that holds some")
      ->required();
  command.add_option("--module", arguments.module, "Which module, if the binary holds several");
  command.add_option("-o,--out", arguments.output, "The PTX file to write")->required();
  command
      .add_option("--variables-at", arguments.variablesAt,
                  "The pool offset for variables that need one")
      ->capture_default_str();
  return command;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Runs NVIDIA PTX on any Vulkan GPU.", "ptxvk");
  app.set_version_flag("--version", "ptxvk " PTXVK_VERSION);
  app.require_subcommand(1);

  TranslateArguments translation;
  const CLI::App& translateCommand = addTranslate(app, translation);
  WidenArguments widening;
  const CLI::App& widenCommand = addWiden(app, widening);

  bool listsAsJson = false;
  CLI::App& inspectCommand =
      *app.add_subcommand("inspect", "List kernels, what they need and all that is unsupported");
  addInputOptions(inspectCommand, translation);
  inspectCommand.add_flag("--json", listsAsJson, "Print JSON");
  CLI::App& extractCommand =
      *app.add_subcommand("extract", "Write the PTX inside binaries as files");
  extractCommand.add_option("inputs", translation.inputs, "Fat binaries, or files that hold some")
      ->required();
  extractCommand.add_option("-o,--out", translation.output, "The folder for DIR/<module>.ptx")
      ->required();

  SuiteArguments suite;
  std::string results;
  CLI::App& runCommand = *app.add_subcommand("run", "Run a suite and write its results");
  addSuiteOptions(runCommand, suite);
  runCommand.add_option("-o,--out", results, "The folder for DIR/<case>/<buffer>.bin")->required();

  CompareArguments comparison;
  CLI::App& compareCommand =
      *app.add_subcommand("compare", "Run a suite and compare it with its references");
  addSuiteOptions(compareCommand, suite);
  compareCommand.add_option("--against", comparison.against,
                            "Compare with this Vulkan device instead");
  compareCommand.add_option("--report", comparison.report, "Also write an HTML page");
  compareCommand.add_option("--junit", comparison.junit, "Also write JUnit XML");

  app.add_subcommand("devices", "List the Vulkan devices")
      ->add_flag("--json", listsAsJson, "Print JSON");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kUnusable;
  }
  if (translateCommand.parsed()) return translate(translation);
  if (inspectCommand.parsed()) return inspect(translation, listsAsJson);
  if (extractCommand.parsed()) return extract(translation.inputs, translation.output);
  if (widenCommand.parsed()) return widen(widening);
  if (runCommand.parsed()) return run(suite, results);
  if (compareCommand.parsed()) return compare(suite, comparison);
  return devices(listsAsJson);
}

}  // namespace
}  // namespace ptxvk::cli

int main(int argc, char** argv) {
  using namespace ptxvk::cli;
  try {
    const int status = dispatch(argc, argv);
    return status == kSuccess && ptxvk::vulkan::validationErrorCount() != 0 ? kFailure : status;
  } catch (const std::bad_alloc&) {
    std::fputs("ptxvk: out of memory\n", stderr);
  } catch (const std::exception& error) {
    printMessage(error.what());
  }
  return kUnusable;
}
