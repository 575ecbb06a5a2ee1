#pragma once

#include <span>

#include "translator/diagnostic.h"

namespace ptxvk {

/// Makes one module of several. Its text is theirs, one after the other, each under a comment with
/// its name. The parser takes each `.version` for the start of a unit and resolves the names
/// between them, so whatever stores or reads a module's text serves linked ones too.
SourceFile link(std::span<const SourceFile> units);

/// The names that are defined twice, and those that a kernel in the first `checkedBytes` needs and
/// no unit defines.
Diagnostics findLinkErrors(std::string_view linked, size_t checkedBytes);

/// The reverse of `link`. A module that was not linked is its own only unit.
std::vector<SourceFile> unitsOf(const SourceFile& module);

}  // namespace ptxvk
