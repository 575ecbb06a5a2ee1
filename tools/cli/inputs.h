#pragma once

#include <functional>

#include "runtime/inputs.h"

namespace ptxvk::cli {

/// Calls `visit` on each module of each file, and returns the worst exit status. A file that cannot
/// be used is reported, and the others go on. Two modules may not have one name.
int forEachModule(const std::vector<std::string>& files,
                  const std::function<int(runtime::Input::Module&)>& visit);

}  // namespace ptxvk::cli
