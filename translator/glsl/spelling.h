#pragma once

#include <string>

#include "translator/shader/ir/module.h"

// How GLSL spells the shader IR's types and constants.
namespace ptxvk::glsl {

/// `uint`, `vec4` and so on.
std::string_view nameOf(shader::Type type);

/// The `buffer_reference` type, or the array of shared memory, that a `Reference` goes through.
std::string containerOf(const shader::Instruction& reference);
/// `coherent ` and the like, for a reference into a buffer.
std::string_view qualifiersOf(const shader::Instruction& reference);

/// What goes before and after an expression to give its bits another type.
std::pair<std::string, std::string> bitcast(shader::Type from, shader::Type to);

std::string literal(uint64_t bits, shader::Type type);

}  // namespace ptxvk::glsl
