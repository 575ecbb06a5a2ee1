#pragma once

#include <map>

#include "translator/ptx/ir/module.h"

namespace ptxvk::starter {

/// What a kernel does with a pointer, a handle or a reference.
struct Usage {
  enum class Kind : uint8_t { Pointer, Texture, Surface };

  Kind kind = Kind::Pointer;
  /// Of the first access.
  ir::Type element = ir::Type::None;
  uint32_t dimensions = 1;
  bool isLayered = false;
  bool isCube = false;
  bool isSampled = false;
  bool isWritten = false;
};

/// A variable or parameter, and a byte offset in it.
using Origin = std::pair<ir::VariableId, uint64_t>;

/// Follows parameters through moves and sums to the accesses that they address. What only a device
/// function uses is not found.
std::map<Origin, Usage> findUsage(const ir::Module& module, const ir::Function& kernel);

}  // namespace ptxvk::starter
