#pragma once

#include "runtime/suite/runner.h"
#include "tools/compare/lockstep.h"
#include "tools/compare/results.h"

namespace ptxvk::compare {

/// The name of the interpreter as a device.
inline constexpr std::string_view kReferenceDevice = "reference";

using Listener = std::function<void(std::string_view)>;

/// For any kind of device. The listeners are those of the reference's settings.
std::unique_ptr<runtime::suite::Executor> openExecutor(const runtime::Options& options,
                                                       Listener warn, Listener reportRace);
runtime::suite::Runner openDevice(const runtime::Options& options, Listener warn = {},
                                  Listener reportRace = {});

struct Settings {
  runtime::Options options;
  /// Another device, or nothing for the stored references.
  std::optional<runtime::Options> against{};
  /// The stored references decide wherever a case has them.
  bool isOtherOnlyForTraces = false;
  bool acceptsRaces = false;
  bool traces = false;
  bool keepsListings = false;
};

/// Judges cases on one device.
class Comparison {
 public:
  explicit Comparison(const Settings& settings);

  [[nodiscard]] std::string deviceName() const { return own_.deviceName(); }
  /// Empty for the stored references.
  [[nodiscard]] std::string otherName() const {
    return other_ && !settings_.isOtherOnlyForTraces ? other_->deviceName() : "";
  }

  /// A trace needs both versions to be the same.
  CaseResult compare(Versions cases);
  CaseResult compare(const runtime::suite::Case& testCase) { return compare({testCase, testCase}); }

 private:
  runtime::suite::Runner open(const runtime::Options& options);
  /// Moves what the reference has reported so far into a result.
  void takeFindings(CaseResult& result, bool racesFail);
  void compareWithStored(const runtime::suite::Case& testCase, CaseResult& result);
  void compareDevices(Versions cases, CaseResult& result);
  /// For a case that differs from its stored references.
  void addTrace(const runtime::suite::Case& testCase, CaseResult& result);

  const Settings settings_;
  std::vector<std::string> warnings_;
  std::vector<std::string> races_;
  runtime::suite::Runner own_;
  std::optional<runtime::suite::Runner> other_;
};

}  // namespace ptxvk::compare
