#pragma once

#include <cstdint>

namespace ptxvk::ir {
struct Function;
struct Module;
}  // namespace ptxvk::ir

namespace ptxvk::passes {

/// Gives a parameter whose address is taken a copy in local memory. An address that only leads to
/// loads at known offsets is folded into them instead, and needs no copy. A kernel's parameter of
/// more than `mostCopiedBytes` is indexed in place if it can be, and else copied by a loop.
///
/// Needs: `splitWebs`.
/// Leaves: but for those, `.param` variables appear only in calls and as `[name+offset]` in
/// `ld.param` and `st.param`.
void spillAddressedParameters(ir::Module& module, ir::Function& function, uint64_t mostCopiedBytes);

}  // namespace ptxvk::passes
