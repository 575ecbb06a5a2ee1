#pragma once

#include "tools/development/random/writer.h"

// What surrounds the random statements of a function, and how one is called.
namespace ptxvk::random {

/// A function takes a value, the checksum, how deep it may recurse and a generic pointer, and
/// returns the checksum.
enum class Convention : uint8_t { Scalars, Structure, Registers };

/// Without a body. It may use `numbered` registers `%n`.
Function emptyKernel(Writer& writer, uint32_t numbered);
Function emptyFunction(Writer& writer, const std::string& name, Convention convention,
                       uint32_t numbered);

/// The pattern of a call. If `callee` is a register, `prototype` is a label that is not yet used.
std::string callOf(Convention convention, const std::string& guard, const std::string& callee,
                   const std::string& depth, const std::string& prototype = "");

std::vector<Provision> moduleVariables(Writer& writer, uint32_t threads);

}  // namespace ptxvk::random
