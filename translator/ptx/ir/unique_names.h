#pragma once

#include <string>
#include <unordered_map>

namespace ptxvk::ir {

/// Hands out each name once; a repeated one gets a number.
class UniqueNames {
 public:
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    while (!repeats_.try_emplace(name, 1).second) {
      name = wanted + (wanted.ends_with('_') ? "" : "_") + std::to_string(++repeats_[wanted]);
    }
    return name;
  }

 private:
  std::unordered_map<std::string, unsigned> repeats_;
};

}  // namespace ptxvk::ir
