#pragma once

#include "runtime/suite/runner.h"
#include "tools/compare/results.h"

namespace ptxvk::compare {

/// Finds where a difference began, by running the case up to its launch again with each result
/// recorded. `source` is the case's module. With `quotesCode`, the result has its context.
Divergence trace(runtime::suite::Runner& own, runtime::suite::Runner& other,
                 const runtime::suite::Case& testCase, const SourceFile& source,
                 const Difference& difference, bool quotesCode);

}  // namespace ptxvk::compare
