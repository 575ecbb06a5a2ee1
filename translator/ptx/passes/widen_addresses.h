#pragma once

#include <cstdint>
#include <vector>

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Turns a 32-bit module into a 64-bit one whose global accesses are offsets from the pool's
/// address, which each function gains as its first parameter.
///
/// Pointers stay 32 bits wide in registers and memory, so structure layouts survive. The
/// displacement is added before widening, because legacy code may rely on wraparound.
///
/// A 32-bit pointer cannot reach a variable outside the pool. One that needs to be reached that
/// way is accessed at `variablesAt` plus its offset instead; those are returned.
///
/// Needs: `dropRefusedFunctions` and `resolveAddressSpaces`.
std::vector<uint32_t> widenAddresses(ir::Module& module, uint32_t variablesAt);

}  // namespace ptxvk::passes
