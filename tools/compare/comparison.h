#pragma once

#include "runtime/suite/runner.h"
#include "tools/compare/lockstep.h"
#include "tools/compare/results.h"

namespace ptxvk::compare {

/// The name of the interpreter as a device.
inline constexpr std::string_view kReferenceDevice = "reference";

/// A runner for any kind of device. `warn` receives the reference's warnings, and may be empty.
runtime::suite::Runner openDevice(const runtime::Options& options,
                                  std::function<void(std::string_view)> warn = {});

struct Settings {
  runtime::Options options;
  /// Another device, or nothing for the stored references.
  std::optional<runtime::Options> against{};
  bool traces = false;
  bool keepsListings = false;
};

/// Judges cases on one device.
class Comparison {
 public:
  explicit Comparison(const Settings& settings);

  [[nodiscard]] std::string deviceName() const { return own_.deviceName(); }
  /// Empty for the stored references.
  [[nodiscard]] std::string otherName() const { return other_ ? other_->deviceName() : ""; }

  CaseResult compare(const runtime::suite::Case& testCase);

 private:
  void compareWithStored(const runtime::suite::Case& testCase, CaseResult& result);
  void compareDevices(const runtime::suite::Case& testCase, runtime::suite::Runner& other,
                      CaseResult& result);
  void markOrderDependent(const runtime::suite::Case& testCase, const Lockstep& sides,
                          std::span<Difference> differences);

  const Settings settings_;
  std::vector<std::string> warnings_;
  runtime::suite::Runner own_;
  std::optional<runtime::suite::Runner> other_;
};

}  // namespace ptxvk::compare
