#pragma once

#if PTXVK_IS_SANITIZED
#include <sanitizer/lsan_interface.h>
#endif

namespace ptxvk::test {

/// Replaces the check at exit. The runtime's primary context outlives `main`, but the validation
/// layer's table of its objects does not, so by then they would look lost.
inline void checkForLeaks() {
#if PTXVK_IS_SANITIZED
  __lsan_do_leak_check();
#endif
}

}  // namespace ptxvk::test
