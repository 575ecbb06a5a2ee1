#include "runtime/suite/runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/error.h"
#include "runtime/inputs.h"
#include "runtime/module.h"
#include "runtime/textures.h"

namespace ptxvk::runtime::suite {
namespace {

struct Packed {
  Bytes bytes;
  uint32_t alignment = 1;
};

Packed packInteger(uint64_t value, uint32_t size) {
  const std::span<const uint8_t> bytes = bytesOf(std::span<const uint64_t>(&value, 1)).first(size);
  return {{bytes.begin(), bytes.end()}, size};
}

/// The resources of one case.
class CaseRun {
 public:
  CaseRun(Context& context, Module& module) : context_(context), module_(module) {}

  std::vector<Bytes> run(const Case& testCase) {
    createResources(testCase);
    for (const auto& [name, value] : testCase.globals)
      module_.writeVariable(name, pack(value).bytes);
    for (const Launch& step : testCase.launches) launch(step);
    context_.synchronize();

    std::vector<Bytes> results;
    for (const Expectation& expected : testCase.expectations) {
      results.push_back(expected.isImage ? images_.at(expected.name).read()
                                         : buffers_.at(expected.name).read());
    }
    return results;
  }

 private:
  void createResources(const Case& testCase) {
    for (const auto& [name, buffer] : testCase.buffers) {
      Allocation& memory =
          buffers_.try_emplace(name, context_.pool(), buffer.contents.size).first->second;
      memory.write(0, buffer.contents.load());
    }
    for (const auto& [name, image] : testCase.images) {
      runtime::Image& created =
          images_.try_emplace(name, context_.images(), image.format, image.extent).first->second;
      created.write(image.contents.load());
      bindIfNamed(name, ir::Type::SurfRef, created);
    }
    for (const auto& [name, texture] : testCase.textures) {
      if (texture.viewsImage) {
        textures_.try_emplace(name, context_.images(), images_.at(texture.source),
                              texture.sampling);
      } else {
        const LinearTexels texels{buffers_.at(texture.source), texture.offset, texture.format,
                                  texture.extent, texture.pitch};
        textures_.try_emplace(name, context_.images(), texels, texture.sampling);
      }
      bindIfNamed(name, ir::Type::TexRef, textures_.at(name));
    }
  }

  void bindIfNamed(const std::string& name, ir::Type type, const HandleOwner& resource) {
    const ir::Variable* reference = module_.findVariable(name);
    if (reference == nullptr || reference->type != type) return;
    module_.writeVariable(name, packInteger(resource.handle(), 8).bytes);
    bound_.insert(name);
  }

  [[nodiscard]] Packed pack(const Value& value) const {
    switch (value.kind) {
      case Value::Kind::Literal: return {value.bytes, value.alignment};
      case Value::Kind::Buffer:
        return packInteger(buffers_.at(value.name).pointer(module_.addressSize()) + value.offset,
                           module_.addressSize() / 8);
      case Value::Kind::Texture: return packInteger(textures_.at(value.name).handle(), 8);
      case Value::Kind::Surface: return packInteger(images_.at(value.name).handle(), 8);
      case Value::Kind::Struct: break;
    }
    Packed whole;
    for (const Value& member : value.members) {
      const Packed packed = pack(member);
      whole.bytes.resize(ir::alignUp(whole.bytes.size(), packed.alignment));
      whole.bytes.insert(whole.bytes.end(), packed.bytes.begin(), packed.bytes.end());
      whole.alignment = std::max(whole.alignment, packed.alignment);
    }
    whole.bytes.resize(ir::alignUp(whole.bytes.size(), whole.alignment));
    return whole;
  }

  void requireBound(const Manifest& manifest) const {
    for (const Manifest::Field& variable : manifest.variables) {
      if ((variable.type != "texref" && variable.type != "surfref") ||
          bound_.contains(variable.name))
        continue;
      throw KernelError(fmt::format("'{}' uses the .{} '{}'; give the case {} of that name",
                                    manifest.kernel, variable.type, variable.name,
                                    variable.type == "texref" ? "a texture" : "an image"));
    }
  }

  void launch(const Launch& step) {
    Kernel& kernel = module_.kernel(step.kernel);
    const Manifest& manifest = kernel.manifest();
    requireBound(manifest);
    if (step.arguments.size() != manifest.parameters.size()) {
      throw KernelError(fmt::format("'{}' has {} parameters, and the launch gives {} arguments",
                                    step.kernel, manifest.parameters.size(),
                                    step.arguments.size()));
    }
    Bytes block(manifest.parameterBytes);
    for (size_t i = 0; i < step.arguments.size(); ++i) {
      const Manifest::Field& parameter = manifest.parameters[i];
      const Bytes bytes = pack(step.arguments[i]).bytes;
      // A structure may be aligned to more than its members are, and so end in more padding.
      const uint64_t slack = step.arguments[i].kind == Value::Kind::Struct ? 15 : 0;
      if (bytes.size() > parameter.size || bytes.size() + slack < parameter.size) {
        throw KernelError(
            fmt::format("argument {} of '{}' has {} bytes, and the parameter '{}' has {}", i + 1,
                        step.kernel, bytes.size(), parameter.name, parameter.size));
      }
      std::ranges::copy(bytes, block.begin() + static_cast<ptrdiff_t>(parameter.offset));
    }
    kernel.launch(step.shape, block);
  }

  Context& context_;
  Module& module_;
  std::map<std::string, Allocation> buffers_;
  std::map<std::string, runtime::Image> images_;
  std::map<std::string, runtime::Texture> textures_;
  std::set<std::string> bound_;
};

/// The first module that has the case's first kernel. If none has, the last one will say so.
Program programFor(const Case& testCase, Input& input) {
  for (size_t i = 0;; ++i) {
    Program program(std::move(input.modules[i].source));

    if (i + 1 == input.modules.size() || testCase.launches.empty() ||
        program.hasKernel(testCase.launches[0].kernel))
      return program;
  }
}

}  // namespace

Runner::Runner(const Options& options) : context_(std::make_unique<Context>(options)) {}
Runner::~Runner() = default;

const std::string& Runner::deviceName() const { return context_->device().info().name; }

Module& Runner::load(const Case& testCase) {
  if (module_ != nullptr && testCase.module == modulePath_) {
    module_->resetVariables();
    return *module_;
  }
  module_.reset();
  Input input = readInput(testCase.module);
  // The next case may mean another module of a binary.
  modulePath_ = input.modules.size() == 1 ? testCase.module : "";
  module_ = std::make_unique<Module>(*context_, programFor(testCase, input));
  return *module_;
}

Outcome Runner::run(const Case& testCase) {
  try {
    return {.results = CaseRun(*context_, load(testCase)).run(testCase)};
  } catch (const std::runtime_error& error) {
    // What it had launched must not fault the next case.
    context_->finishWork();
    return {.error = error.what()};
  }
}

}  // namespace ptxvk::runtime::suite
