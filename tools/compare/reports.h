#pragma once

#include <string>
#include <vector>

#include "tools/compare/difference.h"
#include "translator/target.h"

namespace ptxvk::compare {

struct CaseResult {
  std::string name;
  /// Why it could not run, or empty.
  std::string error;
  std::vector<Difference> differences{};

  [[nodiscard]] bool passed() const;
};

struct SuiteResult {
  std::string suite;
  std::string device;
  MathMode math;
  std::vector<CaseResult> cases{};

  [[nodiscard]] size_t failures() const;
};

std::string toText(const SuiteResult& results);
std::string toJson(const SuiteResult& results);
std::string toJunit(const SuiteResult& results);
std::string toHtml(const SuiteResult& results);

}  // namespace ptxvk::compare
