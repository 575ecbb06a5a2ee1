#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <random>
#include <set>

#include "runtime/files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "translator/parser/parser.h"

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

void writeKernel(const fs::path& folder, const runtime::CompiledKernel& kernel) {
  const std::string stem = fileStemFor(kernel.manifest.kernel);
  runtime::OutputFiles files;
  files.add(folder / (stem + ".comp"), kernel.glsl);
  files.add(folder / (stem + ".spv"), runtime::bytesOf<uint32_t>(kernel.spirv));
  files.add(folder / (stem + ".json"), toJson(kernel.manifest));
  files.commit();
}

class Translation {
 public:
  explicit Translation(const TranslateArguments& arguments)
      : arguments_(arguments), missing_(arguments.kernels.begin(), arguments.kernels.end()) {}

  int run() {
    int status = forEachModule(arguments_.inputs, [&](runtime::Input::Module& module) {
      return translateModule(runtime::Program(std::move(module.source)),
                             fs::path(arguments_.output) / module.name);
    });
    for (const std::string& name : missing_) {
      printMessage(
          fmt::format("no input has a kernel '{}'; give the name that follows .entry", name));
      status = kUnusable;
    }
    clearProgress();
    if (attempted_ != 0)
      fmt::print("Translated {} of {} kernels into {}\n", written_.load(), attempted_,
                 arguments_.output);
    return status;
  }

 private:
  std::vector<ir::FunctionId> chooseKernels(const runtime::Program& program) {
    std::vector<ir::FunctionId> kernels = program.kernels();
    if (arguments_.kernels.empty()) return kernels;
    std::erase_if(kernels, [&](ir::FunctionId id) {
      const std::string& name = program.module().functions[id].name;
      missing_.erase(name);
      return std::ranges::count(arguments_.kernels, name) == 0;
    });
    return kernels;
  }

  /// Translates kernels until none is left. Several threads run this.
  Diagnostics work(const runtime::Program& program, const std::vector<ir::FunctionId>& kernels,
                   std::atomic<size_t>& next, const fs::path& folder) {
    Diagnostics diagnostics;
    for (size_t i = next++; i < kernels.size(); i = next++) {
      showProgress(i, kernels.size(), program.source().name);
      if (const auto compiled =
              program.compile(kernels[i], arguments_.target, arguments_.options, diagnostics)) {
        writeKernel(folder, *compiled);
        ++written_;
      }
    }
    return diagnostics;
  }

  int translateModule(const runtime::Program& program, const fs::path& folder) {
    const std::vector<ir::FunctionId> kernels = chooseKernels(program);
    attempted_ += kernels.size();
    Diagnostics diagnostics =
        arguments_.kernels.empty() ? parser::allErrors(program.module()) : program.module().errors;
    if (program.kernels().empty() && diagnostics.empty())
      printMessage(program.source().name + " has no kernel (.entry) to translate");

    std::atomic<size_t> next = 0;
    std::vector<std::future<Diagnostics>> workers(
        std::min<size_t>(arguments_.jobs, kernels.size()));
    for (auto& worker : workers)
      worker = std::async(std::launch::async, [&] { return work(program, kernels, next, folder); });
    for (auto& worker : workers) std::ranges::move(worker.get(), std::back_inserter(diagnostics));

    printDiagnostics(describe(program.source(), diagnostics));
    return diagnostics.empty() ? kSuccess : kFailure;
  }

  const TranslateArguments& arguments_;
  /// The kernels asked for by name that no input has had so far.
  std::set<std::string> missing_;
  size_t attempted_ = 0;
  std::atomic<size_t> written_ = 0;
};

}  // namespace

int translate(const TranslateArguments& arguments) { return Translation(arguments).run(); }

}  // namespace ptxvk::cli
