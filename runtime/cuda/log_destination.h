#pragma once

#include <cstdio>

namespace ptxvk::cuda {

struct LogDestination {
  std::FILE* file = stderr;
  bool takesDetails = false;
  /// Problems go to standard error too.
  bool echoesProblems = false;
};

/// Opens the file that `PTXVK_LOG` names. Without that variable, the log is standard error on
/// Linux, and `ptxvk.log` next to the program on Windows. The file is opened for appending, because
/// several libraries and processes share it.
LogDestination openLog();

}  // namespace ptxvk::cuda
