#pragma once

#include "tools/compare/lockstep.h"

namespace ptxvk::compare {

/// How a case's results differ from its stored references, once all its launches have run.
std::vector<Difference> judgeResults(const runtime::suite::Case& testCase,
                                     runtime::suite::CaseRun& run);

/// How the two sides differ in each resource that their latest launch changed. If one of them is
/// the `reference`, it decides what the order of atomics explains.
std::vector<Difference> judgeLaunch(const Lockstep& lockstep, const Lockstep::Side* reference);

}  // namespace ptxvk::compare
