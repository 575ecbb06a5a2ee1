#pragma once

#include "translator/target.h"

namespace ptxvk::vulkan {
class Queue;
}

namespace ptxvk::runtime {

/// Runs a small shader to fill in the target's float behaviour, which Vulkan does not report.
void probeFloats(vulkan::Queue& queue, Target& target);

}  // namespace ptxvk::runtime
