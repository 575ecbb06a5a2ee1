#pragma once

#include <vector>

#include "translator/ptx/ir/types.h"
#include "translator/shader/ir/types.h"

namespace ptxvk::ir {
struct Function;
}

namespace ptxvk::shader {

/// The unsigned type that holds the bits of a PTX type, or `kBool`.
Type bitsTypeOf(ir::Type type);
/// The type in which a shader computes with it. Halves stay bits.
Type naturalTypeOf(ir::Type type);

/// Chooses the type of each register's variable: its bits, or a float where that is how it is
/// mostly used.
std::vector<Type> chooseRegisterTypes(const ir::Function& function);

}  // namespace ptxvk::shader
