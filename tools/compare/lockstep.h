#pragma once

#include "runtime/suite/case_run.h"
#include "runtime/suite/runner.h"
#include "tools/compare/difference.h"

namespace ptxvk::compare {

/// A case as each side runs it. The two may differ in their module and in the kernels' names.
struct Versions {
  const runtime::suite::Case& own;
  const runtime::suite::Case& other;
};

/// One case on two devices, a launch at a time.
class Lockstep {
 public:
  /// The contents of each of `resources()`.
  using State = std::vector<runtime::Bytes>;

  struct Side {
    const runtime::suite::Case& testCase;
    runtime::suite::CaseRun& run;
    /// Of the latest launch.
    State before{};
    State after{};
  };

  /// Only the resources of the cases are followed, though the runs may have more.
  Lockstep(Versions cases, runtime::suite::CaseRun& own, runtime::suite::CaseRun& other);

  /// Runs a launch on both sides. Before that, it gives this side what the other has.
  void launch(size_t index);
  /// Gives both sides the inputs of the latest launch again.
  void rewind();
  void runLatest();
  [[nodiscard]] size_t latest() const { return latest_; }
  /// By the latest launch, on either side.
  [[nodiscard]] bool hasChanged(size_t resource) const;
  /// What this side should hold of a resource.
  [[nodiscard]] runtime::Bytes expectedOf(size_t resource) const;

  /// Every buffer and image, and each global variable that both modules have. One that the case
  /// does not expect has the loosest tolerance of those that it does.
  [[nodiscard]] const std::vector<runtime::suite::Expectation>& resources() const {
    return resources_;
  }
  [[nodiscard]] const Side& own() const { return own_; }
  [[nodiscard]] const Side& other() const { return other_; }
  /// Whether two values point to the same place, each on its side.
  [[nodiscard]] bool areSamePointer(uint64_t ownValue, uint64_t otherValue) const {
    return toOwn_(otherValue) == ownValue;
  }

 private:
  void listResources();
  [[nodiscard]] State read(const Side& side) const;

  Side own_;
  Side other_;
  std::vector<runtime::suite::Expectation> resources_;
  runtime::suite::Relocation toOwn_;
  size_t pointerBytes_;
  size_t latest_ = 0;
};

/// Sets a case up on both devices, as `Runner::with` does on one.
std::string withBoth(
    runtime::suite::Runner& own, runtime::suite::Runner& other, Versions cases,
    const std::function<void(runtime::suite::CaseRun&, runtime::suite::CaseRun&)>& work,
    const SourceFile* module = nullptr);

}  // namespace ptxvk::compare
