#pragma once

#include "runtime/files/inputs.h"

namespace ptxvk::games {

/// Translates the kernels of a game's libraries as the CUDA driver would when the game runs.
class KernelCheck {
 public:
  /// If there is no usable device, kernels are translated for the portable target, and nothing is
  /// put in the cache.
  explicit KernelCheck(bool warmsCache);

  /// The device's name, or an empty string if there is no usable device.
  [[nodiscard]] const std::string& device() const { return device_; }
  [[nodiscard]] const std::string& whyNoDevice() const { return whyNoDevice_; }

  struct Result {
    size_t kernelCount = 0;
    /// The diagnostics of each kernel that is refused.
    std::vector<std::string> refusals;
  };
  [[nodiscard]] Result run(runtime::Input input) const;

 private:
  /// Returns the diagnostics for a kernel that is refused, or an empty string if it translates.
  [[nodiscard]] std::string refusalOf(const runtime::Program& program,
                                      std::string_view kernel) const;

  std::string device_;
  std::string whyNoDevice_;
  Target target_;
  TranslationOptions options_;
  runtime::Cache cache_;
};

}  // namespace ptxvk::games
