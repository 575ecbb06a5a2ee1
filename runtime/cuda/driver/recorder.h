#pragma once

#include <functional>

#include "runtime/capture/capture.h"
#include "runtime/capture/capture_settings.h"

namespace ptxvk::cuda {

class Call;
struct Function;

/// Saves a program's launches as a suite, each as a case with all that it could read.
class Recorder {
 public:
  /// The bytes of each block and the type that they seem to have, by its id.
  using Memory = std::map<uint64_t, std::pair<runtime::Bytes, ir::Type>>;

  explicit Recorder(runtime::CaptureSettings settings) : settings_(std::move(settings)) {}

  /// Counts a launch, and says whether to save it.
  bool wants(std::string_view kernel);

  /// For the program's end: says so in the log if no launch was wanted.
  void reportIfEmpty() const noexcept;

  /// Calls `launch`, and waits for the device before and after. If the capture cannot be written,
  /// that is logged, and the program goes on without one.
  void record(Call& call, Function& function, const runtime::LaunchShape& shape,
              std::span<const uint8_t> arguments, const std::function<void()>& launch);

 private:
  Memory memory_;
  runtime::CaptureSettings settings_;
  uint64_t launchCount_ = 0;
  /// Those launched, until one is wanted.
  std::set<std::string, std::less<>> passedOver_;
  std::optional<runtime::suite::Capture> capture_;
};

}  // namespace ptxvk::cuda
