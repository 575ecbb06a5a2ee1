#pragma once

#include "runtime/files/inputs.h"

namespace ptxvk::games {

/// Translates the kernels of a game's libraries as the CUDA driver would when the game runs.
class KernelCheck {
 public:
  /// With no usable device it translates for the portable target, and cannot warm the cache.
  explicit KernelCheck(bool warmsCache);

  /// Its name, or else empty.
  [[nodiscard]] const std::string& device() const { return device_; }
  [[nodiscard]] const std::string& whyNoDevice() const { return whyNoDevice_; }

  struct Result {
    size_t kernelCount = 0;
    /// The diagnostics of each kernel that is refused.
    std::vector<std::string> refusals;
  };
  [[nodiscard]] Result run(runtime::Input input) const;

 private:
  /// Empty if it translates.
  [[nodiscard]] std::string refusalOf(const runtime::Program& program,
                                      std::string_view kernel) const;

  std::string device_;
  std::string whyNoDevice_;
  Target target_;
  TranslationOptions options_;
  runtime::Cache cache_;
};

}  // namespace ptxvk::games
