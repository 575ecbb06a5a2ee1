#pragma once

#include "translator/ptx/ir/module.h"

// The functions that a module declares and the runtime provides.
namespace ptxvk::ir {

inline bool isPrint(const Function& function) {
  return function.blocks.empty() && function.name == "vprintf" && function.parameters.size() == 2 &&
         function.results.size() == 1;
}

inline bool isAssertionFailure(const Function& function) {
  return function.blocks.empty() && function.name == "__assertfail" &&
         function.parameters.size() == 5;
}

}  // namespace ptxvk::ir
