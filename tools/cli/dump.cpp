#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "translator/ptx/ir/module.h"
#include "translator/shader/ir/text.h"
#include "translator/shader/ir/verify.h"
#include "translator/translate.h"

namespace ptxvk::cli {

int dumpShaderIr(const TranslateArguments& arguments, const std::string& wantedPass) {
  std::vector<std::string_view> passes;
  const auto observe = [&](std::string_view pass, const shader::Module& module) {
    if (std::ranges::count(passes, pass) == 0) passes.push_back(pass);
    if (pass == wantedPass || wantedPass == "all")
      fmt::print("// After {}\n{}\n", pass, shader::toText(module));
    if (const std::string fault = shader::verify(module); !fault.empty())
      throw DiagnosticError({}, fmt::format("{} has a bug: {}", pass, fault));
  };
  const int status = forEachModule(arguments, [&](runtime::Input::Module& input) {
    const runtime::Program program(std::move(input.source));
    Diagnostics diagnostics = program.module().errors;
    for (const ir::FunctionId id : program.kernels())
      translateKernel(program.module(), id, arguments.target, arguments.options, diagnostics,
                      observe);
    printDiagnostics(describe(program.source(), diagnostics));
    return diagnostics.empty() ? kSuccess : kFailure;
  });
  if (!passes.empty() && wantedPass != "all" && std::ranges::count(passes, wantedPass) == 0)
    throw runtime::InputError(fmt::format("no pass '{}' has run; give all, or one of {}",
                                          wantedPass, fmt::join(passes, ", ")));
  return status;
}

}  // namespace ptxvk::cli
