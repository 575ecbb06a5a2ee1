#pragma once

#include <map>

#include "tools/compare/reference/executor.h"

namespace ptxvk::compare {

/// Tells what a kernel stores, from the instructions that computed it. A store's own type does not
/// say: compilers move a structure of floats and integers as a vector of either.
class StoredTypes {
 public:
  /// The type of each of the equal parts of what an access has written. `B32` or `B64` if it came
  /// through memory, and may be a float.
  ir::Type of(const reference::Access& access);

 private:
  /// All the ways that a register gets a value.
  struct Origin {
    ir::Type real = ir::Type::None;
    bool isInteger = false;
    bool isUnknown = false;

    bool operator==(const Origin&) const = default;
    void add(const Origin& other);
  };

  static Origin originOf(const ir::Instruction& instruction, const std::vector<Origin>& registers);
  const std::vector<Origin>& originsIn(const ir::Function& function);

  std::map<const ir::Function*, std::vector<Origin>> origins_;
};

}  // namespace ptxvk::compare
