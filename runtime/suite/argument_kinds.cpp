#include "runtime/suite/argument_kinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/compile/program.h"
#include "runtime/core/error.h"
#include "runtime/files/inputs.h"
#include "translator/demangle.h"

namespace ptxvk::runtime::suite {
namespace {

/// The parameters of each kernel of a file.
using Signatures = std::map<std::string, std::vector<ir::Variable>>;

Signatures signaturesIn(const ModuleFiles& files, const std::set<std::string>& wanted) {
  Signatures signatures;
  try {
    for (Input::Module& input : files.read().modules) {
      const Program program(std::move(input.source));
      for (const std::string& kernel : wanted) {
        if (!program.hasKernel(kernel) || signatures.contains(kernel)) continue;
        const ir::Module& module = program.module();
        std::vector<ir::Variable>& parameters = signatures[kernel];
        for (const ir::Operand& formal : module.functions[program.kernelNamed(kernel)].parameters)
          parameters.push_back(formal.isVariable() ? module.variables[formal.id] : ir::Variable{});
      }
    }
  } catch (const std::runtime_error&) {
    return signatures;
  }
  return signatures;
}

/// Empty if the argument fits. Raw bytes, and parameters that are only bits, fit anything.
std::string_view misfitOf(const Value& argument, const ir::Variable& parameter) {
  if (parameter.isArray || ir::kindOf(parameter.type) == ir::TypeKind::Bits) return "";
  if (argument.type != ir::Type::None)
    return ir::isFloat(argument.type) == ir::isFloat(parameter.type) ? ""
                                                                     : ir::nameOf(argument.type);
  return argument.kind == Value::Kind::Buffer && ir::isFloat(parameter.type) ? "a pointer" : "";
}

void check(const Case& testCase, const Launch& launch,
           const std::vector<ir::Variable>& parameters) {
  for (size_t i = 0; i < std::min(parameters.size(), launch.arguments.size()); ++i) {
    const std::string_view given = misfitOf(launch.arguments[i], parameters[i]);
    if (given.empty()) continue;
    throw InputError(fmt::format(
        R"(case "{}": argument {} of '{}' is {}, and the parameter '{}' is {}; to pass raw bits, use "bytes")",
        testCase.name, i + 1, readableName(launch.kernel), given, parameters[i].name,
        ir::nameOf(parameters[i].type)));
  }
}

}  // namespace

void checkArgumentKinds(const std::vector<Case>& cases) {
  std::map<ModuleFiles, std::set<std::string>> kernels;
  const auto hasKind = [](const Value& value) {
    return value.type != ir::Type::None || value.kind == Value::Kind::Buffer;
  };
  for (const Case& testCase : cases) {
    for (const Launch& launch : testCase.launches) {
      if (std::ranges::any_of(launch.arguments, hasKind))
        kernels[testCase.module].insert(launch.kernel);
    }
  }
  std::map<ModuleFiles, Signatures> signatures;
  for (const auto& [files, wanted] : kernels) signatures[files] = signaturesIn(files, wanted);
  for (const Case& testCase : cases) {
    for (const Launch& launch : testCase.launches)
      check(testCase, launch, signatures[testCase.module][launch.kernel]);
  }
}

}  // namespace ptxvk::runtime::suite
