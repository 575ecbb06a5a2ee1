#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/suite/runner.h"

namespace ptxvk::bench {

struct Summary {
  double median = 0;
  /// The distance between the quartiles, as a share of the median.
  double spread = 0;
};

/// Of at least one sample.
Summary summarize(std::vector<double> samples);

/// The seconds that one run of a case spends in a kernel.
struct KernelTime {
  std::string kernel;
  size_t launches = 0;
  /// One for each side.
  std::vector<Summary> seconds{};

  [[nodiscard]] double ratio() const { return seconds[0].median / seconds[1].median; }
};

struct CaseTime {
  std::string name;
  /// Why it has no times: it did not run, or its results are wrong.
  std::string error{};
  std::vector<KernelTime> kernels{};
};

/// A device, and the case or its twin that it is to run.
struct Side {
  runtime::suite::Runner& runner;
  const runtime::suite::Case& testCase;
};

/// Runs each side once to warm up, and then `runs` times in turn, each time from fresh inputs. The
/// results of every run are checked against the case's references, or else the other side's.
CaseTime timeCase(const std::vector<Side>& sides, unsigned runs);

/// The case `NAME-64` for `NAME-32`, if there is one, and otherwise the case itself.
const runtime::suite::Case& wideTwinOf(const runtime::suite::Case& testCase,
                                       const std::vector<runtime::suite::Case>& suite);

struct Ratios {
  double geometricMean = 0;
  double worst = 0;
};

/// Over all kernels that were timed on two sides, if any was.
std::optional<Ratios> ratiosOf(const std::vector<CaseTime>& cases);

}  // namespace ptxvk::bench
