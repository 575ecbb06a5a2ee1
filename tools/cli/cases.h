#pragma once

#include "runtime/suite/runner.h"
#include "tools/cli/commands.h"

// What the commands that run a suite share.

namespace ptxvk::cli {

/// Prints its warnings, and throws if it has no case.
runtime::suite::Suite readSuite(const SuiteArguments& arguments,
                                runtime::suite::References references);

/// Those that `--filter` picks. Throws if there are none.
std::vector<runtime::suite::Case> selected(const SuiteArguments& arguments,
                                           std::vector<runtime::suite::Case> cases);

/// With `--json`, what kernels print goes to standard error.
runtime::Options optionsOf(const SuiteArguments& arguments);
/// For the device to compare with, as it is.
runtime::Options optionsAgainst(const SuiteArguments& arguments, const std::string& device);

/// Prints the reference's warnings as they come.
runtime::suite::Runner openWithWarnings(const SuiteArguments& arguments);

}  // namespace ptxvk::cli
