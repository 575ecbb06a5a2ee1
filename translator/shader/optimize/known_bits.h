#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Tells which bits of an integer may be set. That is also the most that it can be.
class KnownBits {
 public:
  KnownBits(const Module& module, const Function& function)
      : module_(module), function_(function) {}

  /// Call it for each instruction in order. One that it has not seen may be anything.
  void learn(ValueId id);
  [[nodiscard]] uint64_t possible(ValueId id) const;

 private:
  [[nodiscard]] uint64_t derive(const Instruction& instruction) const;

  const Module& module_;
  const Function& function_;
  /// The complements, so that zero says nothing.
  std::vector<uint64_t> zeros_;
};

}  // namespace ptxvk::shader
