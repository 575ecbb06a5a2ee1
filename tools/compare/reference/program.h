#pragma once

#include <map>
#include <memory>
#include <optional>

#include "tools/compare/reference/operation.h"
#include "translator/ptx/ir/module.h"

// A kernel and what it calls, as flat lists of steps with their variables laid out.
namespace ptxvk::reference {

/// One leaf of an operand that is read.
struct Source {
  enum class Kind : uint8_t {
    Constant,  ///< `value`
    Register,  ///< Register `id`, with the bits of `value` flipped.
    Special,   ///< Component `value` of the special register `id`.
    InFrame,   ///< The local address `value` bytes into the frame.
  };

  Kind kind = Kind::Constant;
  uint32_t id = 0;
  uint64_t value = 0;
  uint64_t mask = UINT64_MAX;
  /// The size of the `.param` variable, where a call passes one.
  uint32_t bytes = 0;
};

/// A register that is written. A sink has no bits.
struct Result {
  uint32_t id = 0;
  uint32_t width = 0;
  /// For a register that is wider than the value.
  bool extendsSign = false;
  uint64_t registerMask = 0;
};

/// A value that a call passes or returns: a `.param` variable, or else a register or a number.
struct Slot {
  Source source;
  Result result;
};

/// How an `[address]` operand is completed from its base.
struct Address {
  uint32_t source = 0;
  uint64_t displacement = 0;
  uint64_t mask = 0;
  ir::Space space = ir::Space::Generic;
};

using StepIndex = uint32_t;
inline constexpr StepIndex kNoStep = UINT32_MAX;

struct Step : Operation {
  enum class Kind : uint8_t { Instruction, Jump, Branch, Table, Return, Exit };

  Kind kind = Kind::Instruction;
  Location location{};
  std::optional<Source> guard{};
  /// A branch's one source is its selector.
  std::vector<Source> sources{};
  std::vector<Result> results{};
  /// Set where the results depend on the sources alone.
  void (*evaluate)(const Operation&, const Values&, Values&) = nullptr;
  std::vector<Address> addresses{};
  std::vector<Slot> arguments{};
  std::vector<Slot> returned{};
  std::vector<StepIndex> targets{};
  /// Where lanes that part here meet again.
  StepIndex join = kNoStep;
};

struct Routine {
  const ir::Function* function = nullptr;
  /// Empty for a system call. Otherwise only the last may be a return.
  std::vector<Step> steps{};
  std::vector<Slot> parameters{};
  std::vector<Slot> results{};
  uint64_t frameBytes = 0;
  uint32_t frameAlignment = 16;
};

struct Program {
  const Routine* entry = nullptr;
  /// By the value of a pointer to each.
  std::map<uint64_t, Routine> routines;
  std::vector<uint64_t> parameterOffsets;
  uint64_t parameterBytes = 0;
  /// The texture and surface references that it names.
  std::vector<ir::VariableId> references;
  /// Of static shared memory, and where the dynamic part starts.
  uint64_t sharedBytes = 0;
  uint64_t dynamicSharedStart = 0;
  /// With their addresses.
  std::vector<std::pair<uint64_t, const ir::Variable*>> sharedVariables;
  /// Of the local variables that no function owns.
  uint64_t moduleLocalBytes = 0;
};

/// `addresses` are those of the module's global and constant variables. Throws `KernelError`, with
/// the diagnostics, if the kernel cannot run.
std::unique_ptr<Program> flattenKernel(const ir::Module& module, const SourceFile& source,
                                       ir::FunctionId kernel,
                                       const std::vector<uint64_t>& addresses);

}  // namespace ptxvk::reference
