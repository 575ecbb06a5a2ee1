#pragma once

#include <optional>
#include <span>

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// The bits that an instruction gives for those of its operands. Nothing if it computes with floats
/// or vectors, if it is not pure, or if its result is undefined.
std::optional<uint64_t> evaluate(const Function& function, const Instruction& instruction,
                                 std::span<const uint64_t> operands);

}  // namespace ptxvk::shader
