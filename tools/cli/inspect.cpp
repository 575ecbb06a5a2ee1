#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "runtime/compile/pipeline_check.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "translator/abi/host_needs.h"
#include "translator/demangle.h"
#include "translator/ptx/parser/parser.h"
#include "translator/translate.h"
#include "vulkan/error.h"

namespace ptxvk::cli {
namespace {

using Json = nlohmann::ordered_json;

struct Inspection {
  Target target;
  TranslationOptions options;
  runtime::PipelineCheck* driver;
};

Json describePipeline(const runtime::Program& program, const ir::Function& kernel,
                      const Inspection& arguments, Diagnostics& diagnostics) {
  Json statistics = Json::object();
  const auto compiled =
      program.compile(kernel.name, arguments.target, arguments.options, {}, diagnostics);
  try {
    if (!compiled) return statistics;
    for (const auto& [name, value] : arguments.driver->build(*compiled)) statistics[name] = value;
  } catch (const vulkan::Error& error) {
    diagnostics.push_back({kernel.location, error.what()});
  }
  return statistics;
}

Json describeVariable(const ir::Variable& variable) {
  return {{"name", variable.name},
          {"readableName", readableName(variable.name)},
          {"type", ir::nameOf(variable.type)},
          {"size", variable.size()}};
}

Json describeKernel(const runtime::Program& program, ir::FunctionId id, const Inspection& arguments,
                    Diagnostics& diagnostics) {
  const ir::Function& function = program.module().functions[id];
  const auto translated =
      translateKernel(program.module(), id, arguments.target, arguments.options, diagnostics);
  Json kernel{{"name", function.name},
              {"readableName", readableName(function.name)},
              {"supported", translated.has_value()},
              {"parameters", Json::array()}};
  for (const ir::Operand& formal : function.parameters) {
    const ir::Variable& variable = program.module().variables[formal.id];
    Json& parameter = kernel["parameters"].emplace_back(describeVariable(variable));
    if (variable.name.starts_with(function.name + "_param_"))
      parameter["readableName"] = variable.name.substr(function.name.size() + 1);
  }
  if (!translated) return kernel;

  const Manifest& manifest = translated->manifest;
  kernel["sharedBytes"] = manifest.sharedBytes + manifest.spilledBytes;
  kernel["usesWarps"] = manifest.subgroupSize != 0;
  kernel["usesImages"] = manifest.needs(HostValue::ImageTable);
  kernel["references"] = Json::array();
  for (const Manifest::Field& variable : manifest.variables) {
    if (variable.type.ends_with("ref")) kernel["references"].push_back(variable.name);
  }
  const DeviceNeeds needs = deviceNeedsOf(manifest);
  kernel["features"] = needs.features;
  kernel["extensions"] = needs.extensions;
  kernel["subgroupSize"] = manifest.subgroupSize;
  if (manifest.maxThreads) kernel["maxThreads"] = *manifest.maxThreads;
  if (manifest.requiredBlock) kernel["requiredBlock"] = *manifest.requiredBlock;
  if (manifest.blockWidthMultiple != 1) kernel["blockWidthMultiple"] = manifest.blockWidthMultiple;
  if (arguments.driver != nullptr)
    kernel["pipeline"] = describePipeline(program, function, arguments, diagnostics);
  return kernel;
}

Json describeModule(const std::string& name, const runtime::Program& program,
                    const Inspection& arguments, Diagnostics& diagnostics) {
  const ir::Module& module = program.module();
  Json result{{"name", name},
              {"version", fmt::format("{}.{}", module.version / 10, module.version % 10)},
              {"target", fmt::format("sm_{}{}", module.architecture, module.architectureSuffix)},
              {"addressSize", module.addressSize},
              {"variables", Json::array()},
              {"textures", Json::array()},
              {"kernels", Json::array()},
              {"unsupported", Json::array()}};
  for (const ir::Variable& variable : module.variables) {
    if (variable.isInModuleBlock())
      result[ir::isOpaque(variable.type) ? "textures" : "variables"].push_back(
          describeVariable(variable));
  }
  const std::vector<ir::FunctionId> kernels = program.kernels();
  for (const ir::FunctionId id : kernels) {
    showProgress(result["kernels"].size(), kernels.size(), name);
    result["kernels"].push_back(describeKernel(program, id, arguments, diagnostics));
  }
  clearProgress();
  for (const PlacedDiagnostic& placed : place(program.source(), diagnostics)) {
    result["unsupported"].push_back({{"file", placed.file},
                                     {"line", placed.line},
                                     {"column", placed.column},
                                     {"cause", placed.cause}});
  }
  return result;
}

void printFields(std::string_view heading, const Json& fields) {
  for (const Json& field : fields) {
    fmt::print("{} {} (.{}, {} bytes)\n", heading, field["readableName"].get<std::string>(),
               field["type"].get<std::string>(), field["size"].get<uint64_t>());
  }
}

void printNeeds(const Json& kernel) {
  for (const char* key : {"features", "extensions"}) {
    if (!kernel[key].empty())
      fmt::print("    needs {}\n", fmt::join(kernel[key].get<std::vector<std::string>>(), ", "));
  }
  constexpr std::pair<const char*, const char*> kShapes[] = {
      {"subgroupSize", "full subgroups of"},
      {"maxThreads", "a thread count of at most"},
      {"requiredBlock", "a block of"},
      {"blockWidthMultiple", "a block whose width is a multiple of"}};
  for (const auto& [key, words] : kShapes) {
    if (kernel.contains(key) && kernel[key] != 0)
      fmt::print("    needs {} {}\n", words, kernel[key].dump());
  }
}

void print(const Json& module) {
  fmt::print("module {}: PTX {}, {}, {}-bit\n", module["name"].get<std::string>(),
             module["version"].get<std::string>(), module["target"].get<std::string>(),
             module["addressSize"].get<int>());
  printFields("  variable", module["variables"]);
  printFields("  reference", module["textures"]);
  for (const Json& kernel : module["kernels"]) {
    const bool isSupported = kernel["supported"].get<bool>();
    fmt::print("  kernel {}{}\n", kernel["readableName"].get<std::string>(),
               isSupported ? "" : " (refused)");
    if (kernel["readableName"] != kernel["name"])
      fmt::print("    symbol {}\n", kernel["name"].get<std::string>());
    printFields("    parameter", kernel["parameters"]);
    if (!isSupported) continue;
    std::vector<std::string> uses;
    for (const Json& name : kernel["references"])
      uses.push_back(readableName(name.get<std::string>()));
    if (kernel["usesImages"].get<bool>()) uses.emplace_back("textures or surfaces");
    if (kernel["usesWarps"].get<bool>()) uses.emplace_back("warp operations");
    if (const auto bytes = kernel["sharedBytes"].get<uint32_t>(); bytes != 0)
      uses.push_back(fmt::format("{} bytes of shared memory", bytes));
    if (!uses.empty()) fmt::print("    uses {}\n", fmt::join(uses, ", "));
    printNeeds(kernel);
    if (!kernel.contains("pipeline")) continue;
    for (const auto& statistic : kernel["pipeline"].items())
      fmt::print("    {}: {}\n", statistic.key(), statistic.value().get<uint64_t>());
  }
}

}  // namespace

int inspect(const TranslateArguments& arguments, const std::optional<std::string>& device,
            bool json) {
  std::optional<runtime::PipelineCheck> driver;
  if (device) driver.emplace(*device, arguments.target);
  if (driver && !driver->shortfalls().empty()) {
    printMessage(fmt::format(
        "warning: the target has what this device lacks, so its shaders may not load here: {}",
        fmt::join(driver->shortfalls(), ", ")));
  }
  const Inspection inspection{driver ? driver->target() : arguments.target, arguments.options,
                              driver ? &*driver : nullptr};
  Json modules = Json::array();
  const int status = forEachModule(arguments, [&](runtime::Input::Module& input) {
    const runtime::Program program(std::move(input.source));
    Diagnostics diagnostics = parser::allErrors(program.module());
    const Json& module =
        modules.emplace_back(describeModule(input.name, program, inspection, diagnostics));
    if (!json) {
      print(module);
      fmt::print("{}", describe(program.source(), diagnostics));
    }
    return diagnostics.empty() ? kSuccess : kFailure;
  });
  if (json)
    fmt::print("{}\n",
               Json{{"modules", modules}}.dump(2, ' ', false, Json::error_handler_t::replace));
  return status;
}

}  // namespace ptxvk::cli
