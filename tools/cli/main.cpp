#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <thread>

#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/targets.h"
#include "tools/games/commands.h"
#include "translator/limits.h"
#include "vulkan/validation.h"

namespace ptxvk::cli {
namespace {

void addTranslationOptions(CLI::App& command, TranslationOptions& options) {
  command
      .add_option("--stack-size", options.stackBytes,
                  "Each thread's stack for recursion and alloca, such as 32KiB")
      ->transform(CLI::AsSizeValue(false))
      ->check(CLI::Range(limits::kSmallestStack, limits::kLocalBytesPerThread))
      ->default_str("8KiB");
  command
      .add_option_function<std::string>(
          "--math",
          [&options](const std::string& name) { options.math = mathModeNamed(name).value(); },
          "How closely floats follow CUDA")
      ->check(CLI::IsMember({"exact", "standard", "fast"}))
      ->default_str("standard");
}

template <typename Destination>
CLI::Option* addTargetOption(CLI::App& command, Destination& target, const std::string& help) {
  return command.add_option_function<std::string>(
      "--target", [&target](const std::string& name) { target = targetNamed(name); },
      fmt::format("{}: {}, or a file from 'devices --json'", help,
                  fmt::join(profileNames(), ", ")));
}

void addCacheOption(CLI::App& command, bool& usesCache) {
  command.add_flag("!--no-cache", usesCache, "Neither read nor write the cache");
}

void addSuiteOptions(CLI::App& command, SuiteArguments& arguments) {
  runtime::Options& options = arguments.options;
  command.add_option("suite", arguments.suite, "A suite's JSON file")->required();
  command.add_option(
      "--device", options.device,
      "An index, part of a name, 'reference' or 'cuda'; by default the best Vulkan device");
  addTargetOption(command, options.profile,
                  "Give up the features and float behaviour that this target lacks");
  addTranslationOptions(command, options.translation);
  command.add_option("--filter", arguments.filter, "Only the cases whose names contain this text");
  command.add_option("--pool-size", options.poolBytes, "Global memory, such as 2GiB")
      ->transform(CLI::AsSizeValue(false))
      ->default_str("512MiB");
  command.add_option("--heap-size", options.heapBytes, "The part of that for kernels' malloc")
      ->transform(CLI::AsSizeValue(false))
      ->check(CLI::Range(uint64_t{0}, uint64_t{UINT32_MAX}))
      ->default_str("8MiB");
  command
      .add_option("--timeout", arguments.timeoutSeconds,
                  "Seconds after which a kernel fails its case as endless; 0 waits for ever")
      ->check(CLI::Range(0.0, 1e6))
      ->capture_default_str();
  addCacheOption(command, options.usesCache);
  command.add_flag("--json", arguments.json, "Print the results as JSON");
}

void addInputOptions(CLI::App& command, TranslateArguments& arguments) {
  command.add_option("inputs", arguments.inputs, "PTX files, or binaries that hold PTX")
      ->required();
  command.add_flag("--link", arguments.links,
                   "Link all their modules into one, which is named after the first file");
  addTranslationOptions(command, arguments.options);
}

void addOfflineTarget(CLI::App& command, Target& target) {
  target = *profileNamed("portable");
  addTargetOption(command, target, "The devices to translate for")->default_str("portable");
}

void addWorkOptions(CLI::App& command, TranslateArguments& arguments) {
  arguments.jobs = std::max(1U, std::thread::hardware_concurrency());
  command
      .add_option("--kernel", arguments.kernels,
                  "Only the kernels of this C++ name or symbol; may be repeated")
      ->allow_extra_args(false);
  command
      .add_option("-j,--jobs", arguments.jobs,
                  "Kernels to translate at once; by default one for each core")
      ->check(CLI::Range(1, 1024));
}

/// Each of these adds a command, which sets `status` when it has run.
void addTranslate(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("translate", "Write GLSL, SPIR-V and a manifest for each kernel");
  const auto arguments = std::make_shared<TranslateArguments>();
  addInputOptions(command, *arguments);
  command.add_option("-o,--out", arguments->output, "The folder for DIR/<module>/<kernel>.*")
      ->required()
      ->check([](const std::string& path) { return path.empty() ? "must not be empty" : ""; });
  addOfflineTarget(command, arguments->target);
  const CLI::Option* size = command.add_option("--subgroup-size", "Instead of the target's")
                                ->check(CLI::IsMember({4, 8, 16, 32, 64, 128}));
  command.add_flag("--fixed-bindings", arguments->options.fixesBindings,
                   "Give each texture and surface its own descriptors, instead of arrays");
  command.add_flag(
      "--full-textures", arguments->options.hasFullTextures,
      "Let every texture read heed sRGB, the border colour and the settings of levels");
  command.add_flag("--any-block-width", arguments->options.suitsAnyBlockWidth,
                   "Never require the width of a block to be a multiple of 32");
  command.add_flag("--header", arguments->writesHeaders,
                   "Also write a C header with the SPIR-V and all that a launch needs");
  addWorkOptions(command, *arguments);
  command
      .add_option("--name", arguments->names,
                  "Name a kernel's files and C symbols; give one for each --kernel")
      ->allow_extra_args(false);
  addCacheOption(command, arguments->usesCache);
  command.callback([=, &status] {
    if (!size->empty()) arguments->target.subgroupSize = size->as<uint32_t>();
    status = translate(*arguments);
  });
}

void addInspect(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("inspect", "List kernels, what they need and all that is unsupported");
  const auto arguments = std::make_shared<TranslateArguments>();
  addInputOptions(command, *arguments);
  addOfflineTarget(command, arguments->target);
  const CLI::Option* device = command.add_option(
      "--device", "Have this device's driver compile each kernel, and show its statistics");
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  const CLI::Option* pass =
      command
          .add_option("--dump-after",
                      "Print the shader IR after this pass, or after all, and nothing else")
          ->excludes("--json", "--device");
  command.callback([=, &status] {
    status = !pass->empty() ? dumpShaderIr(*arguments, pass->as<std::string>())
                            : inspect(*arguments,
                                      device->empty() ? std::nullopt
                                                      : std::optional(device->as<std::string>()),
                                      !json->empty());
  });
}

void addExtract(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("extract", "Write the PTX inside binaries as files");
  const auto arguments = std::make_shared<TranslateArguments>();
  command.add_option("inputs", arguments->inputs, "Fat binaries, or files that hold some")
      ->required();
  command.add_option("-o,--out", arguments->output, "The folder for DIR/<module>.ptx")->required();
  command.callback([=, &status] { status = extract(arguments->inputs, arguments->output); });
}

void addWiden(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("widen", "Rewrite 32-bit PTX as 64-bit PTX that addresses a pool");
  const auto arguments = std::make_shared<WidenArguments>();
  command.add_option("input", arguments->input, "32-bit PTX, or a binary that holds some")
      ->required();
  command.add_option("--module", arguments->module, "Which module, if the binary holds several");
  command.add_option("-o,--out", arguments->output, "The PTX file to write")->required();
  command
      .add_option("--variables-at", arguments->variablesAt,
                  "The pool offset for variables that need one")
      ->capture_default_str();
  command.callback([=, &status] { status = widen(*arguments); });
}

void addRun(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("run", "Run a suite and write its results");
  const auto arguments = std::make_shared<SuiteArguments>();
  addSuiteOptions(command, *arguments);
  const CLI::Option* out =
      command.add_option("-o,--out", "The folder for DIR/<case>/<buffer>.bin")->required();
  const CLI::Option* npy = command.add_flag("--npy", "Write NumPy's .npy files instead");
  command.callback(
      [=, &status] { status = run(*arguments, out->as<std::string>(), !npy->empty()); });
}

void addInit(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("init", "Write a starter suite from kernels' signatures");
  const auto arguments = std::make_shared<TranslateArguments>();
  const CLI::Option* input =
      command.add_option("input", "PTX, or a binary that holds some")->required();
  command
      .add_option("--kernel", arguments->kernels,
                  "Only the kernels of this C++ name or symbol; may be repeated")
      ->allow_extra_args(false);
  command.add_option("-o,--out", arguments->output, "The suite's JSON file")->required();
  command.callback([=, &status] {
    status = init(input->as<std::string>(), arguments->kernels, arguments->output);
  });
}

void addRecord(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("record", "Run a suite and store its results as references");
  const auto arguments = std::make_shared<SuiteArguments>();
  addSuiteOptions(command, *arguments);
  const CLI::Option* force = command.add_flag("--force", "Replace references that differ");
  command.callback([=, &status] { status = record(*arguments, !force->empty()); });
}

void addCompare(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("compare", "Run a suite and compare it with its references");
  const auto arguments = std::make_shared<SuiteArguments>();
  const auto comparison = std::make_shared<CompareArguments>();
  addSuiteOptions(command, *arguments);
  command.add_option("--against", comparison->against,
                     "Compare with this device instead, launch by launch");
  command.add_option("--against-module", comparison->againstModule,
                     "Compare with the same launches from this PTX file or binary");
  command.add_option("--against-kernel", comparison->againstKernel,
                     "Compare with launches of this kernel instead");
  command
      .add_option_function<std::string>(
          "--against-math",
          [=](const std::string& name) { comparison->againstMath = mathModeNamed(name); },
          "Compare with the same launches in this math mode")
      ->check(CLI::IsMember({"exact", "standard", "fast"}));
  command.add_flag("--trace", comparison->traces,
                   "Also find the first instruction that differs; by default from the reference");
  command.add_flag("--accept-races", comparison->acceptsRaces,
                   "With --against, only warn of races between warps");
  command
      .add_option("--ulp", comparison->tolerance.ulp,
                  "Allow floats so many steps, instead of the suite's tolerances")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--abs", comparison->tolerance.absolute, "The same, as a difference")
      ->check(CLI::NonNegativeNumber);
  command
      .add_option("--rel", comparison->tolerance.relative,
                  "The same, as a share of the expected value")
      ->check(CLI::NonNegativeNumber);
  command.add_option("--report", comparison->report, "Also write an HTML page");
  command.add_option("--junit", comparison->junit, "Also write JUnit XML");
  command.callback([=, &status] { status = compare(*arguments, *comparison); });
}

void addBench(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("bench", "Time a suite's kernels on the device");
  const auto arguments = std::make_shared<SuiteArguments>();
  addSuiteOptions(command, *arguments);
  const CLI::Option* against = command.add_option(
      "--against", "Also time them on this device, or with 'cuda' on NVIDIA's driver");
  const CLI::Option* runs =
      command.add_option("--runs", "How often to run each case, after a warm-up")
          ->check(CLI::Range(1, 1000000))
          ->default_val(15);
  command.callback([=, &status] {
    status = bench(*arguments, against->as<std::string>(), runs->as<unsigned>());
  });
}

void addDevices(CLI::App& app, int& status) {
  CLI::App& command = *app.add_subcommand("devices", "List the Vulkan devices");
  const CLI::Option* json = command.add_flag("--json", "Print JSON, which --target can read");
  command.callback([=, &status] { status = devices(!json->empty()); });
}

void addDoctor(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("doctor", "Test each device, or say whether a game's PhysX can run");
  const auto profile = std::make_shared<std::optional<Target>>();
  games::addFolderToDoctor(command, status, [=] { return doctor(*profile); });
  addTargetOption(command, *profile, "Use only the features that this target has")
      ->excludes("folder");
}

void addSurvey(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("survey", "Test and time a GPU, and write one file to send us");
  const CLI::Option* out =
      command.add_option("-o,--out", "The file to write")->default_val("ptxvk-survey.txt");
  const CLI::Option* device =
      command.add_option("--device", "An index or part of a name; by default the best one");
  const CLI::Option* seconds = command.add_option("--seconds", "How long it may take")
                                   ->check(CLI::Range(1, 86400))
                                   ->default_val(450);
  command.callback([=, &status] {
    status = survey(out->as<std::string>(), device->as<std::string>(), seconds->as<unsigned>());
  });
}

std::filesystem::path windowsPackage() {
  const std::filesystem::path root =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  const bool isInstalled = std::filesystem::exists(root / "lib/ptxvk");
  return root / (isInstalled ? "lib/ptxvk/windows" : "windows");
}

void addCache(CLI::App& app, int& status) {
  CLI::App& command =
      *app.add_subcommand("cache", "Show, clear or warm the cache of translated kernels");
  command.require_subcommand(0, 1);
  const CLI::Option* json = command.add_flag("--json", "Print JSON");
  const CLI::App* show =
      command.add_subcommand("show", "Say where it is and how full; the default")->fallthrough();
  command.callback([=, &command, &status] {
    if (command.get_subcommands().empty() || show->parsed()) status = showCache(!json->empty());
  });
  command.add_subcommand("clear", "Remove every entry")->callback([&status] {
    status = clearCache();
  });

  CLI::App& warm = *command.add_subcommand("warm", "Compile a program's kernels before it starts");
  const auto arguments = std::make_shared<TranslateArguments>();
  addInputOptions(warm, *arguments);
  addWorkOptions(warm, *arguments);
  const CLI::Option* device =
      warm.add_option("--device", "An index or part of a name; by default the best one");
  warm.add_flag("--pinned", arguments->options.reachesPinned,
                "For a 64-bit program that pins host memory, or a 32-bit one that maps it");
  warm.callback([=, &status] { status = warmCache(*arguments, device->as<std::string>()); });
}

void addExec(CLI::App& app, int& status, const std::vector<std::string>& program) {
  CLI::App& command = *app.add_subcommand("exec", "Run an unchanged CUDA program on Vulkan");
  command.usage("ptxvk exec [OPTIONS] -- PROGRAM [ARGUMENT...]");
  command.footer("PTXVK_DEVICE, PTXVK_MATH, PTXVK_POOL_SIZE and PTXVK_LOG choose how it runs.");
  const auto capture = std::make_shared<CaptureArguments>();
  CLI::Option* folder =
      command
          .add_option("--capture", capture->folder, "Save its launches as a suite in this folder")
          ->check([](const std::string& path) { return path.empty() ? "must not be empty" : ""; });
  command
      .add_option("--capture-kernel", capture->kernel, "Only kernels whose names contain this text")
      ->needs(folder);
  command
      .add_option("--capture-launches", capture->launches,
                  "Only these launches, from 1: N, N- or N-M")
      ->needs(folder);
  command.callback([=, &status, &program] {
    if (program.empty()) throw CLI::RequiredError("A program after --");
    status = exec(program, *capture);
  });
}

/// Removes and returns the program that `exec` is given. CLI11 would split an argument such as
/// "[a,b]".
std::vector<std::string> takeProgram(int& argc, char** argv) {
  if (argc < 3 || argv[1] != std::string_view("exec")) return {};
  char** const end = argv + argc;
  const bool hasOptions = argv[2][0] == '-';
  char** const mark = hasOptions ? std::find(argv, end, std::string_view("--")) : argv + 2;
  argc = static_cast<int>(mark - argv);
  return {hasOptions && mark != end ? mark + 1 : mark, end};
}

int dispatch(int argc, char** argv) {
  const std::vector<std::string> program = takeProgram(argc, argv);
  CLI::App app("Runs NVIDIA PTX on any Vulkan GPU.", "ptxvk");
  app.set_version_flag("--version", "ptxvk " PTXVK_VERSION);
  app.require_subcommand(1);
  int status = kSuccess;
  for (const auto add : {addTranslate, addInspect, addExtract, addWiden, addInit, addRun, addRecord,
                         addCompare, addBench, addDevices, addDoctor, addSurvey, addCache}) {
    add(app, status);
  }
  addExec(app, status, program);
  games::addInstall(app, status, windowsPackage);
  games::addUninstall(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kUnusable;
  }
  return status;
}

}  // namespace
}  // namespace ptxvk::cli

int main(int argc, char** argv) {
  using namespace ptxvk::cli;
  // Past a limit on file sizes, a write then fails with a message. Unlike SIG_IGN, a handler does
  // not pass to the program that `exec` starts.
  std::signal(SIGXFSZ, [](int) {});
  try {
    const int status = dispatch(argc, argv);
    if (std::fflush(stdout) != 0) ptxvk::runtime::failOnFile("write", "standard output");
    return status == kSuccess && ptxvk::vulkan::validationErrorCount() != 0 ? kFailure : status;
  } catch (const std::bad_alloc&) {
    std::fputs("ptxvk: out of memory\n", stderr);
  } catch (const std::exception& error) {
    printMessage(error.what());
  }
  return kUnusable;
}
