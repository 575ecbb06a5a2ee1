#pragma once

#include "tools/compare/results.h"

namespace ptxvk::compare {

/// The HTML table that leads a report: each kernel with its worst errors in all the cases, from
/// the worst kernel to the best.
std::string kernelTableOf(const SuiteResult& results);

}  // namespace ptxvk::compare
