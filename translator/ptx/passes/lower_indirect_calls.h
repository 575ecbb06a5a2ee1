#pragma once

#include "translator/ptx/ir/module.h"

namespace ptxvk::passes {

/// The functions whose address is taken and whose parameters have the sizes of an indirect call's.
std::vector<ir::FunctionId> possibleCallees(const ir::Module& module, const ir::Instruction& call);

/// Turns the address of a function into a number.
///
/// Needs: the function ids of the whole module.
void numberFunctionAddresses(ir::Function& function);

/// Turns each indirect call into guarded direct calls of its possible callees.
void expandIndirectCalls(const ir::Module& module, ir::Function& function);

/// The same, but the calls of one shape share a function that makes the choice. PhysX has kernels
/// with a hundred such calls.
///
/// Needs: `promoteParameters`.
/// Leaves: every call is direct.
void addDispatchers(ir::Module& module);

}  // namespace ptxvk::passes
