#pragma once

#include <deque>
#include <set>

#include "runtime/context.h"
#include "runtime/module.h"
#include "runtime/suite/executor.h"
#include "runtime/textures.h"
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
  uint64_t create(const std::string& name, const Buffer& buffer) override;
  uint64_t create(const std::string& name, const Image& image,
                  const ir::Variable* reference) override;
  uint64_t create(const std::string& name, const Texture& texture,
                  const ir::Variable* reference) override;
  void writeVariable(const std::string& name, const Bytes& bytes) override;
  void prepare(const std::string& kernel) override;
  void launch(const std::string& kernel, const LaunchShape& shape,
              const std::vector<Bytes>& arguments) override;
  void markTime() override;
  std::vector<double> finish() override;
  Bytes read(const Expectation& result) override;

 protected:
  Context& context() { return context_; }
  /// The arguments in their places. The next call overwrites them.
  const Bytes& layOut(const std::string& kernel, const std::vector<Bytes>& arguments);

 private:
  uint64_t bind(const HandleOwner& resource, const ir::Variable* reference);

  Context context_;
  std::unique_ptr<Module> module_;
  std::map<std::string, Allocation> buffers_;
  std::map<std::string, runtime::Image> images_;
  std::map<std::string, runtime::Texture> textures_;
  std::set<std::string> bound_;
  Bytes parameters_;
  std::deque<vulkan::Timestamps> marks_;
  uint32_t markCount_ = 0;
};

}  // namespace ptxvk::runtime::suite
