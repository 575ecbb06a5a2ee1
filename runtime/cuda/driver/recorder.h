#pragma once

#include <functional>

#include "runtime/capture/capture.h"
#include "runtime/capture/capture_settings.h"

namespace ptxvk::cuda {

class Call;
struct Function;

/// Saves a program's launches as a suite. Each launch becomes one case, with all the memory that it
/// could read.
class Recorder {
 public:
  /// The contents of each block and the type that they appear to have, keyed by the block's id.
  using Memory = std::map<uint64_t, std::pair<runtime::Bytes, ir::Type>>;

  explicit Recorder(runtime::CaptureSettings settings) : settings_(std::move(settings)) {}

  /// Counts a launch, and says whether to save it.
  bool wants(std::string_view kernel);

  /// Call this when the program ends. If no launch matched the filter, it says so in the log.
  void reportIfEmpty() const noexcept;

  /// Calls `launch`, and waits for the device before and after. If the capture cannot be written,
  /// that is logged, and the program goes on without one.
  void record(Call& call, Function& function, const runtime::LaunchShape& shape,
              std::span<const uint8_t> arguments, const std::function<void()>& launch);

 private:
  Memory memory_;
  runtime::CaptureSettings settings_;
  uint64_t launchCount_ = 0;
  /// The names of the kernels that were launched before the first match, for `reportIfEmpty`.
  std::set<std::string, std::less<>> passedOver_;
  std::optional<runtime::suite::Capture> capture_;
};

}  // namespace ptxvk::cuda
