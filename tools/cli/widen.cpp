#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/core/error.h"
#include "runtime/files/inputs.h"
#include "runtime/files/output_files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "translator/translate.h"

namespace ptxvk::cli {
namespace {

SourceFile chooseModule(const WidenArguments& arguments) {
  runtime::Input input = runtime::readInput(arguments.input);
  for (const std::string& note : input.notes) printMessage(note);
  std::vector<std::string> names;
  for (runtime::Input::Module& module : input.modules) {
    if (arguments.module.empty() ? input.modules.size() == 1 : module.name == arguments.module)
      return std::move(module.source);
    names.push_back(module.name);
  }
  throw runtime::InputError(fmt::format("{} holds the modules {}; choose one with --module",
                                        arguments.input, fmt::join(names, ", ")));
}

}  // namespace

int widen(const WidenArguments& arguments) {
  requireOtherFile(arguments.input, arguments.output);
  const runtime::Program program(chooseModule(arguments));
  if (program.module().addressSize == 64) {
    throw runtime::InputError(arguments.input + " has 64-bit addresses already, and runs as it is");
  }
  Diagnostics diagnostics;
  const std::optional<std::string> text =
      ptxvk::widen(program.module(), arguments.variablesAt, diagnostics);
  printDiagnostics(describe(program.source(), diagnostics));
  if (text) runtime::writeFile(arguments.output, *text);
  if (text && !diagnostics.empty())
    printMessage(arguments.output + " lacks the kernels that these errors affect");
  return diagnostics.empty() ? kSuccess : kFailure;
}

}  // namespace ptxvk::cli
