#include "runtime/files/inputs.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <tuple>

#include "runtime/core/error.h"
#include "runtime/core/physx.h"
#include "runtime/files/files.h"
#include "translator/ptx/containers/containers.h"
#include "translator/ptx/link.h"
#include "translator/ptx/parser/parser.h"

namespace ptxvk::runtime {
namespace {

std::string stemOf(const std::filesystem::path& path) {
  const std::filesystem::path stem = path.stem();
  return (stem == "." || stem == ".." ? path.filename() : stem).string();
}

/// The newest target among those with the fewest constructs that are refused.
std::string chooseBest(std::vector<std::string> alternatives, const std::string& name,
                       std::vector<std::string>& notes) {
  if (alternatives.size() == 1) return std::move(alternatives[0]);
  std::vector<std::string> targets;
  std::tuple<size_t, int64_t, size_t> best{SIZE_MAX, 0, 0};
  for (size_t i = 0; i < alternatives.size(); ++i) {
    const ir::Module module = parser::parse(alternatives[i]);
    targets.push_back(fmt::format("sm_{}{}", module.architecture, module.architectureSuffix));
    best = std::min(best, {parser::allErrors(module).size(), -int64_t{module.architecture}, i});
  }
  const size_t chosen = std::get<2>(best);
  notes.push_back(
      fmt::format("{} has PTX for {}; using {}", name, fmt::join(targets, ", "), targets[chosen]));
  return std::move(alternatives[chosen]);
}

}  // namespace

Input readInput(const std::filesystem::path& path) { return inputFrom(readText(path), path); }

Input inputFrom(std::string file, const std::filesystem::path& path) {
  Input input;
  if (!containers::isBinary(file)) {
    input.modules.push_back({stemOf(path), {path.string(), std::move(file)}});
    return input;
  }

  containers::Contents contents = containers::findPtx(file);
  input.isIncomplete = !contents.problems.empty();
  for (const std::string& problem : contents.problems)
    input.notes.push_back(path.string() + ": " + problem);
  if (contents.modules.empty() && !input.isIncomplete && isPhysXCore(path)) {
    throw InputError(fmt::format(
        "{} holds no PTX, and machine code cannot be translated; for physics on the GPU, {}",
        path.string(), kInstallSystemSoftware));
  }
  if (!contents.machineCodeOnly.empty()) {
    input.notes.push_back(
        fmt::format("{} has {} only machine code, for sm_{}; a cubin cannot be translated, so "
                    "rebuild it with PTX, "
                    "as with '-gencode arch=compute_75,code=compute_75'",
                    path.string(), contents.modules.empty() ? "no PTX but" : "modules with",
                    fmt::join(contents.machineCodeOnly, ", sm_")));
  }
  if (contents.modules.empty()) {
    throw InputError(input.notes.empty() ? path.string() + " is a binary file that holds no PTX"
                                         : fmt::to_string(fmt::join(input.notes, "\n")));
  }
  for (containers::EmbeddedModule& module : contents.modules) {
    const std::string name =
        stemOf(path) +
        (contents.modules.size() == 1 ? "" : fmt::format(".{}", input.modules.size() + 1));
    const std::string shownAs = fmt::format("{}({}.ptx)", path.string(), name);
    input.modules.push_back(
        {name, {shownAs, chooseBest(std::move(module.alternatives), shownAs, input.notes)}});
  }
  return input;
}

Input linkInputs(std::vector<Input> inputs) {
  Input linked;
  std::vector<SourceFile> units;
  for (Input& input : inputs) {
    linked.isIncomplete |= input.isIncomplete;
    std::ranges::move(input.notes, std::back_inserter(linked.notes));
    for (Input::Module& module : input.modules) {
      // A unit that is no PTX would otherwise be an error in the middle of a module.
      units.push_back(Program(std::move(module.source)).source());
    }
  }
  if (units.empty()) throw InputError("there is nothing to link");
  linked.modules.push_back({inputs[0].modules[0].name, link(units)});
  return linked;
}

Input readAndLink(std::span<const std::filesystem::path> paths) {
  std::vector<Input> inputs;
  std::ranges::transform(paths, std::back_inserter(inputs), readInput);
  Input linked = linkInputs(std::move(inputs));
  linked.modules[0].name = stemOf(paths[0]);
  return linked;
}

}  // namespace ptxvk::runtime
