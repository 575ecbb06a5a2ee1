#include "tools/cli/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "runtime/core/error.h"
#include "runtime/files/lower_case.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "translator/demangle.h"

namespace ptxvk::cli {
namespace {

/// Remembers which file each module's name came from.
class Owners {
 public:
  void claim(const std::string& name, const std::string& file) {
    const auto [owner, isNew] = files_.emplace(name, file);
    if (isNew) return;
    throw runtime::InputError(fmt::format(
        "{} and {} would both be written to '{}'; rename one, or give them to separate commands",
        owner->second, file, name));
  }

 private:
  std::map<std::string, std::string> files_;
};

}  // namespace

std::vector<std::string> kernelsCalled(const std::string& name,
                                       const std::vector<std::string>& symbols) {
  // Several modules may have one kernel.
  const std::set<std::string> sorted(symbols.begin(), symbols.end());
  const std::vector<std::string> distinct(sorted.begin(), sorted.end());
  std::vector<std::string> found = symbolsCalled(name, distinct);
  if (!found.empty()) return found;
  // In a large library, the names that hold what was typed are the likely ones.
  std::ranges::copy_if(distinct, std::back_inserter(found), [&](const std::string& symbol) {
    return runtime::lowerCase(readableName(symbol))
               .find(runtime::lowerCase(name.substr(0, name.find_first_of("<(")))) !=
           std::string::npos;
  });
  throw runtime::InputError(fmt::format("no input has a kernel '{}'; the {} are {}", name,
                                        found.empty() ? "kernels" : "closest",
                                        listCandidates(found.empty() ? distinct : found)));
}

void requireOtherFile(const std::filesystem::path& input, const std::filesystem::path& output) {
  std::error_code ignored;
  if (std::filesystem::equivalent(input, output, ignored))
    throw runtime::InputError(
        fmt::format("the output would replace the input {}; give another -o", input.string()));
}

int forEachModule(const std::vector<std::string>& files,
                  const std::function<int(runtime::Input::Module&)>& visit) {
  // Most clashes show in the file names, before anything is written.
  Owners stems;
  for (const std::string& file : files)
    stems.claim(std::filesystem::path(file).stem().string(), file);

  Owners names;
  int status = kSuccess;
  const auto attempt = [&](const std::function<int()>& step) {
    try {
      const int result = step();
      status = std::max(status, result);
    } catch (const runtime::InputError& error) {
      printMessage(error.what());
      status = kUnusable;
    }
  };
  for (const std::string& file : files) {
    attempt([&] {
      runtime::Input input = runtime::readInput(file);
      for (const std::string& note : input.notes) printMessage(note);
      for (runtime::Input::Module& module : input.modules) {
        names.claim(module.name, file);
        attempt([&] { return visit(module); });
      }
      return input.isIncomplete ? kUnusable : kSuccess;
    });
  }
  return status;
}

int forEachModule(const TranslateArguments& arguments,
                  const std::function<int(runtime::Input::Module&)>& visit) {
  if (!arguments.links) return forEachModule(arguments.inputs, visit);
  const std::vector<std::filesystem::path> paths(arguments.inputs.begin(), arguments.inputs.end());
  runtime::Input linked = runtime::readAndLink(paths);
  for (const std::string& note : linked.notes) printMessage(note);
  return std::max(visit(linked.modules[0]), linked.isIncomplete ? kUnusable : kSuccess);
}

}  // namespace ptxvk::cli
