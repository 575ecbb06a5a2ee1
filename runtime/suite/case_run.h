#pragma once

#include <set>

#include "runtime/suite/executor.h"
#include "runtime/suite/relocation.h"

namespace ptxvk::runtime::suite {

/// A case whose resources are on a device, where its module is loaded. Any call may throw
/// `std::runtime_error`.
class CaseRun {
 public:
  CaseRun(Executor& executor, const Case& testCase);

  [[nodiscard]] Executor& executor() const { return executor_; }
  [[nodiscard]] uint64_t pointerTo(const std::string& buffer) const { return pointers_.at(buffer); }

  /// Runs some of the case's launches, and waits. With `isTimed`, returns the device's seconds in
  /// the timed ones, for each kernel.
  std::map<std::string, double> launch(std::span<const Launch> steps, bool isTimed = false);

  /// What a buffer, image or variable holds on the device.
  Bytes read(const Expectation& which);
  void write(const Expectation& which, const Bytes& bytes);
  /// One for each expectation, with pointers as they were when the case was captured.
  std::vector<Bytes> results();

 private:
  struct Packed {
    Bytes bytes;
    uint32_t alignment = 1;
  };

  void createBuffers();
  void createImages();
  void announce(std::string_view action, const std::set<std::string>& kernels) const;
  [[nodiscard]] const ir::Variable* reference(const std::string& name, ir::Type type) const;
  [[nodiscard]] Packed pack(const Value& value) const;
  [[nodiscard]] std::vector<Bytes> argumentsOf(const Launch& step) const;

  Executor& executor_;
  const ir::Module& module_;
  const Case& case_;
  std::map<std::string, uint64_t> pointers_;
  std::map<std::string, Surfaces> surfaces_;
  std::map<std::string, uint64_t> textures_;
  /// Empty unless the case is a 64-bit capture.
  Relocation fromCapture_;
  Relocation toCapture_;
};

}  // namespace ptxvk::runtime::suite
