#include "translator/shader/ir/text.h"

#include <fmt/format.h>

namespace ptxvk::shader {
namespace {

class TextWriter {
 public:
  TextWriter(const Function& function, std::string& text)
      : function_(function), text_(text), numbers_(function.values.size()) {}

  void run() {
    text_ += fmt::format("function {}", function_.name);
    for (const Variable& parameter : function_.parameters) text_ += ' ' + spell(parameter.type);
    if (!function_.results.empty()) text_ += " ->";
    for (const Type result : function_.results) text_ += ' ' + spell(result);
    text_ += " {\n";
    std::vector<bool> isUsed(function_.variables.size());
    forEachInstruction(function_, BlockId::Entry, [&](ValueId id) {
      if (function_[id].is(Op::Get) || function_[id].is(Op::Set))
        isUsed[function_[id].immediate] = true;
    });
    for (size_t i = 0; i < isUsed.size(); ++i) {
      const auto& [type, name, deepestScope] = function_.variables[i];
      if (!isUsed[i]) continue;
      text_ += fmt::format("  variable {} #{} @{}", spell(type), i, name);
      text_ += deepestScope == UINT32_MAX ? "\n" : fmt::format(" {}\n", deepestScope);
    }
    writeBlock(BlockId::Entry, 1);
    text_ += "}\n";
  }

 private:
  [[nodiscard]] std::string describe(const Instruction& instruction) const {
    std::string text(infoOf(instruction.op).name);
    instruction.flags.forEach(
        [&](Flag flag) { (text += '.') += kFlagNames[static_cast<size_t>(flag)]; });
    if (instruction.type != kVoid) text += ' ' + spell(instruction.type);
    if (instruction.immediate != 0 || instruction.is(Op::Get) || instruction.is(Op::Set))
      text += fmt::format(" #{}", instruction.immediate);
    if (!instruction.name.empty()) text += fmt::format(" @{}", instruction.name);
    for (const ValueId id : instruction.operands) text += ' ' + operand(id);
    return text;
  }

  [[nodiscard]] std::string operand(ValueId id) const {
    const Instruction& value = function_[id];
    if (value.kind() != OpKind::Leaf) return fmt::format("%{}", numbers_[indexOf(id)]);
    if (!value.is(Op::Constant)) return '(' + describe(value) + ')';
    return value.immediate > UINT16_MAX
               ? fmt::format("{}:{:#x}", spell(value.type), value.immediate)
               : fmt::format("{}:{}", spell(value.type), value.immediate);
  }

  void writeBlock(BlockId block, size_t depth) {
    const std::string indent(2 * depth, ' ');
    for (const ValueId id : function_[block]) {
      const Instruction& instruction = function_[id];
      text_ += indent;
      if (instruction.type != kVoid || instruction.is(Op::Call))
        text_ += fmt::format("%{} = ", numbers_[indexOf(id)] = ++count_);
      text_ += describe(instruction) + (instruction.hasBlocks() ? " {\n" : "\n");
      if (!instruction.hasBlocks()) continue;
      writeBlock(instruction.body, depth + 1);
      if (!function_[instruction.otherwise].empty()) text_ += indent + "} else {\n";
      writeBlock(instruction.otherwise, depth + 1);
      text_ += indent + "}\n";
    }
  }

  const Function& function_;
  std::string& text_;
  std::vector<uint32_t> numbers_;
  uint32_t count_ = 0;
};

}  // namespace

std::string spell(Type type) {
  constexpr std::string_view kNames[] = {"void", "bool", "u8",  "u16", "u32",  "s32",   "u64",
                                         "s64",  "f16",  "f32", "f64", "real", "format"};
  const std::string_view name = kNames[static_cast<size_t>(type.scalar)];
  return type.length == 1 ? std::string(name) : fmt::format("{}x{}", name, type.length);
}

std::string toText(const Module& module) {
  std::string text;
  for (const Function& function : module.functions) TextWriter(function, text).run();
  return text;
}

}  // namespace ptxvk::shader
