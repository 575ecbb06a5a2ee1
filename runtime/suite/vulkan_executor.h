#pragma once

#include <deque>
#include <set>

#include "runtime/core/context.h"
#include "runtime/core/module.h"
#include "runtime/images/textures.h"
#include "runtime/suite/executor.h"
#include "vulkan/timestamps.h"

namespace ptxvk::runtime::suite {

class VulkanExecutor : public Executor {
 public:
  explicit VulkanExecutor(const Options& options) : context_(options) {}
  ~VulkanExecutor() override;

  [[nodiscard]] std::string deviceName() const override { return context_.device().info().name; }
  void load(Program program) override;
  [[nodiscard]] const Program& program() const override { return module_->program(); }
  void clear() override;
  void reserve(uint64_t end) override;
  uint64_t create(const std::string& name, const Buffer& buffer) override;
  Surfaces create(const std::string& name, const Image& image,
                  const ir::Variable* reference) override;
  uint64_t create(const std::string& name, const Texture& texture,
                  const ir::Variable* reference) override;
  void writeVariable(const std::string& name, const Bytes& bytes) override;
  Bytes readVariable(const std::string& name) override;
  uint64_t addressOf(const std::string& variable) override;
  void prepare(const std::string& kernel) override;
  void compile(const std::string& kernel, const LaunchShape& shape,
               const std::vector<Bytes>& arguments) override;
  std::string shaderOf(const std::string& kernel) override {
    return module_->kernel(kernel).glsl();
  }
  void launch(const std::string& kernel, const LaunchShape& shape,
              const std::vector<Bytes>& arguments) override;
  void markTime() override;
  std::vector<double> finish() override;
  Bytes read(const Expectation& result) override;
  void write(const Expectation& which, const Bytes& bytes) override;

 protected:
  Context& context() { return context_; }
  /// The arguments in their places. The next call overwrites them.
  const Bytes& layOut(const std::string& kernel, const std::vector<Bytes>& arguments);

 private:
  struct Range {
    Allocation& memory;
    uint64_t offset;
    uint64_t size;
  };

  uint64_t bind(uint64_t handle, const ir::Variable* reference);

  Context context_;
  /// What each case starts with.
  bool hasFullTextures_ = context_.translation.hasFullTextures;
  /// The latest come last, and the current one is among them.
  std::vector<std::unique_ptr<Module>> modules_;
  Module* module_ = nullptr;
  /// The first is what `reserve` took, if it was called.
  std::deque<Allocation> allocations_;
  std::map<std::string, Range> buffers_;
  std::map<std::string, runtime::Image> images_;
  std::map<std::string, runtime::Texture> textures_;
  std::set<std::string> bound_;
  Bytes parameters_;
  std::deque<vulkan::Timestamps> marks_;
  uint32_t markCount_ = 0;
};

}  // namespace ptxvk::runtime::suite
