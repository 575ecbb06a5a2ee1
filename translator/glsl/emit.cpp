#include "translator/glsl/emit.h"

#include "translator/glsl/body.h"
#include "translator/glsl/interface.h"
#include "translator/glsl/library.h"
#include "translator/glsl/requirements.h"
#include "translator/glsl/thread.h"

namespace ptxvk::glsl {
namespace {

std::string deviceFunction(Shader& shader, ir::FunctionId id) {
  FunctionWriter writer(shader, id);
  CodeWriter& out = writer.out;
  const ir::Function& function = writer.function;
  const bool returnsValue = function.results.size() == 1;
  const auto variableOf = [&](const ir::Operand& formal) {
    return writer.variableFor(formal.id, 0);
  };
  for (const ir::Operand& formal : function.parameters) out.markAsParameter(variableOf(formal));
  for (const ir::Operand& formal : function.results) {
    if (!returnsValue) out.markAsParameter(variableOf(formal));
  }
  writeBody(writer);

  std::string_view returnType = "void";
  if (returnsValue) {
    const Value result = out.use(variableOf(function.results[0]));
    out.line("return " + result.text + ';');
    returnType = nameOf(result.type);
  }
  std::vector<std::string> formals;
  if (shader.threadsPerInvocation > 1) formals.emplace_back("uint thread");
  for (const ir::Operand& formal : function.parameters)
    formals.push_back(out.declarationOf(variableOf(formal)));
  for (const ir::Operand& formal : function.results) {
    if (!returnsValue) formals.push_back("out " + out.declarationOf(variableOf(formal)));
  }
  return fmt::format("{} {} {{\n{}}}\n\n", returnType, call(shader.functionNames[id], formals),
                     out.finish());
}

std::string kernelFunction(Shader& shader) {
  FunctionWriter writer(shader, 0);
  writeBody(writer);
  std::string body = writer.out.finish();
  const auto calls = [&](std::string_view function) {
    return body.find(function) != std::string::npos;
  };
  const bool sums = calls("ptxSyncAndSum(") || calls("ptxAnyInBlock(");
  const bool reconverges = shader.usesWarps && shader.target.has(Feature::MaximalReconvergence);
  return fmt::format("void main() {}{{\n{}{}{}}}\n",
                     reconverges ? "[[maximally_reconverges]] " : "",
                     sums ? "  ptxPrepareSums();\n" : "", body,
                     shader.watchesPointers ? "  ptxReportStrays();\n" : "");
}

Manifest describeKernel(const Shader& shader) {
  const ir::Module& module = shader.module;
  const ir::Function& kernel = module.functions[0];
  Manifest manifest;
  manifest.kernel = kernel.name;
  manifest.addressSize = module.addressSize;
  manifest.math = shader.math;
  manifest.parameterBytes = shader.sizes.parameters;
  manifest.variableBlockBytes = module.blockBytes;
  manifest.variableBlockAlignment = module.blockAlignment;
  manifest.subgroupSize = shader.usesWarps ? shader.target.subgroupSize : 0;
  manifest.warpSize = shader.target.warpSize;
  for (const ir::Operand& formal : kernel.parameters)
    manifest.parameters.push_back(Manifest::Field::of(module.variables[formal.id]));
  for (const ir::Variable& variable : module.variables) {
    if (variable.isInModuleBlock()) manifest.variables.push_back({Manifest::Field::of(variable)});
  }
  for (auto [name, values] : kernel.tuning) {
    values.resize(3, 1);
    if (name == "maxntid") manifest.maxThreads = values[0] * values[1] * values[2];
    if (name == "reqntid") manifest.requiredBlock = {values[0], values[1], values[2]};
  }
  return manifest;
}

bool usesWideSharedAtomics(const ir::Module& module) {
  bool uses = false;
  for (const ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](const ir::Instruction& i) {
      uses |= i.form->family == ir::Family::Atomic && i.space() == ir::Space::Shared &&
              ir::widthOf(i.type()) == 64;
    });
  }
  return uses;
}

/// Lavapipe 25, the CPU driver without aliased views, branches for each lane of each shared access.
/// Its compiler's time and memory grow with the square of the branches, and a buffer access has
/// none.
bool hasTooManySharedAccesses(const Shader& shader) {
  constexpr size_t kMost = 256;
  if (!shader.target.runsOnHost || shader.target.has(Feature::AliasedShared)) return false;
  size_t count = 0;
  for (const ir::Function& function : shader.module.functions) {
    ir::forEachInstruction(function, [&](const ir::Instruction& i) {
      if (i.address() != nullptr && i.space() == ir::Space::Shared)
        count += shader.threadsPerInvocation;
    });
  }
  return count > kMost;
}

TranslatedKernel emitShader(Shader shader) {
  const ir::Module& module = shader.module;
  std::string code;
  for (auto id = static_cast<ir::FunctionId>(module.functions.size() - 1); id > 0; --id) {
    if (!module.functions[id].blocks.empty()) code += deviceFunction(shader, id);
  }
  code += kernelFunction(shader);

  IdentifierSet used;
  Manifest manifest = describeKernel(shader);
  Replacements replacements;
  if (shader.fixedBindings) {
    manifest.bindings = shader.fixedBindings->bindings();
    replacements = shader.fixedBindings->supportFunctions(shader.target);
  }
  const std::string support = supportFor(code, shader.target, replacements, used);
  const std::string interface = declareInterface(shader, used, manifest);
  forEachIdentifier(interface, [&](std::string_view name) { used.insert(name); });
  const std::string header = declareRequirements(shader, used, manifest);
  const std::string title = fmt::format("// {}: {}-bit PTX, translated by ptxvk with {} math.\n",
                                        manifest.kernel, module.addressSize, nameOf(shader.math));
  return {"#version 460\n" + title + header + '\n' + interface + support + code,
          std::move(manifest)};
}

}  // namespace

TranslatedKernel emit(const ir::Module& module, const passes::MemorySizes& sizes,
                      const Target& target, TranslationOptions options, Diagnostics& diagnostics) {
  const bool hasWideSharedAtomics =
      target.has(Feature::SharedInt64Atomics) && target.has(Feature::AliasedShared);
  options.spillsShared |= sizes.staticShared > target.sharedBytes ||
                          (!hasWideSharedAtomics && usesWideSharedAtomics(module)) ||
                          hasTooManySharedAccesses({module, sizes, target, options, diagnostics});
  options.splitsGrid |= options.spillsShared;
  TranslatedKernel kernel = emitShader({module, sizes, target, options, diagnostics});
  if (kernel.manifest.sharedBytes <= target.sharedBytes || options.spillsShared) return kernel;
  // The shader's own counters tipped it over.
  options.spillsShared = true;
  return emit(module, sizes, target, options, diagnostics);
}

}  // namespace ptxvk::glsl
