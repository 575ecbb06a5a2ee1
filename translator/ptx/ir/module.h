#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "translator/ptx/ir/instruction.h"

namespace ptxvk::ir {

struct Register {
  std::string name;
  Type type = Type::None;
  /// Another that is never live at the same time, and whose variable it uses in a shader.
  std::optional<RegisterId> coalescedWith{};
};

/// How a block ends.
struct Terminator {
  enum class Kind : uint8_t {
    Jump,    ///< To the one target.
    Branch,  ///< To the first target if `selector` holds, else to the second.
    Table,   ///< To the target that `selector` indexes.
    Return,
    Exit,  ///< Ends the thread, also from inside a function.
  };

  Kind kind = Kind::Return;
  Operand selector{};
  std::vector<BlockId> targets{};
  Location location{};

  static Terminator jump(BlockId target) { return {.kind = Kind::Jump, .targets = {target}}; }
  static Terminator branch(Operand condition, BlockId taken, BlockId otherwise) {
    return {.kind = Kind::Branch, .selector = std::move(condition), .targets = {taken, otherwise}};
  }
};

struct Block {
  /// From the source; may be empty, and need not be unique.
  std::string label{};
  std::vector<Instruction> instructions{};
  Terminator terminator{};
};

/// Part of an initialiser that is an address, known only once the module is loaded.
struct Relocation {
  /// Where in the initialised variable the bytes go, and how many.
  uint64_t offset = 0;
  uint32_t size = 0;
  /// The byte of the address that comes first. Packed structures store an address byte by byte.
  uint32_t firstByte = 0;
  /// A variable with its offset, or a function.
  Operand target{};
  bool isGeneric = false;

  void write(uint64_t address, std::span<uint8_t> value) const {
    for (uint32_t i = 0; i < size; ++i) {
      value[offset + i] = static_cast<uint8_t>(address >> (8 * (firstByte + i)));
    }
  }
};

enum class Linkage : uint8_t { Internal, Visible, Weak, Common, Extern };

struct Variable {
  std::string name{};
  Location location{};
  Space space = Space::Global;
  Linkage linkage = Linkage::Internal;
  Type type = Type::B8;
  /// Vectors and dimensions are flattened. An array of unknown size has none.
  uint64_t elements = 1;
  bool isArray = false;
  /// How many elements one index steps over.
  uint32_t vectorLength = 1;
  uint32_t alignment = 1;
  /// The first bytes of its value; the rest are zero.
  std::vector<uint8_t> initial{};
  std::vector<Relocation> relocations{};
  /// Its address within its space, or within the module's block.
  uint64_t offset = 0;

  [[nodiscard]] uint64_t size() const { return elements * sizeOf(type); }
  [[nodiscard]] bool isInModuleBlock() const {
    return (space == Space::Global || space == Space::Const) && linkage != Linkage::Extern;
  }
  [[nodiscard]] bool isDynamicShared() const { return space == Space::Shared && elements == 0; }
};

/// A directive between a kernel's parameters and its body, such as `.maxntid 64, 1, 1`.
struct Tuning {
  std::string name;
  std::vector<uint64_t> values;
};

struct Function {
  std::string name{};
  Location location{};
  Linkage linkage = Linkage::Internal;
  bool isKernel = false;
  /// 0 unless its address is taken, so that an indirect call may reach it.
  uint64_t address = 0;
  /// Each is a register or a `.param` variable.
  std::vector<Operand> parameters{};
  std::vector<Operand> results{};
  std::vector<Tuning> tuning{};
  std::vector<Register> registers{};
  /// The variables that its body declares.
  std::vector<VariableId> variables{};
  /// The first is the entry, and no block jumps to it. A prototype has none.
  std::vector<Block> blocks{};
  /// What was wrong with its text. Such a function must not reach a pass.
  Diagnostics errors{};

  RegisterId addRegister(std::string registerName, Type type) {
    registers.push_back({std::move(registerName), type});
    return static_cast<RegisterId>(registers.size() - 1);
  }
  /// The register whose variable this one uses.
  [[nodiscard]] RegisterId storageOf(RegisterId id) const {
    return registers[id].coalescedWith.value_or(id);
  }
  BlockId addBlock(Block block = {}) {
    blocks.push_back(std::move(block));
    return static_cast<BlockId>(blocks.size() - 1);
  }
};

/// The value of a pointer to a function of a whole module.
constexpr uint64_t addressOfFunction(FunctionId id) { return (uint64_t{id} + 1) * 16; }

/// What `.file` and `.loc` say of the CUDA source.
struct LineTable {
  struct Entry {
    /// Of the directive. It holds until the next one.
    Location start;
    uint64_t file = 0;
    uint64_t line = 0;
  };

  std::map<uint64_t, std::string> files;
  /// In the order of the text.
  std::vector<Entry> entries;
};

/// What a module says of itself, apart from its contents.
struct ModuleHeader {
  /// The PTX version times ten, and the number in `sm_NN`.
  uint32_t version = 0;
  uint32_t architecture = 0;
  /// A letter after the number, as in `sm_90a`.
  std::string architectureSuffix;
  bool mapsF64ToF32 = false;
  bool hasIndependentSamplers = false;
  /// 32 or 64.
  uint32_t addressSize = 0;
  /// The block of memory that holds the constant variables, and after them the global ones.
  uint64_t constantBytes = 0;
  uint64_t blockBytes = 0;
  uint32_t blockAlignment = 16;
  /// Shared by the copies that are made for each kernel.
  std::shared_ptr<LineTable> lines;
};

struct Module : ModuleHeader {
  /// Every variable, including those of functions.
  std::vector<Variable> variables;
  std::vector<Function> functions;
  /// What was wrong outside any function.
  Diagnostics errors;

  [[nodiscard]] Type pointerType() const { return addressSize == 64 ? Type::U64 : Type::U32; }
  VariableId addVariable(Variable variable) {
    variables.push_back(std::move(variable));
    return static_cast<VariableId>(variables.size() - 1);
  }
};

template <typename Func, typename Visit>
void forEachInstruction(Func& function, Visit&& visit) {
  for (auto& block : function.blocks) {
    for (auto& instruction : block.instructions) visit(instruction);
  }
}

/// Calls `visit` on each leaf operand of a function's body and signature.
template <typename Func, typename Visit>
void forEachOperandIn(Func& function, Visit&& visit) {
  for (auto& operand : function.parameters) visit(operand);
  for (auto& operand : function.results) visit(operand);
  for (auto& block : function.blocks) {
    for (auto& instruction : block.instructions) forEachOperandLeaf(instruction, visit);
    visit(block.terminator.selector);
  }
}

}  // namespace ptxvk::ir
