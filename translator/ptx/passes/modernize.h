#pragma once

namespace ptxvk::ir {
struct Module;
}

namespace ptxvk::passes {

/// Spells out what old targets leave implicit: sm_1x flushes f32 subnormals, PTX 1.3 has no
/// rounding modifiers, and `map_f64_to_f32` demotes double precision.
///
/// Leaves: a module that means the same on sm_20, with PTX 2.3, or on anything later.
void modernize(ir::Module& module);

}  // namespace ptxvk::passes
