#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "translator/abi/c_header.h"
#include "translator/abi/manifest_json.h"
#include "translator/abi/output_names.h"
#include "translator/demangle.h"
#include "translator/ptx/parser/parser.h"

namespace ptxvk::cli {
namespace {

namespace fs = std::filesystem;

void checkNames(const TranslateArguments& arguments) {
  const std::vector<std::string>& names = arguments.names;
  if (!names.empty() && names.size() != std::max<size_t>(1, arguments.kernels.size()))
    throw runtime::InputError("give one --name for each --kernel, in the same order");
  for (const std::string& name : names) {
    if (const std::string_view why = whyUnfitAsName(name); !why.empty())
      throw runtime::InputError(fmt::format("--name '{}' {}", name, why));
    if (std::ranges::count(names, name) > 1)
      throw runtime::InputError(fmt::format("--name '{}' is given twice", name));
  }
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
        cache_(arguments.usesCache ? runtime::Cache::standard() : runtime::Cache{}) {}

  int run() {
    checkNames(arguments_);
    int status =
        forEachModule(arguments_, [&](runtime::Input::Module& module) { return load(module); });
    if (jobs_.empty()) return std::max(status, kFailure);
    nameKernels();
    if (!choose()) status = kUnusable;
    plan();
    std::vector<std::future<void>> workers(std::min<size_t>(arguments_.jobs, tasks_.size()));
    for (auto& worker : workers) worker = std::async(std::launch::async, [&] { work(); });
    for (auto& worker : workers) worker.get();
    clearProgress();
    for (const Job& job : jobs_) {
      printDiagnostics(job.report);
      if (!job.report.empty()) status = std::max(status, kFailure);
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
    std::string kernel{};
    /// What its files and its C names start with.
    std::string fileStem{};
    std::string cSymbol{};
    bool isWanted = false;
    bool isNamed = false;
  };

  int load(runtime::Input::Module& module) {
    runtime::Program program(std::move(module.source));
    const std::set names(program.declaredKernels().begin(), program.declaredKernels().end());
    if (names.empty()) printMessage(program.source().name + " has no kernel (.entry) to translate");
    Job& job = jobs_.emplace_back();
    job.module = module.name;
    for (const std::string_view name : names)
      tasks_.push_back(
          {.job = &job, .kernel = std::string(name), .isWanted = arguments_.kernels.empty()});
    job.program.emplace(std::move(program));
    return kSuccess;
  }

  /// It looks at all kernels, so that a symbol does not depend on which are translated.
  void nameKernels() {
    std::vector<KernelInModule> kernels;
    for (const Task& task : tasks_) kernels.push_back({task.job->module, task.kernel});
    const std::vector<std::string> symbols = cSymbolsFor(kernels);
    for (size_t i = 0; i < tasks_.size(); ++i) {
      tasks_[i].fileStem = fileStemFor(tasks_[i].kernel);
      tasks_[i].cSymbol = symbols[i];
    }
  }

  /// Follows `--kernel` and `--name`, and returns whether each `--kernel` was found.
  bool choose() {
    std::vector<std::string> symbols;
    for (const Task& task : tasks_) symbols.push_back(task.kernel);
    if (arguments_.kernels.empty() && !arguments_.names.empty() && !symbols.empty())
      rename(symbols, arguments_.names[0]);
    bool hasFoundAll = true;
    for (size_t i = 0; i < arguments_.kernels.size(); ++i) {
      std::vector<std::string> found;
      try {
        found = kernelsCalled(arguments_.kernels[i], symbols);
      } catch (const runtime::InputError& error) {
        printMessage(error.what());
        hasFoundAll = false;
        continue;
      }
      for (Task& task : tasks_) task.isWanted |= std::ranges::count(found, task.kernel) != 0;
      if (!arguments_.names.empty()) rename(found, arguments_.names[i]);
    }
    return hasFoundAll;
  }

  /// Throws unless `symbols` is one kernel of one module.
  void rename(const std::vector<std::string>& symbols, const std::string& name) {
    std::vector<Task*> found;
    for (Task& task : tasks_) {
      if (std::ranges::count(symbols, task.kernel) != 0) found.push_back(&task);
    }
    Task& task = *found[0];
    if (std::set(symbols.begin(), symbols.end()).size() > 1) {
      throw runtime::InputError(fmt::format("--name '{}' needs one kernel; give --kernel one of {}",
                                            name, listCandidates(symbols)));
    }
    if (found.size() > 1) {
      throw runtime::InputError(fmt::format(
          "--name '{}' needs one kernel, but the modules {} and {} both have '{}'; translate them "
          "with separate commands",
          name, task.job->module, found[1]->job->module, readableName(task.kernel)));
    }
    if (std::exchange(task.isNamed, true)) {
      throw runtime::InputError(fmt::format("'{}' cannot be named both '{}' and '{}'",
                                            readableName(task.kernel), task.cSymbol, name));
    }
    task.fileStem = task.cSymbol = name;
  }

  void plan() {
    std::erase_if(tasks_, [](const Task& task) { return !task.isWanted; });
    for (const Task& task : tasks_) ++task.job->tasksLeft;
    for (Job& job : jobs_) {
      if (job.tasksLeft != 0) continue;
      tasks_.push_back({&job});
      job.tasksLeft = 1;
    }
  }

  /// Several threads run this.
  void work() {
    for (size_t i = next_++; i < tasks_.size(); i = next_++) {
      Job& job = *tasks_[i].job;
      showProgress(i, tasks_.size(), job.program->source().name);
      const Diagnostics found = translateKernel(tasks_[i]);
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

  Diagnostics translateKernel(const Task& task) {
    const runtime::Program& program = *task.job->program;
    const std::string& name = task.kernel;
    const auto isNamed = [&](ir::FunctionId id) {
      return program.module().functions[id].name == name;
    };
    Diagnostics diagnostics;
    if (std::ranges::none_of(program.kernels(), isNamed)) return diagnostics;
    ++attempted_;
    auto compiled =
        program.compile(name, arguments_.target, arguments_.options, cache_, diagnostics);
    if (compiled && !arguments_.output.empty()) write(task, *compiled);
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

  void write(const Task& task, runtime::CompiledKernel& kernel) {
    const Job& job = *task.job;
    addInitialValues(job.program->module(), kernel.manifest);
    const fs::path folder = fs::path(arguments_.output) / job.module;
    const std::string& stem = task.fileStem;
    runtime::OutputFiles files;
    files.add(folder / (stem + ".comp"), kernel.glsl);
    files.add(folder / (stem + ".spv"), runtime::bytesOf<uint32_t>(kernel.spirv));
    files.add(folder / (stem + ".json"), toJson(kernel.manifest));
    if (arguments_.writesHeaders)
      files.add(folder / (stem + ".h"), toCHeader(task.cSymbol, kernel.manifest, kernel.spirv));
    files.commit(written_);
  }

  const TranslateArguments& arguments_;
  const runtime::Cache cache_;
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
