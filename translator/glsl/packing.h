#pragma once

#include <span>

#include "translator/glsl/thread.h"

namespace ptxvk::glsl {

/// Packs operands of one type into 32-bit words, the first in the lowest bits.
std::vector<std::string> packWords(Thread& thread, std::span<const ir::Operand> parts);

/// The reverse. Each word is used more than once, so it should be a variable.
void unpackWords(Thread& thread, std::span<const ir::Operand> parts,
                 const std::vector<std::string>& words);

/// `vector.x`, `vector.y` and so on; a vector of one is itself.
std::vector<std::string> componentsOf(const std::string& vector, size_t length);

}  // namespace ptxvk::glsl
