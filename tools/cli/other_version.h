#pragma once

#include "tools/cli/commands.h"

// The other side of `compare --against-module`, `--against-kernel` and `--against-math`.
namespace ptxvk::cli {

bool asksForOtherVersion(const CompareArguments& choices);

/// The cases with the other module and kernel in place of their own. Throws `InputError` if the
/// choices do not fit them.
std::vector<runtime::suite::Case> otherVersionsOf(std::vector<runtime::suite::Case> cases,
                                                  const CompareArguments& choices);

/// To follow the other device's name, such as " with old.ptx and fast math". It may be empty.
std::string describeOtherVersion(const CompareArguments& choices);

}  // namespace ptxvk::cli
