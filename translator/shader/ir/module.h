#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "translator/abi/manifest.h"
#include "translator/diagnostic.h"
#include "translator/shader/ir/operations.h"
#include "translator/shader/ir/types.h"

// The shader IR. Control flow is structured, and each value is defined once, before its uses and in
// a block that encloses them. Where paths merge, values pass through variables.
namespace ptxvk::shader {

/// Indices into a function's `values` and `blocks`.
enum class ValueId : uint32_t {};
enum class BlockId : uint32_t { Entry };

constexpr uint32_t indexOf(ValueId id) { return static_cast<uint32_t>(id); }

inline constexpr ValueId kNoValue{UINT32_MAX};

/// An operation, and the value that it gives.
struct Instruction {
  Op op = Op::Constant;
  Type type{};
  std::vector<ValueId> operands{};
  Flags flags{};
  uint64_t immediate = 0;
  /// Names view string literals, `intern`'s strings, `Module::names` or the PTX module.
  std::string_view name{};
  /// What the source calls the value.
  std::string_view label{};
  Location location{};
  /// Of an `If` or a `Loop`.
  BlockId body{}, otherwise{};

  [[nodiscard]] bool is(Op other) const { return op == other; }
  [[nodiscard]] bool has(Flag flag) const { return flags.has(flag); }
  [[nodiscard]] OpKind kind() const { return infoOf(op).kind; }
  [[nodiscard]] bool hasBlocks() const { return op == Op::If || op == Op::Loop; }
};

using Block = std::vector<ValueId>;

/// It starts at zero. If all its accesses are within a loop, it starts so in each iteration, unless
/// that loop is nested deeper than `deepestScope`.
struct Variable {
  Type type;
  std::string_view name;
  uint32_t deepestScope = UINT32_MAX;
};

struct Function {
  std::string_view name;
  std::vector<Variable> parameters;
  std::vector<Type> results;
  std::vector<Variable> variables;
  /// Also those that have been replaced and are in no block any more.
  std::deque<Instruction> values;
  std::deque<Block> blocks{1};

  Instruction& operator[](ValueId id) { return values[indexOf(id)]; }
  const Instruction& operator[](ValueId id) const { return values[indexOf(id)]; }
  Block& operator[](BlockId id) { return blocks[static_cast<uint32_t>(id)]; }
  const Block& operator[](BlockId id) const { return blocks[static_cast<uint32_t>(id)]; }

  ValueId add(Instruction instruction);
  /// Equal leaves have one id.
  ValueId addLeaf(Instruction leaf);
  BlockId addBlock();

 private:
  std::unordered_multimap<uint64_t, ValueId> leaves_;
};

/// A PTX variable in memory.
struct Symbol {
  std::string_view name;
  std::string_view space;
  uint64_t offset = 0;
};

/// A descriptor that serves one texture or surface, under `TranslationOptions::fixesBindings`.
struct FixedBinding {
  /// What an access passes to `ptxBind` to choose it.
  uint32_t resource = 0;
  ImageBinding kind = ImageBinding::Texels;
  Manifest::Resource origin;

  bool operator==(const FixedBinding&) const = default;
};

enum class Subnormals : uint8_t { Kept, Flushed };

/// One kernel, which is the first function. A function calls only those after it.
struct Module {
  std::deque<Function> functions{};
  std::vector<Symbol> symbols{};
  /// By binding number.
  std::vector<FixedBinding> fixedBindings{};
  /// Holds the names that are made for this shader alone.
  std::deque<std::string> names{};

  uint32_t addressSize = 32;
  uint32_t parameterBytes = 0;
  uint32_t staticSharedBytes = 0;
  bool hasDynamicShared = false;
  uint32_t localBytes = 0;

  /// Threads are laid out by subgroup, so that the lanes of a warp can reach each other.
  bool usesWarps = false;
  /// What the device is asked to do with f32 subnormals.
  Subnormals subnormals = Subnormals::Kept;
  /// Those that operations need by their meaning, and not by a name or a type that they use.
  FeatureSet features{};

  /// Above 1, warps are folded, because the target's subgroups are narrower.
  [[nodiscard]] uint32_t threadsPerInvocation(const Target& target) const {
    return usesWarps && target.subgroupSize < target.warpSize
               ? target.warpSize / target.subgroupSize
               : 1;
  }
};

/// A copy that lasts as long as the process. It is for the bounded set of names that passes
/// compose.
std::string_view intern(const std::string& name);

/// Calls `visit(id)` on each instruction of a block and of those inside it, in the order of the
/// text.
template <typename Visit>
void forEachInstruction(const Function& function, BlockId block, Visit&& visit) {
  for (const ValueId id : function[block]) {
    visit(id);
    if (!function[id].hasBlocks()) continue;
    forEachInstruction(function, function[id].body, visit);
    forEachInstruction(function, function[id].otherwise, visit);
  }
}

/// Calls `visit(instruction)` on each instruction of each function. Leaves are not visited.
template <typename Visit>
void forEachInstruction(const Module& module, Visit&& visit) {
  for (const Function& function : module.functions)
    forEachInstruction(function, BlockId::Entry,
                       [&](ValueId id) { visit(function, function[id]); });
}

}  // namespace ptxvk::shader
