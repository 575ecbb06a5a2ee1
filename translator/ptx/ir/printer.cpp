#include "translator/ptx/ir/printer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "translator/ptx/ir/images.h"
#include "translator/ptx/ir/module.h"
#include "translator/ptx/ir/unique_names.h"

namespace ptxvk::ir {
namespace {

using Kind = Operand::Kind;

std::string_view prefixOf(Linkage linkage) {
  constexpr std::string_view kPrefixes[] = {"", ".visible ", ".weak ", ".common ", ".extern "};
  return kPrefixes[static_cast<size_t>(linkage)];
}

std::string literal(uint64_t bits, Type type) {
  if (type == Type::F32) return fmt::format("0f{:08X}", bits);
  if (type == Type::F64) return fmt::format("0d{:016X}", bits);
  if (widthOf(type) >= 32 || isSigned(type)) return std::to_string(signExtend(bits, widthOf(type)));
  return std::to_string(bits);
}

std::string displacement(uint64_t offset) {
  return offset == 0 ? "" : fmt::format("+{}", static_cast<int64_t>(offset));
}

std::string samplerSettings(const Variable& sampler) {
  uint64_t bits = 0;
  for (size_t i = 0; i < sampler.initial.size(); ++i)
    bits |= uint64_t{sampler.initial[i]} << (8 * i);
  std::vector<std::string> settings;
  for (const SamplerField& field : kSamplerFields)
    settings.push_back(
        fmt::format("{} = {}", nameOf(field.property), field.values.at(field.of(bits))));
  return fmt::to_string(fmt::join(settings, ", "));
}

class Printer {
 public:
  explicit Printer(const Module& module)
      : module_(module), variableNames_(module.variables.size()) {}

  std::string run() {
    printHeader();
    const std::vector<VariableId> variables = moduleScopeVariables();
    for (const Function& function : module_.functions) moduleNames_.claim(function.name);
    for (const VariableId id : variables) nameVariable(id, moduleNames_);

    // Prototypes first, so that the order of definitions does not matter.
    for (const Function& function : module_.functions) {
      if (function.isKernel || function.name.empty()) continue;
      printSignature(function);
      text_ += ";\n";
    }
    for (const VariableId id : variables) text_ += declaration(id) + ";\n";
    // Kernels last, which is the order that the prototypes give when the text is parsed again.
    for (const bool isKernel : {false, true}) {
      for (const Function& function : module_.functions) {
        if (function.isKernel == isKernel && !function.blocks.empty()) printDefinition(function);
      }
    }
    return std::move(text_);
  }

 private:
  void printHeader() {
    text_ += fmt::format(".version {}.{}\n.target sm_{}{}{}{}\n", module_.version / 10,
                         module_.version % 10, module_.architecture, module_.architectureSuffix,
                         module_.mapsF64ToF32 ? ", map_f64_to_f32" : "",
                         module_.hasIndependentSamplers ? ", texmode_independent" : "");
    text_ += fmt::format(".address_size {}\n\n", module_.addressSize);
  }

  [[nodiscard]] std::vector<VariableId> moduleScopeVariables() const {
    std::vector<bool> owned(module_.variables.size());
    for (const Function& function : module_.functions) {
      for (const VariableId id : function.variables) owned[id] = true;
    }
    std::vector<VariableId> result;
    for (VariableId id = 0; id < owned.size(); ++id) {
      if (!owned[id] && module_.variables[id].space != Space::Param) result.push_back(id);
    }
    return result;
  }

  void nameVariable(VariableId id, UniqueNames& names) {
    variableNames_[id] = names.claim(module_.variables[id].name);
  }

  [[nodiscard]] std::string declaration(VariableId id) const {
    const Variable& variable = module_.variables[id];
    const std::string alignment =
        isOpaque(variable.type) || variable.alignment == sizeOf(variable.type)
            ? ""
            : fmt::format(" .align {}", variable.alignment);
    std::string text =
        fmt::format("{}.{}{} .{} {}", prefixOf(variable.linkage), nameOf(variable.space), alignment,
                    nameOf(variable.type), variableNames_[id]);
    if (variable.isArray) {
      text += variable.elements == 0 ? "[]" : fmt::format("[{}]", variable.elements);
    }
    if (variable.initial.empty()) return text;
    if (variable.type == Type::SamplerRef) return text + " = {" + samplerSettings(variable) + "}";
    const std::string values = initializer(variable);
    return text + (variable.isArray ? " = {" + values + "}" : " = " + values);
  }

  [[nodiscard]] std::string initializer(const Variable& variable) const {
    const uint32_t size = sizeOf(variable.type);
    std::vector<std::string> values;
    for (size_t at = 0; at < variable.initial.size(); at += size) {
      uint64_t bits = 0;
      for (uint32_t i = 0; i < size; ++i) bits |= uint64_t{variable.initial[at + i]} << (8 * i);
      values.push_back(literal(bits, variable.type));
    }
    for (const Relocation& relocation : variable.relocations) {
      const Operand& target = relocation.target;
      std::string text = target.isVariable() ? variableNames_[target.id] : operand(target);
      if (relocation.isGeneric) text = fmt::format("generic({})", text);
      text += displacement(target.value);
      if (relocation.size == 1) {
        text = fmt::format("{:#x}({})", uint64_t{0xff} << (8 * relocation.firstByte), text);
      }
      values[relocation.offset / size] = text;
    }
    return fmt::to_string(fmt::join(values, ", "));
  }

  /// Also names the function's registers and variables.
  void printSignature(const Function& function) {
    localNames_ = moduleNames_;
    registerNames_.assign(function.registers.size(), "");
    const auto formals = [&](const std::vector<Operand>& operands, std::string_view separator) {
      std::vector<std::string> items;
      for (const Operand& formal : operands) {
        if (formal.isVariable()) nameVariable(formal.id, localNames_);
        items.push_back(formal.isVariable()
                            ? declaration(formal.id)
                            : fmt::format(".reg .{} {}", nameOf(function.registers[formal.id].type),
                                          nameRegister(function, formal.id)));
      }
      return fmt::to_string(fmt::join(items, separator));
    };
    text_ +=
        fmt::format("{}{} ", prefixOf(function.linkage), function.isKernel ? ".entry" : ".func");
    if (!function.results.empty()) text_ += "(" + formals(function.results, ", ") + ") ";
    text_ += function.name + (function.parameters.empty() ? "(" : "(\n  ");
    text_ += formals(function.parameters, ",\n  ") + ")";
  }

  const std::string& nameRegister(const Function& function, RegisterId id) {
    return registerNames_[id] = localNames_.claim(function.registers[id].name);
  }

  void printDefinition(const Function& function) {
    text_ += '\n';
    printSignature(function);
    for (const Tuning& tuning : function.tuning) {
      text_ += fmt::format("\n.{} {}", tuning.name, fmt::join(tuning.values, ", "));
    }
    text_ += "\n{\n";
    printRegisters(function);
    for (const VariableId id : function.variables) {
      nameVariable(id, localNames_);
      text_ += "  " + declaration(id) + ";\n";
    }
    printBlocks(function);
    text_ += "}\n";
  }

  void printRegisters(const Function& function) {
    std::map<Type, std::vector<std::string>> byType;
    forEachOperandIn(function, [&](const Operand& leaf) {
      if (!leaf.isRegister() || !registerNames_[leaf.id].empty()) return;
      byType[function.registers[leaf.id].type].push_back(nameRegister(function, leaf.id));
    });
    constexpr size_t kPerLine = 10;
    for (const auto& [type, names] : byType) {
      for (size_t first = 0; first < names.size(); first += kPerLine) {
        const auto line = std::span(names).subspan(first, std::min(kPerLine, names.size() - first));
        text_ += fmt::format("  .reg .{} {};\n", nameOf(type), fmt::join(line, ", "));
      }
    }
  }

  /// Whether a terminator reaches its last target by falling through to block `next`.
  static bool fallsThrough(const Terminator& terminator, BlockId next) {
    return terminator.kind <= Terminator::Kind::Branch && terminator.targets.back() == next;
  }

  void printBlocks(const Function& function) {
    labels_.assign(function.blocks.size(), "");
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      const Terminator& terminator = function.blocks[id].terminator;
      const size_t named = terminator.targets.size() - (fallsThrough(terminator, id + 1) ? 1 : 0);
      for (const BlockId target : std::span(terminator.targets).first(named)) {
        const std::string& label = function.blocks[target].label;
        if (labels_[target].empty())
          labels_[target] = localNames_.claim(label.empty() ? "$L" : label);
      }
    }
    for (BlockId id = 0; id < function.blocks.size(); ++id) {
      if (!labels_[id].empty()) text_ += labels_[id] + ":\n";
      for (const Instruction& instruction : function.blocks[id].instructions) print(instruction);
      print(function.blocks[id].terminator, id + 1);
    }
  }

  void print(const Terminator& terminator, BlockId next) {
    switch (terminator.kind) {
      case Terminator::Kind::Branch:
        text_ += fmt::format("  @{} bra {};\n", operand(terminator.selector),
                             labels_[terminator.targets[0]]);
        [[fallthrough]];
      case Terminator::Kind::Jump:
        if (!fallsThrough(terminator, next)) {
          text_ += fmt::format("  bra {};\n", labels_[terminator.targets.back()]);
        }
        break;
      case Terminator::Kind::Table: {
        std::vector<std::string> names;
        names.reserve(terminator.targets.size());
        for (const BlockId target : terminator.targets) names.push_back(labels_[target]);
        text_ += fmt::format("  {0}: .branchtargets {1};\n  brx.idx {2}, {0};\n",
                             localNames_.claim("$targets"), fmt::join(names, ", "),
                             operand(terminator.selector));
        break;
      }
      case Terminator::Kind::Return: text_ += "  ret;\n"; break;
      case Terminator::Kind::Exit: text_ += "  exit;\n"; break;
    }
  }

  /// Declares the prototype that an indirect call must name, and returns its label.
  std::string printPrototype(const Instruction& call) {
    const auto formals = [&](const Operand& list) {
      std::vector<std::string> items;
      for (const Operand& value : list.elements) {
        if (!value.isVariable()) {
          items.push_back(fmt::format(".reg .{} _", nameOf(value.type)));
          continue;
        }
        items.push_back(declaration(value.id));
        items.back().replace(items.back().rfind(' ') + 1, variableNames_[value.id].size(), "_");
      }
      return fmt::to_string(fmt::join(items, ", "));
    };
    std::string label = localNames_.claim("$prototype");
    text_ += fmt::format("  {}: .callprototype ({}) _ ({});\n", label, formals(call.operands[0]),
                         formals(call.operands[2]));
    return label;
  }

  void print(const Instruction& instruction) {
    const bool isIndirect = instruction.isIndirectCall();
    const std::string prototype = isIndirect ? printPrototype(instruction) : "";
    text_ += "  ";
    if (instruction.guard) text_ += "@" + operand(*instruction.guard) + " ";
    text_ += spell(instruction);
    std::vector<std::string> items;
    for (const Operand& item : instruction.operands) {
      if (instruction.is(Opcode::Call) && item.is(Kind::List)) {
        if (!item.elements.empty()) items.push_back("(" + joined(item.elements, ", ") + ")");
      } else if ((instruction.is(Opcode::Suld) || instruction.is(Opcode::Sust)) &&
                 item.kind < Kind::List) {
        items.push_back("{" + operand(item) + "}");
      } else {
        items.push_back(operand(item));
      }
    }
    if (isIndirect) items.push_back(prototype);
    text_ += fmt::format("{}{};\n", items.empty() ? "" : " ", fmt::join(items, ", "));
  }

  [[nodiscard]] std::string joined(const std::vector<Operand>& items,
                                   std::string_view separator) const {
    std::string text;
    for (const Operand& item : items) {
      if (!text.empty()) text += separator;
      text += operand(item);
    }
    return text;
  }

  [[nodiscard]] std::string operand(const Operand& item) const {
    switch (item.kind) {
      case Kind::Sink: return "_";
      case Kind::Register:
        return (!item.negated             ? ""
                : item.type == Type::Pred ? "!"
                                          : "-") +
               registerNames_[item.id] + (item.value == 0 ? "" : "." + item.selector());
      case Kind::Immediate: return literal(item.value, item.type);
      case Kind::Special: {
        const SpecialInfo& info = infoOf(static_cast<Special>(item.id));
        return info.isVector ? fmt::format("{}.{}", info.name, "xyz"[item.value])
                             : std::string(info.name);
      }
      case Kind::Variable: return variableNames_[item.id] + displacement(item.value);
      case Kind::Function: return module_.functions[item.id].name;
      case Kind::List: return "{" + joined(item.elements, ", ") + "}";
      case Kind::Pair: return joined(item.elements, "|");
      case Kind::Address:
      case Kind::Image: return "[" + joined(item.elements, ", ") + displacement(item.value) + "]";
    }
    return {};
  }

  const Module& module_;
  std::string text_;
  UniqueNames moduleNames_;
  UniqueNames localNames_;
  std::vector<std::string> variableNames_;
  std::vector<std::string> registerNames_;
  std::vector<std::string> labels_;
};

}  // namespace

std::string print(const Module& module) { return Printer(module).run(); }

}  // namespace ptxvk::ir
