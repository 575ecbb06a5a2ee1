#pragma once

#include <set>

#include "translator/ptx/ir/module.h"

namespace ptxvk::passes {

/// Lets those of `candidates` that have one type and are never live at once share a variable. They
/// keep their ids, so that analyses still tell them apart.
///
/// It is for passes that send threads through one block and on to the place they came from. A
/// driver cannot tell which that is, and takes the registers of all the places to be live at once.
void coalesceRegisters(ir::Function& function, const std::set<ir::RegisterId>& candidates);

}  // namespace ptxvk::passes
