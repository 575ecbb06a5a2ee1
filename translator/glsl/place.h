#pragma once

#include "translator/glsl/thread.h"

namespace ptxvk::glsl {

/// A GLSL type that memory can be seen as.
struct Cell {
  std::string name;
  uint32_t bytes;

  static Cell of(Scalar type, size_t length = 1) {
    return {vectorName(type, length), (isWide(type) ? 8U : 4U) * static_cast<uint32_t>(length)};
  }
  /// An 8- or 16-bit integer.
  static Cell narrow(uint32_t bytes) { return {bytes == 1 ? "uint8_t" : "uint16_t", bytes}; }
};

/// The `uint` lvalue that holds a byte of the thread's local memory.
std::string localWord(const Thread& thread, const std::string& address);

/// The global, constant, shared or local memory that an instruction's address operand names.
class Place {
 public:
  explicit Place(Thread& thread)
      : Place(thread, *thread.instruction.address(), thread.instruction.space()) {}
  Place(Thread& thread, const ir::Operand& address, ir::Space space);

  [[nodiscard]] bool isInBuffer() const;
  /// Whether the target can access it as one `cell`. Single words always work.
  [[nodiscard]] bool offers(const Cell& cell) const;
  /// An lvalue at the address, which is aligned for `cell`.
  std::string as(const Cell& cell);

  /// Evaluates the address now. Call it before several accesses, or a write to its register.
  void pin();
  /// The `uint` lvalue that holds the byte at the address, or the one `index` words later.
  std::string word(size_t index = 0);
  /// Where the addressed byte starts within its word, as an `int` expression.
  [[nodiscard]] std::string bitInWord() const;

 private:
  std::string lvalue(const Cell& cell, const std::string& address);
  [[nodiscard]] std::string_view qualifiers() const;

  Thread& thread_;
  ir::Space space_;
  /// An offset into the pool or the space, or a device address.
  Value address_;
  bool isWatched_ = false;
};

}  // namespace ptxvk::glsl
