#pragma once

#include <string>
#include <vector>

#include "translator/target/target.h"

namespace ptxvk::doctor {

/// Descriptions, for `ptxvk doctor`, of which PTX features a target runs natively, which ptxvk
/// emulates on it, and which are refused.
struct Abilities {
  std::vector<std::string> native;
  std::vector<std::string> emulated;
  std::vector<std::string> refused;
};

Abilities abilitiesOf(const Target& target);

}  // namespace ptxvk::doctor
