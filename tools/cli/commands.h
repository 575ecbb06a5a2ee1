#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "runtime/core/options.h"
#include "runtime/suite/suite.h"

// Each command returns its exit status, and throws for what makes that 2.
namespace ptxvk::cli {

inline constexpr int kSuccess = 0;
/// A mismatch, or a kernel that was refused.
inline constexpr int kFailure = 1;
/// Bad usage or unreadable input.
inline constexpr int kUnusable = 2;

struct TranslateArguments {
  std::vector<std::string> inputs;
  /// Empty to fill the cache and write nothing else.
  std::string output;
  std::vector<std::string> kernels;
  /// For the files and C symbols of each of `kernels`, or empty.
  std::vector<std::string> names;
  Target target;
  TranslationOptions options;
  unsigned jobs = 1;
  bool usesCache = true;
  bool writesHeaders = false;
  /// All the modules of the inputs are one.
  bool links = false;
};

struct WidenArguments {
  std::string input;
  std::string module;
  std::string output;
  uint32_t variablesAt = 65536;
};

struct SuiteArguments {
  std::string suite;
  std::string filter;
  runtime::Options options;
  /// For each step of a case; 0 is for ever.
  double timeoutSeconds = 60;
  bool json = false;
};

struct CompareArguments {
  std::string against;
  /// What the other side runs instead of the suite's module, kernel and math mode.
  std::string againstModule;
  std::string againstKernel;
  std::optional<MathMode> againstMath;
  std::string report;
  std::string junit;
  /// If any is set, these replace the suite's.
  runtime::suite::Tolerance tolerance;
  bool traces = false;
  bool acceptsRaces = false;
};

int translate(const TranslateArguments& arguments);
/// With a `device`, its driver also builds each kernel's pipeline.
int inspect(const TranslateArguments& arguments, const std::optional<std::string>& device,
            bool json);
/// Prints the shader IR of each kernel after a pass, or after "all", and verifies it after every
/// one.
int dumpShaderIr(const TranslateArguments& arguments, const std::string& wantedPass);
int extract(const std::vector<std::string>& inputs, const std::filesystem::path& output);
int widen(const WidenArguments& arguments);
int init(const std::string& input, const std::vector<std::string>& kernels,
         const std::filesystem::path& output);
int run(const SuiteArguments& arguments, const std::filesystem::path& output, bool asNpy);
int record(const SuiteArguments& arguments, bool overwrites);
int compare(const SuiteArguments& arguments, const CompareArguments& choices);
int bench(const SuiteArguments& arguments, const std::string& against, unsigned runs);
int devices(bool json);
int doctor(const std::optional<Target>& profile);
/// Runs the bundled suites and the benchmark for at most that long, and writes all it learns to a
/// file.
int survey(const std::filesystem::path& output, const std::string& device, unsigned seconds);

struct CaptureArguments {
  std::string folder;
  std::string kernel;
  std::string launches;
};

/// Returns only by throwing, since the program replaces this process.
int exec(std::vector<std::string> command, const CaptureArguments& capture);
int showCache(bool json);
int clearCache();
/// Translates for a device, as a program that runs on it would.
int warmCache(TranslateArguments arguments, const std::string& device);

}  // namespace ptxvk::cli
