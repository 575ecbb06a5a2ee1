#include "runtime/cuda/log_destination.h"

#include <cstdlib>

namespace ptxvk::cuda {

LogDestination openLog() {
  const char* path = std::getenv("PTXVK_LOG");
  if (path == nullptr || *path == '\0') return {};
  if (std::FILE* file = std::fopen(path, "a")) return {file, true};
  std::fprintf(stderr, "ptxvk: cannot write PTXVK_LOG, %s, so the log follows here\n", path);
  return {stderr, true};
}

}  // namespace ptxvk::cuda
