#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// The effect that ends a kernel whose accesses are watched.
inline constexpr std::string_view kReportStrays = "ptxReportStrays";

/// Turns each pointer into a `Reference`: a device address that is clamped to the pool, moved to
/// pinned memory or watched as the options say, or an element of the shared or local array.
///
/// Needs: `legalizeAccesses`.
/// Leaves: loads and stores take a reference, and atomics are effects.
void lowerAddresses(Module& module, const Target& target, const TranslationOptions& options);

}  // namespace ptxvk::shader
