#pragma once

#include "translator/ptx/analysis/memory_order.h"

namespace ptxvk::analysis {

/// The products with which a math library moves a float into or out of the subnormal range: those
/// by a power of two that is far from 1, or that was put together from an exponent.
InstructionSet findScalings(const ir::Module& module);

}  // namespace ptxvk::analysis
