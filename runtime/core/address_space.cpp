#include "runtime/core/address_space.h"

#ifndef _WIN32
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#endif

namespace ptxvk::runtime {

uint64_t unusedAddressSpace() {
#ifndef _WIN32
  rlimit limit{};
  uint64_t pages = 0;
  if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
      std::ifstream("/proc/self/statm") >> pages)
    return limit.rlim_cur - std::min<uint64_t>(limit.rlim_cur, pages * getpagesize());
#endif
  return UINT64_MAX;
}

}  // namespace ptxvk::runtime
