#include "translator/ptx/passes/promote_parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "translator/demangle.h"
#include "translator/limits.h"
#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::Operand;
using ir::Type;
using ir::TypeKind;

class Promoter {
 public:
  Promoter(const ir::Module& module, ir::Function& function, uint64_t& wordCount)
      : module_(module), function_(function), wordCount_(wordCount) {}

  void run() {
    if (!function_.isKernel) {
      expand(function_.parameters);
      expand(function_.results);
    }
    ir::rewriteInstructions(
        module_, function_, [&](ir::Instruction& instruction, ir::Builder& builder) {
          if (instruction.is(ir::Opcode::Call)) {
            expand(instruction.operands[0].elements);
            expand(instruction.operands[2].elements);
          } else if (instruction.space() == ir::Space::Param &&
                     instruction.address()->base().isVariable() && checkAccess(instruction)) {
            return rewriteAccess(instruction, builder);
          }
          builder.append(std::move(instruction));
        });
    std::erase_if(function_.variables,
                  [&](auto id) { return module_.variables[id].space == ir::Space::Param; });
  }

 private:
  void count(uint64_t words) {
    wordCount_ += words;
    if (wordCount_ > limits::kRegisters)
      throw DiagnosticError(limits::tooManyRegisters(function_.location));
  }

  /// Only its size decides how a variable is cut up, so that caller and callee agree.
  const std::vector<Operand>& wordsOf(ir::VariableId id) {
    const auto [entry, isNew] = words_.try_emplace(id);
    if (!isNew) return entry->second;
    const ir::Variable& variable = module_.variables[id];
    count(variable.size() / 4);
    const Type type = variable.size() == 8 ? Type::B64 : Type::B32;
    // Compilers prefix each parameter with its function's long name.
    std::string name = variable.name;
    if (name.starts_with(function_.name + "_param")) name.erase(0, function_.name.size() + 1);
    for (uint64_t at = 0; at < variable.size(); at += ir::sizeOf(type)) {
      const bool isWhole = variable.size() <= ir::sizeOf(type);
      const auto reg =
          function_.addRegister(isWhole ? name : fmt::format("{}_at{}", name, at), type);
      entry->second.emplace_back(Operand::reg(reg)).type = type;
    }
    return entry->second;
  }

  void expand(std::vector<Operand>& values) {
    std::vector<Operand> expanded;
    for (const Operand& value : values) {
      const auto words = value.isVariable() ? std::span(wordsOf(value.id)) : std::span(&value, 1);
      count(words.size());
      expanded.insert(expanded.end(), words.begin(), words.end());
    }
    values = std::move(expanded);
  }

  /// Returns whether the access is to a variable that becomes registers.
  [[nodiscard]] bool checkAccess(const ir::Instruction& access) const {
    const Operand& address = *access.address();
    const ir::Variable& variable = module_.variables[address.base().id];
    const uint32_t size = ir::sizeOf(access.type());
    if (address.value > variable.size() || address.value % size != 0 ||
        address.value + uint64_t{size} * access.vectorLength() > ir::alignUp(variable.size(), 4)) {
      throw DiagnosticError(
          access.location, fmt::format("this access is misaligned or outside '{}'", variable.name));
    }
    const bool isKernels =
        function_.isKernel &&
        std::ranges::count(function_.parameters, address.base().id, &Operand::id) != 0;
    if (isKernels && access.is(ir::Opcode::St)) {
      throw DiagnosticError(access.location, "a kernel's parameters are read-only");
    }
    return !isKernels;
  }

  void rewriteAccess(const ir::Instruction& access, ir::Builder& builder) {
    const bool isLoad = access.is(ir::Opcode::Ld);
    const ir::VariableId id = access.address()->base().id;
    const std::vector<Operand>& words = wordsOf(id);
    const uint32_t wordSize = ir::sizeOf(words[0].type);
    const uint32_t size = ir::sizeOf(access.type());
    uint64_t at = access.address()->value;
    for (const Operand& value : access.operands[isLoad ? 0 : 1].members()) {
      const auto held = std::span(words).subspan(at / wordSize, std::max(1U, size / wordSize));
      const Field field{held, static_cast<uint32_t>(at % wordSize * 8), access.type(),
                        module_.variables[id].size() <= size};
      at += size;
      if (value.is(Operand::Kind::Sink)) continue;
      (isLoad ? load(value, field, builder) : store(value, field, builder)).guard = access.guard;
    }
  }

  struct Field {
    std::span<const Operand> words;
    uint32_t firstBit;
    Type type;
    bool isWholeVariable;
  };

  ir::Instruction& load(const Operand& result, const Field& field, ir::Builder& builder) const {
    if (field.words.size() == 2) {
      return builder.emit({"mov", {}, {Type::B64}},
                          {result, Operand::list({field.words[0], field.words[1]})});
    }
    Operand word = field.words[0];
    if (field.firstBit != 0) {
      word = builder.compute("field", {"shr", {}, {word.type}},
                             {word, Operand::immediate(field.firstBit)});
    }
    const uint32_t width = ir::widthOf(function_.registers[result.id].type);
    if (width == ir::widthOf(field.type)) return builder.copy(result, word);
    const TypeKind kind = ir::isSigned(field.type) ? TypeKind::Signed : TypeKind::Unsigned;
    return builder.emit(
        {"cvt", {}, {ir::integerType(kind, width), ir::integerType(kind, ir::widthOf(field.type))}},
        {result, word});
  }

  static ir::Instruction& store(Operand value, const Field& field, ir::Builder& builder) {
    // An immediate is bits from here on.
    if (value.isImmediate()) value.type = Type::None;
    if (field.words.size() == 2) {
      return builder.emit({"mov", {}, {Type::B64}},
                          {Operand::list({field.words[0], field.words[1]}), value});
    }
    const Operand& word = field.words[0];
    if (field.isWholeVariable || ir::widthOf(field.type) == ir::widthOf(word.type))
      return builder.copy(word, value);
    const Operand bits = builder.temporary("field", word.type);
    builder.copy(bits, value);
    return builder.emit({"bfi", {}, {word.type}},
                        {word, bits, word, Operand::immediate(field.firstBit),
                         Operand::immediate(ir::widthOf(field.type))});
  }

  const ir::Module& module_;
  ir::Function& function_;
  /// In the kernel and all that it calls.
  uint64_t& wordCount_;
  std::unordered_map<ir::VariableId, std::vector<Operand>> words_;
};

void checkCall(const ir::Module& module, const ir::Instruction& call) {
  const ir::Function& callee = module.functions[call.operands[1].id];
  if (call.operands[0].elements.size() != callee.results.size() ||
      call.operands[2].elements.size() != callee.parameters.size()) {
    throw DiagnosticError(call.location, fmt::format("the sizes of these arguments are not those "
                                                     "that '{}' declares",
                                                     readableName(callee.name)));
  }
}

}  // namespace

void promoteParameters(ir::Module& module) {
  uint64_t wordCount = 0;
  for (ir::Function& function : module.functions) Promoter(module, function, wordCount).run();
  for (const ir::Function& function : module.functions) {
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.is(ir::Opcode::Call) && !instruction.isIndirectCall())
        checkCall(module, instruction);
    });
  }
}

}  // namespace ptxvk::passes
