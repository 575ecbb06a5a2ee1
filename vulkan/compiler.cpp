#include "vulkan/compiler.h"

#include <fmt/format.h>

#include <glslang/Public/ResourceLimits.h>
#include <glslang/Public/ShaderLang.h>
#include <glslang/SPIRV/GlslangToSpv.h>

// A build without it leaves the check of SPIR-V to the validation layer.
#ifdef PTXVK_HAS_SPIRV_TOOLS
#include <spirv-tools/libspirv.hpp>
#endif

#include "vulkan/error.h"
#include "vulkan/hide_wide_bits.h"
#include "vulkan/keep_rounding.h"
#include "vulkan/validation.h"

namespace ptxvk::vulkan {
namespace {

void validate([[maybe_unused]] const Spirv& spirv) {
#ifdef PTXVK_HAS_SPIRV_TOOLS
  spvtools::SpirvTools tools(SPV_ENV_VULKAN_1_2);
  std::string messages;
  tools.SetMessageConsumer(
      [&](auto, auto, const auto&, const char* message) { messages += message; });
  if (!tools.Validate(spirv))
    throw Error("the SPIR-V is invalid, which is a bug in ptxvk: " + messages);
#endif
}

}  // namespace

std::string compilerVersion() {
  const glslang::Version version = glslang::GetVersion();
  return fmt::format("glslang {}.{}.{}", version.major, version.minor, version.patch);
}

Spirv compileGlsl(const std::string& source, const CompileOptions& options) {
  [[maybe_unused]] static const bool kIsInitialized = glslang::InitializeProcess();
  constexpr auto kMessages = static_cast<EShMessages>(EShMsgSpvRules | EShMsgVulkanRules);
  constexpr int kDialectVersion = 100;

  glslang::TShader shader(EShLangCompute);
  const char* const texts[] = {source.c_str(), kHidingGlobals};
  shader.setStrings(texts, options.hidesWideBits ? 2 : 1);
  // `keepRounding` does the work of `precise` in a fraction of glslang's time.
  const std::string preamble =
      std::string("#define precise\n") + (options.hidesWideBits ? kHidingPreamble : "");
  shader.setPreamble(preamble.c_str());
  shader.setEnvInput(glslang::EShSourceGlsl, EShLangCompute, glslang::EShClientVulkan,
                     kDialectVersion);
  shader.setEnvClient(glslang::EShClientVulkan, glslang::EShTargetVulkan_1_2);
  shader.setEnvTarget(glslang::EShTargetSpv, glslang::EShTargetSpv_1_5);
  glslang::TProgram program;
  program.addShader(&shader);
  if (!shader.parse(GetDefaultResources(), kDialectVersion, false, kMessages) ||
      !program.link(kMessages)) {
    throw Error(std::string("the GLSL does not compile, which is a bug in ptxvk: ") +
                shader.getInfoLog() + program.getInfoLog());
  }

  Spirv spirv;
  glslang::GlslangToSpv(*program.getIntermediate(EShLangCompute), spirv);
  restoreFloatModes(source, spirv);
  if (options.keepsRounding) keepRounding(spirv);
  if (options.hidesWideBits) hideWideBits(spirv);
  if (isValidationRequested()) validate(spirv);
  return spirv;
}

}  // namespace ptxvk::vulkan
