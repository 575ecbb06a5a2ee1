#pragma once

#include <optional>
#include <span>

#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {

/// The instructions that write each register of a function.
class Definitions {
 public:
  struct Site {
    const ir::Instruction* instruction;
    ir::BlockId block;
  };

  explicit Definitions(const ir::Function& function);

  [[nodiscard]] std::span<const Site> of(ir::RegisterId id) const {
    return std::span(sites_).subspan(starts_[id], starts_[id + 1] - starts_[id]);
  }
  /// The one instruction that writes a register, or null.
  [[nodiscard]] const ir::Instruction* onlyOne(const ir::Operand& operand) const;
  /// What a register is a copy of, or else the operand itself.
  [[nodiscard]] const ir::Operand& original(const ir::Operand& operand) const;
  [[nodiscard]] std::optional<uint64_t> constant(const ir::Operand& operand) const;
  /// The instructions whose results may reach an operand through copies alone. A copy of what is no
  /// register is one of them.
  [[nodiscard]] std::vector<const ir::Instruction*> producers(const ir::Operand& operand) const;

 private:
  std::vector<uint32_t> starts_;
  std::vector<Site> sites_;
};

}  // namespace ptxvk::analysis
