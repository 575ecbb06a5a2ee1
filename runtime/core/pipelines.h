#pragma once

#include <atomic>

#include "runtime/compile/once_map.h"
#include "runtime/compile/program.h"
#include "runtime/compile/recipes.h"
#include "runtime/core/context.h"
#include "runtime/core/launch_shape.h"
#include "vulkan/pipeline.h"

namespace ptxvk::runtime {

/// One translation of a kernel, loaded into a device.
struct Shader {
  /// Without its SPIR-V.
  CompiledKernel code;
  vulkan::ComputeProgram program;
  std::string digest;
  size_t words = 0;
};

struct Pipeline {
  std::shared_ptr<const Shader> shader;
  vulkan::OwnedPipeline handle;
  /// Only the thread that launches looks at this.
  bool hasRun = false;
};

/// The shaders and pipelines of one program on one device. Any thread may call any function.
class Pipelines : public std::enable_shared_from_this<Pipelines> {
 public:
  Pipelines(Context& context, Program program);

  [[nodiscard]] const Program& program() const { return program_; }

  /// These compile, or wait for the thread that does. They throw `KernelError`, with the
  /// diagnostics, if the kernel is refused.
  std::shared_ptr<const Shader> shader(std::string_view kernel, const TranslationOptions& options);
  std::shared_ptr<Pipeline> pipeline(const Recipe& recipe);
  /// These give null instead.
  std::shared_ptr<const Shader> readyShader(std::string_view kernel,
                                            const TranslationOptions& options);
  std::shared_ptr<Pipeline> readyPipeline(const Recipe& recipe) { return pipelines_.find(recipe); }

  /// Notes in the cache that a program has launched this.
  void remember(const Recipe& recipe);
  /// What earlier runs have launched, in their order.
  [[nodiscard]] std::vector<Recipe> remembered() const;

  /// Has the context's workers build those, and returns them. If there are none, they translate the
  /// kernels instead.
  std::vector<Recipe> compileAhead(const TranslationOptions& options);
  /// Moves a kernel that the program has asked for ahead of the others.
  void expect(std::string_view kernel, const TranslationOptions& options);

 private:
  void later(Workers::Need need, std::function<void(Pipelines&)> work);
  void guessAt(const std::string& kernel, const TranslationOptions& options);
  [[nodiscard]] std::string historyKey() const;

  Context& context_;
  const Program program_;
  OnceMap<std::pair<TranslationOptions, std::string>, const Shader> shaders_;
  OnceMap<Recipe, Pipeline> pipelines_;
  std::atomic<bool> hasHistory_ = false;
};

/// The specialization constants for a launch. One that the shader lacks stays 0.
vulkan::ComputeProgram::Constants constantsFor(const Manifest& manifest, const LaunchShape& shape);

}  // namespace ptxvk::runtime
