#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "runtime/capture/capture.h"
#include "runtime/compile/program.h"
#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "tools/cli/commands.h"
#include "tools/cli/console.h"
#include "tools/cli/inputs.h"
#include "tools/starter/usage.h"

namespace ptxvk::cli {
namespace {

using Json = nlohmann::ordered_json;
using ir::Type;
using starter::Usage;

constexpr uint64_t kThreads = 32;
/// Room for a matrix whose sides are the number of threads, and for vectors in it.
constexpr uint64_t kElements = 4 * kThreads * kThreads;

/// One that a suite can name.
std::string_view plainName(Type type) {
  const ir::TypeKind kind = ir::kindOf(type);
  const bool isPlain =
      !ir::isPair(type) && (kind == ir::TypeKind::Signed || kind == ir::TypeKind::Float);
  return ir::nameOf(
      isPlain ? type : ir::integerType(ir::TypeKind::Unsigned, std::max(8U, ir::widthOf(type))));
}

class CaseWriter {
 public:
  CaseWriter(const ir::Module& module, const ir::Function& kernel)
      : module_(module), kernel_(kernel), usage_(starter::findUsage(module, kernel)) {}

  Json write(Json start) {
    json_ = std::move(start);
    Json launch{
        {"kernel", kernel_.name}, {"grid", {1}}, {"block", {kThreads}}, {"args", Json::array()}};
    for (const auto& [name, values] : kernel_.tuning) {
      if (name == "reqntid") launch["block"] = values;
      if (name == "maxntid" && !values.empty()) launch["block"] = {std::min(values[0], kThreads)};
    }
    if (std::ranges::any_of(module_.variables, &ir::Variable::isDynamicShared))
      launch["shared"] = kElements;
    for (const ir::Operand& formal : kernel_.parameters)
      launch["args"].push_back(argument(formal.id, fmt::format("arg{}", launch["args"].size())));
    for (const auto& [origin, usage] : usage_) {
      if (module_.variables[origin.first].isInModuleBlock())
        resource(module_.variables[origin.first].name, usage);
    }
    json_["launches"] = Json::array({launch});
    json_["expect"] = expected_;
    return std::move(json_);
  }

 private:
  /// Adds a buffer, image or texture, and returns the value that refers to it.
  Json resource(const std::string& name, const Usage& usage) {
    Json contents{{"type", plainName(usage.element)}};
    const bool isInImage = usage.kind == Usage::Kind::Surface || usage.dimensions > 1 ||
                           usage.isSampled || usage.isLayered;
    if (usage.kind == Usage::Kind::Surface) contents["type"] = "u32";
    contents.update(isInImage ? Json{{"size", std::vector(usage.dimensions, kThreads)}}
                              : Json{{"count", kElements}});
    if (usage.isLayered) contents["layers"] = kThreads;
    if (usage.isCube) contents["cube"] = true;
    if (ir::isFloat(usage.element) && usage.element != Type::BF16 && !ir::isPair(usage.element))
      contents["values"] = {1, 2, 3, 4};
    const char* kind = isInImage ? "image" : "buffer";
    json_[isInImage ? "images" : "buffers"][name] = contents;
    if (usage.isWritten) expected_.push_back({{kind, name}});
    if (usage.kind == Usage::Kind::Texture) json_["textures"][name] = {{kind, name}};
    return {{usage.kind == Usage::Kind::Pointer   ? "buffer"
             : usage.kind == Usage::Kind::Texture ? "texture"
                                                  : "surface",
             name}};
  }

  Json argument(ir::VariableId id, const std::string& name) {
    const ir::Variable& parameter = module_.variables[id];
    if (!parameter.isArray) {
      if (const auto used = usage_.find({id, 0}); used != usage_.end())
        return resource(name, used->second);
      if (ir::isHalf(parameter.type)) return {{"bytes", std::string(2 * parameter.size(), '0')}};
      return {{plainName(parameter.type), ir::isFloat(parameter.type) ? 1 : kThreads}};
    }
    Json members = Json::array();
    uint64_t end = 0;
    const auto padTo = [&](uint64_t offset) {
      if (offset > end) members.push_back({{"bytes", std::string(2 * (offset - end), '0')}});
    };
    for (const auto& [origin, usage] : usage_) {
      if (origin.first != id || origin.second < end) continue;
      padTo(origin.second);
      members.push_back(resource(fmt::format("{}_{}", name, origin.second), usage));
      end = origin.second + (usage.kind == Usage::Kind::Pointer ? module_.addressSize / 8 : 8);
    }
    padTo(parameter.size());
    return members;
  }

  const ir::Module& module_;
  const ir::Function& kernel_;
  const std::map<starter::Origin, Usage> usage_;
  Json json_;
  Json expected_ = Json::array();
};

}  // namespace

int init(const std::string& input, const std::vector<std::string>& kernels,
         const std::filesystem::path& output) {
  if (exists(output))
    throw runtime::InputError(output.string() +
                              " exists already; remove it, or give -o another file");
  const std::string path =
      proximate(std::filesystem::path(input), absolute(output).parent_path()).generic_string();
  std::vector<runtime::Program> programs;
  std::vector<std::string> symbols;
  int status = forEachModule({input}, [&](runtime::Input::Module& module) {
    const auto& declared = programs.emplace_back(std::move(module.source)).declaredKernels();
    symbols.insert(symbols.end(), declared.begin(), declared.end());
    return kSuccess;
  });
  if (programs.empty()) return status;
  std::set<std::string> wanted;
  for (const std::string& name : kernels)
    std::ranges::copy(kernelsCalled(name, symbols), std::inserter(wanted, wanted.end()));

  Json cases = Json::array();
  for (runtime::Program& each : programs) {
    const runtime::Program program = std::move(each);
    Diagnostics errors;
    for (const ir::FunctionId id : program.kernels()) {
      const ir::Function& kernel = program.module().functions[id];
      if (!kernels.empty() && !wanted.contains(kernel.name)) continue;
      std::ranges::copy(kernel.errors, std::back_inserter(errors));
      if (kernel.errors.empty())
        cases.push_back(
            CaseWriter(program.module(), kernel)
                .write({{"name", runtime::suite::caseNameFor(cases.size() + 1, kernel.name)},
                        {"module", path}}));
    }
    printDiagnostics(describe(program.source(), errors));
    if (!errors.empty()) status = std::max(status, kFailure);
  }
  if (cases.empty() && status != kSuccess) return status;
  if (cases.empty()) throw runtime::InputError(input + " has no kernel (.entry)");
  runtime::writeFile(output, Json{{"format", 1}, {"cases", cases}}.dump(1) + '\n');
  fmt::print(
      "Wrote {} cases to {}. Their sizes and values are guesses: edit them, and then use 'ptxvk "
      "record'.\n",
      cases.size(), output.string());
  return status;
}

}  // namespace ptxvk::cli
