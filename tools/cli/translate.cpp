#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <random>
#include <set>

#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "translator/abi/c_header.h"
#include "translator/abi/manifest_json.h"
#include "translator/ptx/parser/parser.h"

namespace ptxvk::cli {
namespace {

namespace fs = std::filesystem;

std::string fileStemFor(const std::string& kernel) {
  constexpr size_t kLongest = 200;
  if (kernel.size() <= kLongest) return kernel;
  // Unlike std::hash, this is the same in every standard library. No PTX name has a '-'.
  std::array<uint32_t, 2> hash{};
  std::seed_seq(kernel.begin(), kernel.end()).generate(hash.begin(), hash.end());
  return fmt::format("{}-{:08x}{:08x}", kernel.substr(0, kLongest - 17), hash[0], hash[1]);
}

/// One module, whose IR is dropped with its last kernel.
struct Job {
  std::string module;
  std::optional<runtime::Program> program;
  std::mutex mutex;
  size_t tasksLeft = 0;
  Diagnostics diagnostics;
  std::string report;
};

class Translation {
 public:
  explicit Translation(const TranslateArguments& arguments)
      : arguments_(arguments),
        cache_(arguments.usesCache ? runtime::Cache::standard() : runtime::Cache{}),
        missing_(arguments.kernels.begin(), arguments.kernels.end()) {}

  int run() {
    int status =
        forEachModule(arguments_, [&](runtime::Input::Module& module) { return plan(module); });
    std::vector<std::future<void>> workers(std::min<size_t>(arguments_.jobs, tasks_.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, [&] { work(); });
    for (auto& worker : workers) worker.get();
    clearProgress();
    for (const Job& job : jobs_) {
      printDiagnostics(job.report);
      if (!job.report.empty()) status = std::max(status, kFailure);
    }
    for (const std::string& name : missing_) {
      printMessage(
          fmt::format("no input has a kernel '{}'; give the name that follows .entry", name));
      status = kUnusable;
    }
    // A module without kernels is common among others. Alone, it may have been cut short.
    if (attempted_ == 0) return std::max(status, kFailure);
    if (arguments_.output.empty()) requireStored();
    fmt::print("Translated {} of {} kernels into {}\n", translated_.load(), attempted_.load(),
               arguments_.output.empty() ? "the cache" : arguments_.output);
    return status;
  }

 private:
  /// With no kernel, it only looks for the module's errors.
  struct Task {
    Job* job;
    std::string kernel;
  };

  int plan(runtime::Input::Module& module) {
    runtime::Program program(std::move(module.source));
    std::set<std::string> names(program.declaredKernels().begin(), program.declaredKernels().end());
    if (names.empty()) printMessage(program.source().name + " has no kernel (.entry) to translate");
    if (!arguments_.kernels.empty()) {
      for (const std::string& name : names) missing_.erase(name);
      std::erase_if(names, [&](const std::string& name) {
        return std::ranges::count(arguments_.kernels, name) == 0;
      });
    }
    if (names.empty()) names.emplace();
    Job& job = jobs_.emplace_back();
    job.module = module.name;
    job.program.emplace(std::move(program));
    job.tasksLeft = names.size();
    for (const std::string& name : names) tasks_.push_back({&job, name});
    return kSuccess;
  }

  /// Several threads run this.
  void work() {
    for (size_t i = next_++; i < tasks_.size(); i = next_++) {
      Job& job = *tasks_[i].job;
      showProgress(i, tasks_.size(), job.program->source().name);
      const Diagnostics found = translateKernel(job, tasks_[i].kernel);
      const std::scoped_lock lock(job.mutex);
      std::ranges::copy(found, std::back_inserter(job.diagnostics));
      if (--job.tasksLeft != 0) continue;
      const ir::Module& module = job.program->module();
      std::ranges::copy(arguments_.kernels.empty() ? parser::allErrors(module) : module.errors,
                        std::back_inserter(job.diagnostics));
      job.report = describe(job.program->source(), job.diagnostics);
      job.program.reset();
    }
  }

  Diagnostics translateKernel(const Job& job, const std::string& name) {
    const runtime::Program& program = *job.program;
    const auto isNamed = [&](ir::FunctionId id) {
      return program.module().functions[id].name == name;
    };
    Diagnostics diagnostics;
    if (std::ranges::none_of(program.kernels(), isNamed)) return diagnostics;
    ++attempted_;
    auto compiled =
        program.compile(name, arguments_.target, arguments_.options, cache_, diagnostics);
    if (compiled && !arguments_.output.empty()) write(job, *compiled);
    if (compiled) ++translated_;
    if (compiled && arguments_.output.empty()) {
      const std::scoped_lock lock(keysMutex_);
      keys_.push_back(program.cacheKeyOf(name, arguments_.target, arguments_.options));
    }
    return diagnostics;
  }

  /// The cache itself never fails.
  void requireStored() const {
    const auto stored = std::ranges::count_if(
        keys_, [&](const std::string& key) { return cache_.load(key).has_value(); });
    if (stored == std::ssize(keys_)) return;
    throw runtime::InputError(fmt::format(
        "only {} of {} kernels are in {}; it cannot be written, or PTXVK_CACHE_SIZE is too small",
        stored, keys_.size(), cache_.folder().string()));
  }

  void write(const Job& job, runtime::CompiledKernel& kernel) {
    addInitialValues(job.program->module(), kernel.manifest);
    const fs::path folder = fs::path(arguments_.output) / job.module;
    const std::string stem = fileStemFor(kernel.manifest.kernel);
    runtime::OutputFiles files;
    files.add(folder / (stem + ".comp"), kernel.glsl);
    files.add(folder / (stem + ".spv"), runtime::bytesOf<uint32_t>(kernel.spirv));
    files.add(folder / (stem + ".json"), toJson(kernel.manifest));
    if (arguments_.writesHeaders)
      files.add(folder / (stem + ".h"), toCHeader(job.module, kernel.manifest, kernel.spirv));
    files.commit(written_);
  }

  const TranslateArguments& arguments_;
  const runtime::Cache cache_;
  /// The kernels asked for by name that no input has had so far.
  std::set<std::string> missing_;
  runtime::WrittenFiles written_;
  std::mutex keysMutex_;
  std::vector<std::string> keys_;
  std::deque<Job> jobs_;
  std::vector<Task> tasks_;
  std::atomic<size_t> next_ = 0;
  std::atomic<size_t> attempted_ = 0;
  std::atomic<size_t> translated_ = 0;
};

}  // namespace

int translate(const TranslateArguments& arguments) { return Translation(arguments).run(); }

}  // namespace ptxvk::cli
