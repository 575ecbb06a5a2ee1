#pragma once

#include <algorithm>

#include "tools/compare/difference.h"
#include "translator/target/target.h"

namespace ptxvk::compare {

/// Some lines of code around one that matters.
struct Excerpt {
  std::string title;
  /// The number of the first line, or 0 if the lines have no numbers that a user knows.
  size_t firstLine = 0;
  std::vector<std::string> lines{};
  /// An index into `lines`.
  size_t marked = 0;
};

/// The first instruction of a launch whose result differs between two devices.
struct Divergence {
  struct Value {
    std::string name;
    /// On the device, and on the one that it is compared with.
    std::string found;
    std::string expected;
  };

  std::string kernel;
  /// What kind of difference it is. If none was found, this says so and `file` is empty.
  std::string remark;
  std::string file{};
  size_t line = 0;
  std::string instruction{};
  /// `file:line`, if the PTX has line information.
  std::string cudaLine{};
  std::array<uint32_t, 3> block{};
  std::array<uint32_t, 3> thread{};
  std::vector<Value> operands{};
  Value result{};
  /// The instruction in the PTX, the GLSL and the CUDA source, as far as those are at hand.
  std::vector<Excerpt> context{};
};

struct Listing {
  std::string kernel;
  size_t firstLine = 0;
  std::string ptx;
  std::string glsl;
};

struct CaseResult {
  std::string name;
  /// Why it could not run, or empty.
  std::string error{};
  std::vector<Difference> differences{};
  /// The reference's: races and uninitialised reads.
  std::vector<std::string> warnings{};
  /// Those between warps, where they fail the case.
  std::vector<std::string> races{};
  std::optional<Divergence> divergence{};
  std::vector<Listing> listings{};
  /// The symbols of those that it launches, each once.
  std::vector<std::string> kernels{};

  [[nodiscard]] bool passed() const {
    return error.empty() && races.empty() && std::ranges::none_of(differences, &Difference::fails);
  }
};

struct SuiteResult {
  std::string suite;
  std::string device;
  MathMode math;
  /// Empty for the suite's own references.
  std::string against{};
  std::vector<CaseResult> cases{};

  [[nodiscard]] size_t failures() const {
    return static_cast<size_t>(std::ranges::count(cases, false, &CaseResult::passed));
  }
};

}  // namespace ptxvk::compare
