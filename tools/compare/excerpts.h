#pragma once

#include "runtime/suite/runner.h"
#include "tools/compare/results.h"

namespace ptxvk::compare {

/// An instruction of a case's module, and the kernel that ran it.
struct TracedInstruction {
  const runtime::Program& program;
  const std::string& kernel;
  const ir::Function& function;
  const ir::Instruction& instruction;
};

/// The instruction in the PTX, in the GLSL if `device` runs any, and in the CUDA source if the PTX
/// names files that are at hand.
std::vector<Excerpt> excerptsOf(const TracedInstruction& traced, runtime::suite::Runner& device,
                                const runtime::suite::Case& testCase);

}  // namespace ptxvk::compare
