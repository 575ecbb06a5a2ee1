#include "runtime/error.h"
#include "runtime/files.h"
#include "runtime/program.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"

namespace ptxvk::cli {

int widen(const WidenArguments& arguments) {
  std::error_code ignored;
  if (std::filesystem::equivalent(arguments.input, arguments.output, ignored)) {
    throw runtime::InputError("the output would replace the input; give -o another file");
  }
  const runtime::Program program = runtime::Program::load(arguments.input);
  if (program.module().addressSize == 64) {
    throw runtime::InputError(arguments.input + " has 64-bit addresses already, and runs as it is");
  }
  Diagnostics diagnostics;
  const std::optional<std::string> text =
      ptxvk::widen(program.module(), arguments.variablesAt, diagnostics);
  printDiagnostics(describe(program.source(), diagnostics));
  if (!text) return kFailure;
  runtime::writeFile(arguments.output, *text);
  return kSuccess;
}

}  // namespace ptxvk::cli
