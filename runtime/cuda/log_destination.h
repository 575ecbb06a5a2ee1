#pragma once

#include <cstdio>

namespace ptxvk::cuda {

struct LogDestination {
  std::FILE* file = stderr;
  bool takesDetails = false;
  /// Problems go to standard error too.
  bool echoesProblems = false;
};

/// The file that `PTXVK_LOG` names. Failing that, standard error on Linux, and `ptxvk.log` beside
/// the program on Windows. It is appended to, since several libraries and processes share it.
LogDestination openLog();

}  // namespace ptxvk::cuda
