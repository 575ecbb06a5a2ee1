#include "runtime/suite/kernel_names.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/compile/program.h"
#include "runtime/core/error.h"
#include "translator/demangle.h"

namespace ptxvk::runtime::suite {
namespace {

std::vector<std::string> symbolsIn(const ModuleFiles& files) {
  std::vector<std::string> symbols;
  try {
    for (Input::Module& input : files.read().modules) {
      const Program program(std::move(input.source));
      symbols.insert(symbols.end(), program.declaredKernels().begin(),
                     program.declaredKernels().end());
    }
  } catch (const std::runtime_error&) {
    return {};
  }
  // A binary has each kernel once for every architecture.
  std::ranges::sort(symbols);
  symbols.erase(std::unique(symbols.begin(), symbols.end()), symbols.end());
  return symbols;
}

}  // namespace

void resolveKernelNames(std::vector<Case>& cases) {
  std::map<ModuleFiles, std::vector<std::string>> known;
  for (Case& testCase : cases) {
    const auto [entry, isNew] = known.try_emplace(testCase.module);
    if (isNew) entry->second = symbolsIn(testCase.module);
    for (Launch& launch : testCase.launches) {
      std::vector<std::string> meant = symbolsCalled(launch.kernel, entry->second);
      // A parameter that gains a `const` changes the symbol, and it is still the same kernel.
      if (meant.empty()) meant = symbolsCalled(readableName(launch.kernel), entry->second);
      if (meant.size() > 1) {
        throw InputError(fmt::format(R"(case "{}": '{}' fits several kernels; choose one of {})",
                                     testCase.name, launch.kernel, listCandidates(meant)));
      }
      if (!meant.empty()) launch.kernel = meant[0];
    }
  }
}

}  // namespace ptxvk::runtime::suite
