#pragma once

#include "runtime/suite/runner.h"
#include "tools/cli/commands.h"
#include "tools/compare/isolation/worker.h"

// What the commands that run a suite share.

namespace ptxvk::cli {

/// Prints its warnings, and throws if it has no case.
runtime::suite::Suite readSuite(const SuiteArguments& arguments,
                                runtime::suite::References references);

/// Those that `--filter` picks. Throws if there are none, or if an argument is of the wrong kind.
std::vector<runtime::suite::Case> selected(const SuiteArguments& arguments,
                                           std::vector<runtime::suite::Case> cases);

/// With `--json`, what kernels print goes to standard error.
runtime::Options optionsOf(const SuiteArguments& arguments,
                           const isolation::Worker::Announce& announce);
/// For the device to compare with, as it is.
runtime::Options optionsAgainst(const SuiteArguments& arguments, const std::string& device,
                                const isolation::Worker::Announce& announce);

/// One whose replies are the cases' outcomes. It prints the reference's warnings as they come.
isolation::Worker startRunning(const SuiteArguments& arguments,
                               const std::vector<runtime::suite::Case>& cases);

/// The exit status, once the worker has closed its devices.
int finish(isolation::Worker& worker, size_t failures);

}  // namespace ptxvk::cli
