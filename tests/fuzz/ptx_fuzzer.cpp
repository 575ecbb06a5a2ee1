// The parser, and everything that then takes the module to GLSL or to 64-bit PTX.

#include "translator/abi/c_header.h"
#include "translator/abi/manifest_json.h"
#include "translator/ptx/ir/module.h"
#include "translator/ptx/parser/parser.h"
#include "translator/shader/ir/verify.h"
#include "translator/translate.h"

using namespace ptxvk;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  parser::scanKernelNames(text);
  const ir::Module module = parser::parse(text);
  Diagnostics diagnostics = parser::allErrors(module);

  const auto requireValid = [](std::string_view, const shader::Module& shader) {
    if (!shader::verify(shader).empty()) std::abort();
  };
  // The size picks the choices, so that every input is plain PTX.
  const Target target = *profileNamed(size % 3 == 0   ? "lavapipe"
                                      : size % 3 == 1 ? "minimal"
                                                      : "nvidia");
  const TranslationOptions options{.math = size % 2 == 0 ? MathMode::Exact : MathMode::Standard,
                                   .fixesBindings = size % 5 == 0};
  for (ir::FunctionId id = 0; id < module.functions.size(); ++id) {
    if (!module.functions[id].isKernel) continue;
    if (auto kernel = translateKernel(module, id, target, options, diagnostics, requireValid)) {
      addInitialValues(module, kernel->manifest);
      toJson(kernel->manifest);
      toCHeader("fuzzed", kernel->manifest, {});
    }
  }
  if (module.addressSize == 32) widen(module, 65536, diagnostics);
  describe({"fuzzed", std::string(text)}, diagnostics);
  return 0;
}
