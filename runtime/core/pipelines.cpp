#include "runtime/core/pipelines.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/core/launch_limits.h"

namespace ptxvk::runtime {
namespace {

using Need = Workers::Need;

/// What a program keeps in memory, and has remembered, on average for each of its kernels.
constexpr size_t kShadersPerKernel = 4;
constexpr size_t kPipelinesPerKernel = 8;
/// A library has thousands of kernels, of which a program uses few.
constexpr size_t kMostGuessedKernels = 64;
/// A larger shader costs too much to be compiled in vain.
constexpr size_t kMostGuessedWords = 64 << 10;

size_t roomFor(const Program& program, size_t each) {
  return each * (program.declaredKernels().size() + 3);
}

}  // namespace

vulkan::ComputeProgram::Constants constantsFor(const Manifest& manifest, const LaunchShape& shape) {
  const vulkan::ComputeProgram::Constants values{shape.block[0], shape.block[1], shape.block[2],
                                                 shape.dynamicSharedBytes,
                                                 manifest.invocationsFor(shape.threadsPerBlock())};
  vulkan::ComputeProgram::Constants constants{};
  for (const SpecializationConstant constant : manifest.specializationConstants) {
    constants[static_cast<size_t>(constant)] = values[static_cast<size_t>(constant)];
  }
  return constants;
}

Pipelines::Pipelines(Context& context, Program program)
    : context_(context),
      program_(std::move(program)),
      shaders_(roomFor(program_, kShadersPerKernel)),
      pipelines_(roomFor(program_, kPipelinesPerKernel)) {}

std::shared_ptr<const Shader> Pipelines::shader(std::string_view kernel,
                                                const TranslationOptions& options) {
  return shaders_.get({options, std::string(kernel)}, [&] {
    const Profile::Compilation timed(context_.profile(), kernel);
    CompiledKernel code =
        program_.compileOrThrow(kernel, context_.target, options, context_.cache());
    const vulkan::Spirv spirv = std::exchange(code.spirv, {});
    vulkan::ComputeProgram::Layout layout{.pushConstantBytes = code.manifest.pushConstantBytes,
                                          .subgroupSize = code.manifest.subgroupSize};
    if (!code.manifest.bindings.empty()) layout.descriptors = context_.descriptors().layout();
    const std::string_view bytes(reinterpret_cast<const char*>(spirv.data()),
                                 sizeof(uint32_t) * spirv.size());
    return std::make_shared<const Shader>(Shader{
        std::move(code), {context_.device(), spirv, layout}, digestOf({bytes}), spirv.size()});
  });
}

std::shared_ptr<const Shader> Pipelines::readyShader(std::string_view kernel,
                                                     const TranslationOptions& options) {
  return shaders_.find({options, std::string(kernel)});
}

std::shared_ptr<Pipeline> Pipelines::pipeline(const Recipe& recipe) {
  return pipelines_.get(recipe, [&] {
    std::shared_ptr<const Shader> source = shader(recipe.kernel, recipe.options);
    const Profile::Compilation timed(context_.profile(), recipe.kernel);
    const vulkan::ComputeProgram::Constants constants = constantsFor(
        source->code.manifest, {.block = recipe.block, .dynamicSharedBytes = recipe.sharedBytes});
    const std::string key =
        digestOf({source->digest, context_.device().info().identity, fmt::format("{}", constants)});
    std::string data = context_.cache().load(key).value_or("");
    const size_t known = std::max(data.size(), sizeof(VkPipelineCacheHeaderVersionOne));
    vulkan::OwnedPipeline handle = source->program.build(constants, data);
    if (data.size() > known) context_.cache().store(key, data);
    return std::make_shared<Pipeline>(Pipeline{std::move(source), std::move(handle)});
  });
}

// It leaves the driver out, so that an update of that does not make it forget.
std::string Pipelines::historyKey() const {
  const TranslationOptions usual{.math = context_.translation.math,
                                 .watched = context_.translation.watched};
  return digestOf(
      {"launches", context_.device().info().name, program_.cacheKeyOf("", context_.target, usual)});
}

std::vector<Recipe> Pipelines::remembered() const {
  return recipesIn(context_.cache().load(historyKey()).value_or("[]"));
}

void Pipelines::remember(const Recipe& recipe) {
  std::vector<Recipe> recipes = remembered();
  if (std::ranges::count(recipes, recipe) != 0) return;
  if (recipes.size() >= roomFor(program_, kPipelinesPerKernel)) recipes.erase(recipes.begin());
  recipes.push_back(recipe);
  context_.cache().store(historyKey(), serialize(recipes));
}

void Pipelines::later(Need need, std::function<void(Pipelines&)> work) {
  context_.workers().add(need, [weak = weak_from_this(), work = std::move(work)] {
    if (const std::shared_ptr<Pipelines> self = weak.lock()) work(*self);
  });
}

std::vector<Recipe> Pipelines::compileAhead(const TranslationOptions& options) {
  std::vector<Recipe> recipes = remembered();
  hasHistory_ = !recipes.empty();
  for (const Recipe& recipe : recipes)
    later(Need::Known, [recipe](Pipelines& self) { self.pipeline(recipe); });
  const std::vector<std::string_view>& kernels = program_.declaredKernels();
  for (size_t i = 0; !hasHistory_ && i < std::min(kernels.size(), kMostGuessedKernels); ++i) {
    later(Need::Possible, [kernel = std::string(kernels[i]), options](auto& self) {
      self.guessAt(kernel, options);
    });
  }
  return recipes;
}

void Pipelines::expect(std::string_view kernel, const TranslationOptions& options) {
  if (hasHistory_) return;
  later(Need::Likely,
        [name = std::string(kernel), options](auto& self) { self.guessAt(name, options); });
}

// A kernel with launch bounds is nearly always launched with just that many threads.
void Pipelines::guessAt(const std::string& kernel, const TranslationOptions& options) {
  const std::shared_ptr<const Shader> source = shader(kernel, options);
  const Manifest& manifest = source->code.manifest;
  if ((!manifest.maxThreads && !manifest.requiredBlock) || source->words > kMostGuessedWords ||
      manifest.has(SpecializationConstant::DynamicSharedBytes))
    return;
  LaunchShape shape{.block = {static_cast<uint32_t>(manifest.maxThreads.value_or(1)), 1, 1}};
  if (manifest.requiredBlock) std::ranges::copy(*manifest.requiredBlock, shape.block.begin());
  checkLaunch(shape, manifest, context_.device().info());
  pipeline({shape.block, 0, options, kernel});
}

}  // namespace ptxvk::runtime
