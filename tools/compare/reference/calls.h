#pragma once

#include "tools/compare/reference/thread.h"

namespace ptxvk::reference {

/// Gives the lanes of a warp their storage for the kernel itself.
std::shared_ptr<const Frame> enterKernel(WarpState& warp, uint32_t lanes);

/// Makes the call at `step` for lanes that agree on the callee. Returns the callee's frame, or null
/// if the function is the runtime's and has returned already.
std::shared_ptr<const Frame> enterCall(WarpState& warp, const std::shared_ptr<const Frame>& caller,
                                       StepIndex step, uint32_t lanes);

/// Hands a function's results to its caller.
void leaveCall(WarpState& warp, const Frame& frame, uint32_t lanes);

}  // namespace ptxvk::reference
