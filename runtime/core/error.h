#pragma once

#include <stdexcept>

namespace ptxvk::runtime {

/// A file or setting that cannot be used.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The pool has no room.
class PoolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A kernel that cannot be translated or launched as asked, or that faulted.
class KernelError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace ptxvk::runtime
