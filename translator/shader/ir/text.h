#pragma once

#include <string>

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// `u32`, or `f32x4` for a vector.
std::string spell(Type type);

/// The text form, which has a line for each instruction:
///
///     %2 = load.global f32 #16 (argument u32 #4)
///     %3 = intrinsic f32 @ptxTanh %2
///     if %1 {
///
/// That is the operation and its flags, its type unless it gives no value, `#` and its immediate,
/// `@` and its name, and its operands. A constant is written as `u32:16`, and another leaf in
/// parentheses.
std::string toText(const Module& module);

}  // namespace ptxvk::shader
