#pragma once

#include "tools/compare/reference/thread.h"

namespace ptxvk::reference {

/// An address in the terms of the buffer or variable that it is in, or is nearest to, such as
/// "byte 400 of the buffer 'x', which has 400 bytes". Empty if none is near.
std::string nameOfPlace(const Launch& launch, ir::Space space, uint64_t address);

}  // namespace ptxvk::reference
