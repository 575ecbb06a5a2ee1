#pragma once

#include <cstdint>
#include <vector>

namespace ptxvk {

namespace ir {
struct Module;
struct Variable;
}  // namespace ir

/// What a global or constant variable holds when its module is loaded.
struct InitialValue {
  /// Bytes that depend on where the module's block of variables is.
  struct Pointer {
    /// Where in the variable they go, and how many.
    uint64_t offset = 0;
    uint32_t size = 0;
    /// The byte of the pointer that comes first. Packed structures store one byte by byte.
    uint32_t firstByte = 0;
    /// What it points to, as an offset in the block.
    uint64_t target = 0;
  };

  /// The rest of the variable is zero.
  std::vector<uint8_t> bytes;
  std::vector<Pointer> pointers;

  /// The bytes, for a block that the module's pointer `block` points to.
  [[nodiscard]] std::vector<uint8_t> bytesAt(uint64_t block) const;
};

InitialValue initialValueOf(const ir::Module& module, const ir::Variable& variable);

}  // namespace ptxvk
