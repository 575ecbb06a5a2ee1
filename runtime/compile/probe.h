#pragma once

#include "translator/target/target.h"

namespace ptxvk::vulkan {
class Queue;
}

namespace ptxvk::runtime {

class Cache;

/// Fills in the target's float behaviour, which Vulkan does not report. A small shader finds it
/// out, once for each driver.
void probeFloats(vulkan::Queue& queue, const Cache& cache, Target& target);

}  // namespace ptxvk::runtime
