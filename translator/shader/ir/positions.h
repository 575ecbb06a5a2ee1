#pragma once

#include "translator/shader/ir/module.h"

namespace ptxvk::shader {

/// Numbers a function's instructions from 1 in the order of the text, to tell what lies between
/// two.
class Positions {
 public:
  explicit Positions(const Function& function);

  struct BlockInfo {
    /// The `If` or `Loop` that it belongs to, and the block which that is in.
    ValueId owner = kNoValue;
    BlockId parent{};
    uint32_t depth = 0;
    uint32_t loopDepth = 0;
  };

  [[nodiscard]] uint32_t of(ValueId id) const { return values_[indexOf(id)].position; }
  /// A position of its own, after all that is inside a construct.
  [[nodiscard]] uint32_t endOf(ValueId id) const { return values_[indexOf(id)].end; }
  [[nodiscard]] BlockId blockOf(ValueId id) const { return values_[indexOf(id)].block; }
  [[nodiscard]] const BlockInfo& operator[](BlockId id) const {
    return blocks_[static_cast<uint32_t>(id)];
  }
  [[nodiscard]] const std::vector<ValueId>& inOrder() const { return order_; }

  /// The last position that may run between a definition and a use at `position` of `block`. That
  /// is the end of any loop that holds the use and not the definition.
  [[nodiscard]] uint32_t horizon(ValueId definition, BlockId block, uint32_t position) const;
  /// Whether a variable is set strictly between two positions.
  [[nodiscard]] bool isSetBetween(uint64_t variable, uint32_t first, uint32_t last) const;

 private:
  struct ValueInfo {
    uint32_t position = 0;
    uint32_t end = 0;
    BlockId block{};
  };

  void number(BlockId block);

  const Function& function_;
  std::vector<ValueInfo> values_;
  std::vector<BlockInfo> blocks_;
  std::vector<ValueId> order_;
  std::vector<std::vector<uint32_t>> sets_;
  uint32_t count_ = 0;
};

/// Whether a sorted list has a position strictly between two others.
bool hasBetween(const std::vector<uint32_t>& positions, uint32_t first, uint32_t last);

}  // namespace ptxvk::shader
