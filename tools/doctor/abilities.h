#pragma once

#include <string>
#include <vector>

#include "translator/target/target.h"

namespace ptxvk::doctor {

/// How a target runs what PTX can ask for, in words.
struct Abilities {
  std::vector<std::string> native;
  std::vector<std::string> emulated;
  std::vector<std::string> refused;
};

Abilities abilitiesOf(const Target& target);

}  // namespace ptxvk::doctor
