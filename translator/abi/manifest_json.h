#pragma once

#include "translator/abi/manifest.h"

namespace ptxvk {

/// As docs/manifest.schema.json describes it.
std::string toJson(const Manifest& manifest);
/// Reads back what this version's `toJson` wrote, without the variables' initial values.
Manifest manifestFromJson(std::string_view text);

}  // namespace ptxvk
