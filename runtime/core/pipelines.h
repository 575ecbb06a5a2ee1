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
  /// The SPIR-V in this is empty, because it is not needed once `program` has been made.
  CompiledKernel code;
  vulkan::ComputeProgram program;
  std::string digest;
  size_t words = 0;
};

struct Pipeline {
  std::shared_ptr<const Shader> shader;
  vulkan::OwnedPipeline handle;
  /// Only the thread that launches kernels uses this, so it needs no lock.
  bool hasRun = false;
};

/// The shaders and pipelines of one program on one device. Any thread may call any function.
class Pipelines : public std::enable_shared_from_this<Pipelines> {
 public:
  Pipelines(Context& context, Program program);

  [[nodiscard]] const Program& program() const { return program_; }

  /// These two compile the result if it does not exist yet, or wait if another thread is already
  /// compiling it. They throw `KernelError`, with the diagnostics, if the kernel is refused.
  std::shared_ptr<const Shader> shader(std::string_view kernel, const TranslationOptions& options);
  std::shared_ptr<Pipeline> pipeline(const Recipe& recipe);
  /// These two never compile or wait. They return null if the result does not exist yet.
  std::shared_ptr<const Shader> readyShader(std::string_view kernel,
                                            const TranslationOptions& options);
  std::shared_ptr<Pipeline> readyPipeline(const Recipe& recipe) { return pipelines_.find(recipe); }

  /// Records in the cache that the program has launched this recipe, for its next run.
  void remember(const Recipe& recipe);
  /// Returns the recipes that earlier runs have launched, in the order of their first launches.
  [[nodiscard]] std::vector<Recipe> remembered() const;

  /// Has the context's worker threads build the remembered recipes, and returns those. If there are
  /// none, the workers translate the module's first kernels instead.
  std::vector<Recipe> compileAhead(const TranslationOptions& options);
  /// Tells the workers that the program has looked this kernel up, so that they translate it before
  /// the others.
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

/// Returns the values of the specialization constants for a launch. Those that the shader does not
/// have are 0.
vulkan::ComputeProgram::Constants constantsFor(const Manifest& manifest, const LaunchShape& shape);

}  // namespace ptxvk::runtime
