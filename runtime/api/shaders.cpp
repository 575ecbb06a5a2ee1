// Translation with no device.

#include <algorithm>

#include "runtime/api/call.h"
#include "translator/abi/manifest_json.h"

namespace ptxvk::api {
namespace {

struct OwnedShader : ptxvk_shader {
  runtime::CompiledKernel kernel;
  std::string json;
};

ptxvk_result translate(const ptxvk_source* sources, size_t count, bool links, const char* kernel,
                       const ptxvk_options* options, ptxvk_shader** shader) {
  return guarded([&] {
    given(shader, "shader") = nullptr;
    const std::string_view name = textOf(kernel, "kernel");
    const runtime::Options choices = optionsFrom(options);
    const std::vector<runtime::Program> programs = programsIn(sources, count, links);
    // If none has it, the last says so.
    const runtime::Program& program = *std::find_if(
        programs.begin(), programs.end() - 1, [&](const auto& p) { return p.hasKernel(name); });
    auto owned = std::make_unique<OwnedShader>();
    owned->kernel = program.compileOrThrow(
        name, choices.profile.value_or(*profileNamed("portable")), choices.translation,
        choices.usesCache ? runtime::Cache::standard() : runtime::Cache{});
    addInitialValues(program.module(), owned->kernel.manifest);
    owned->json = toJson(owned->kernel.manifest);
    static_cast<ptxvk_shader&>(*owned) = {owned->kernel.glsl.c_str(), owned->json.c_str(),
                                          owned->kernel.spirv.data(), owned->kernel.spirv.size()};
    *shader = owned.release();
  });
}

}  // namespace
}  // namespace ptxvk::api

using namespace ptxvk;
using namespace ptxvk::api;

ptxvk_result ptxvk_translate(const ptxvk_source* source, const char* kernel,
                             const ptxvk_options* options, ptxvk_shader** shader) {
  return translate(source, 1, false, kernel, options, shader);
}

ptxvk_result ptxvk_translate_linked(const ptxvk_source* sources, size_t count, const char* kernel,
                                    const ptxvk_options* options, ptxvk_shader** shader) {
  return translate(sources, count, true, kernel, options, shader);
}

void ptxvk_shader_destroy(ptxvk_shader* shader) { delete static_cast<OwnedShader*>(shader); }
