#include "runtime/suite/vulkan_executor.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "translator/demangle.h"

namespace ptxvk::runtime::suite {
namespace {

constexpr uint32_t kMarksPerPool = 64;

}  // namespace

// Work may still be writing the marks.
VulkanExecutor::~VulkanExecutor() { context_.queue().drain(); }

void VulkanExecutor::load(Program program) {
  const auto same = std::ranges::find_if(
      modules_, [&](const auto& module) { return module->program() == program; });
  if (same == modules_.end()) {
    if (modules_.size() == kKeptModules) modules_.erase(modules_.begin());
    modules_.push_back(std::make_unique<Module>(context_, std::move(program)));
  } else {
    std::rotate(same, same + 1, modules_.end());
  }
  module_ = modules_.back().get();
}

void VulkanExecutor::clear() {
  context_.finishWork();
  markCount_ = 0;
  textures_.clear();
  images_.clear();
  buffers_.clear();
  allocations_.clear();
  bound_.clear();
  context_.translation.hasFullTextures = hasFullTextures_;
  context_.dropScratch();
  // This gives the handles back.
  context_.queue().progress();
  if (module_ != nullptr) module_->resetVariables();
}

void VulkanExecutor::reserve(uint64_t end) {
  if (allocations_.emplace_back(context_.pool(), end - kLowestAddress).pointer(32) !=
      kLowestAddress)
    throw PoolError("the start of the pool is taken");
}

uint64_t VulkanExecutor::create(const std::string& name, const Buffer& buffer) {
  const Contents& contents = buffer.contents;
  const Range range =
      buffer.address && module_->addressSize() == 32
          ? Range{allocations_.front(), *buffer.address - kLowestAddress, contents.size}
          : Range{allocations_.emplace_back(context_.pool(), contents.size), 0, contents.size};
  buffers_.emplace(name, range);
  if (contents.isFillOnly()) {
    context_.queue().fill(range.memory.region() + range.offset, contents.size,
                          contents.fill * 0x01010101U);
  } else {
    write({name}, contents.load());
  }
  return range.memory.pointer(module_->addressSize()) + range.offset;
}

Surfaces VulkanExecutor::create(const std::string& name, const Image& image,
                                const ir::Variable* reference) {
  const runtime::Image& created =
      images_.try_emplace(name, context_.images(), image.format, image.extent).first->second;
  created.write(image.contents.load());
  Surfaces surfaces;
  for (const auto& [level, wanted] : image.surfaces)
    surfaces[level] = created.handle(level, wanted);
  if (reference != nullptr) bind(created.handle(), reference);
  return surfaces;
}

uint64_t VulkanExecutor::create(const std::string& name, const Texture& texture,
                                const ir::Variable* reference) {
  if (texture.viewsImage) {
    textures_.try_emplace(name, context_.images(), images_.at(texture.source), texture.sampling,
                          texture.handle);
  } else {
    const Range& viewed = buffers_.at(texture.source);
    const LinearTexels texels{viewed.memory, viewed.offset + texture.offset, texture.format,
                              texture.extent, texture.pitch};
    textures_.try_emplace(name, context_.images(), texels, texture.sampling, texture.handle);
  }
  context_.translation.hasFullTextures |= textures_.at(name).needsFullReads();
  return bind(textures_.at(name).handle(), reference);
}

uint64_t VulkanExecutor::bind(uint64_t handle, const ir::Variable* reference) {
  if (reference != nullptr) writeVariable(reference->name, lowBytes(handle, sizeof(handle)));
  return handle;
}

void VulkanExecutor::writeVariable(const std::string& name, const Bytes& bytes) {
  module_->writeVariable(name, bytes);
  bound_.insert(name);
}

Bytes VulkanExecutor::readVariable(const std::string& name) { return module_->readVariable(name); }

uint64_t VulkanExecutor::addressOf(const std::string& variable) {
  return module_->variables().pointer(module_->addressSize()) + module_->variable(variable).offset;
}

void VulkanExecutor::prepare(const std::string& kernel) {
  for (const Manifest::Field& variable : module_->kernel(kernel).manifest().variables) {
    if ((variable.type != "texref" && variable.type != "surfref") || bound_.contains(variable.name))
      continue;
    throw KernelError(fmt::format("'{}' uses the .{} '{}'; give the case {} of that name",
                                  readableName(kernel), variable.type, variable.name,
                                  variable.type == "texref" ? "a texture" : "an image"));
  }
}

const Bytes& VulkanExecutor::layOut(const std::string& kernel,
                                    const std::vector<Bytes>& arguments) {
  const Manifest& manifest = module_->kernel(kernel).manifest();
  parameters_.assign(manifest.parameterBytes, 0);
  for (size_t i = 0; i < arguments.size(); ++i)
    std::ranges::copy(arguments[i], parameters_.data() + manifest.parameters[i].offset);
  return parameters_;
}

void VulkanExecutor::compile(const std::string& kernel, const LaunchShape& shape,
                             const std::vector<Bytes>& arguments) {
  Kernel& compiled = module_->kernel(kernel);
  const Bytes& parameters = layOut(kernel, arguments);
  if (!compiled.compilingFor(shape, parameters)) return;
  if (announce) announce(fmt::format("compiling '{}'", readableName(kernel)));
  compiled.prepare(shape, parameters);
  if (!context_.queuedCompiles().empty()) context_.queue().finish();
}

void VulkanExecutor::launch(const std::string& kernel, const LaunchShape& shape,
                            const std::vector<Bytes>& arguments) {
  module_->kernel(kernel).launch(shape, layOut(kernel, arguments));
}

void VulkanExecutor::markTime() {
  if (markCount_ == marks_.size() * kMarksPerPool)
    marks_.emplace_back(context_.queue(), kMarksPerPool);
  marks_[markCount_ / kMarksPerPool].record(markCount_ % kMarksPerPool);
  ++markCount_;
}

std::vector<double> VulkanExecutor::finish() {
  context_.synchronize();
  std::vector<double> seconds(std::exchange(markCount_, 0));
  for (uint32_t i = 0; i < seconds.size(); ++i)
    seconds[i] = marks_[i / kMarksPerPool].seconds(i % kMarksPerPool);
  return seconds;
}

Bytes VulkanExecutor::read(const Expectation& result) {
  if (result.isImage) return images_.at(result.name).read();
  const auto& [memory, offset, size] = buffers_.at(result.name);
  Bytes bytes(size);
  context_.queue().read(memory.region() + offset, bytes);
  return bytes;
}

void VulkanExecutor::write(const Expectation& which, const Bytes& bytes) {
  if (which.isImage) return images_.at(which.name).write(bytes);
  const Range& range = buffers_.at(which.name);
  range.memory.write(range.offset, bytes);
}

}  // namespace ptxvk::runtime::suite
