#pragma once

#include <map>
#include <set>
#include <tuple>

#include "translator/ptx/ir/module.h"

namespace ptxvk::analysis {

/// Where the host puts a texture's or surface's handle: in a variable or a kernel's parameter.
struct HandleOrigin {
  ir::VariableId variable = 0;
  uint64_t offset = 0;

  bool operator==(const HandleOrigin&) const = default;
  bool operator<(const HandleOrigin& other) const {
    return std::tie(variable, offset) < std::tie(other.variable, other.offset);
  }
};

/// Follows handles back through copies, selections and calls.
///
/// Needs: the parameters of functions are registers, and all calls are direct.
class HandleOrigins {
 public:
  explicit HandleOrigins(const ir::Module& module);

  /// All that a handle may be. Empty if it may be anything else, as when it is computed or is
  /// loaded through a pointer.
  [[nodiscard]] std::set<HandleOrigin> of(ir::FunctionId function, const ir::Operand& handle) const;

 private:
  using Register = std::pair<ir::FunctionId, ir::RegisterId>;
  /// What is assigned to a register.
  struct Sources {
    std::vector<Register> registers;
    std::vector<HandleOrigin> origins;
    bool hasOther = false;
  };

  void noteInstruction(ir::FunctionId function, const ir::Instruction& instruction);
  void noteLoad(ir::FunctionId function, const ir::Instruction& load);
  void noteCall(ir::FunctionId caller, const ir::Instruction& call);
  void add(Sources& sources, ir::FunctionId function, const ir::Operand& value) const;

  const ir::Module& module_;
  std::map<Register, Sources> sources_;
  /// The global variables that the kernel may change.
  std::set<ir::VariableId> changeable_;
};

}  // namespace ptxvk::analysis
