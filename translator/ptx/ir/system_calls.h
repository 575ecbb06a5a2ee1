#pragma once

#include "translator/ptx/ir/module.h"

// The functions that a module declares and the runtime provides.
namespace ptxvk::ir {

enum class SystemCall : uint8_t { None, Print, FailAssertion, Allocate, Free };

inline SystemCall systemCallOf(const Function& function) {
  const auto is = [&](std::string_view name, size_t parameters, size_t results) {
    return function.blocks.empty() && function.errors.empty() && function.name == name &&
           function.parameters.size() == parameters && function.results.size() == results;
  };
  return is("vprintf", 2, 1)        ? SystemCall::Print
         : is("__assertfail", 5, 0) ? SystemCall::FailAssertion
         : is("malloc", 1, 1)       ? SystemCall::Allocate
         : is("free", 1, 0)         ? SystemCall::Free
                                    : SystemCall::None;
}

}  // namespace ptxvk::ir
