#include "translator/glsl/statements.h"

#include <algorithm>
#include <map>
#include <utility>

#include "translator/glsl/expressions.h"
#include "translator/glsl/identifiers.h"
#include "translator/glsl/spelling.h"
#include "translator/ptx/ir/module.h"

namespace ptxvk::glsl {
namespace {

using namespace shader;
using Form = Layout::Form;

constexpr size_t kLineWidth = 100;

std::string typeText(Type type, bool isPrecise) {
  return (isPrecise ? "precise " : "") + std::string(nameOf(type));
}

/// The last part of a path, with nothing that could end a comment or continue it.
std::string fileNameForComment(std::string_view path) {
  std::string name(path.substr(path.find_last_of("/\\") + 1));
  std::ranges::replace_if(
      name, [](char c) { return !isIdentifierPart(c) && c != '.' && c != '-'; }, '_');
  return name;
}

class FunctionWriter {
 public:
  FunctionWriter(const Module& module, size_t index, const Usage& usage, const ir::LineTable* lines,
                 std::string& text)
      : module_(module),
        function_(module.functions[index]),
        name_(usage.functions[index]),
        lines_(lines),
        text_(text),
        layout_(function_),
        expressions_(function_, layout_, usage, text) {}

  void run() {
    const bool hasOneResult = function_.results.size() == 1;
    text_ += std::string(hasOneResult ? nameOf(function_.results[0]) : "void") + ' ' + name_ + '(';
    const auto declare = [&](const std::string& parameter) {
      text_ += (text_.back() == '(' ? "" : ", ") + parameter;
    };
    for (size_t i = 0; i < function_.parameters.size(); ++i)
      declare(typeText(function_.parameters[i].type, false) + ' ' +
              expressions_.nameOfParameter(i));
    for (size_t i = 0; i < function_.results.size() && !hasOneResult; ++i)
      declare("out " + typeText(function_.results[i], false) + ' ' + resultName(i));
    const bool isKernel = &function_ == &module_.functions[0];
    text_ += isKernel && module_.features.has(Feature::MaximalReconvergence)
                 ? ") [[maximally_reconverges]] {\n"
                 : ") {\n";
    writeBlock(function_[BlockId::Entry]);
    text_ += "}\n";
  }

 private:
  static std::string resultName(size_t index) { return "ptxResult" + std::to_string(index); }

  void indent() { text_.append(2 * depth_, ' '); }

  /// Whether nothing is written for it where it stands.
  [[nodiscard]] bool isSilent(ValueId id) const {
    return layout_.formOf(id) != Form::Statement && layout_.declaredAt(id).empty();
  }

  void writeBlock(std::span<const ValueId> block) {
    ++depth_;
    for (const ValueId id : block) {
      const bool declaresOwn = writeDeclarations(id);
      if (layout_.formOf(id) != Form::Statement) continue;
      citeSource(function_[id].location);
      indent();
      writeStatement(id, declaresOwn);
    }
    --depth_;
  }

  void citeSource(Location location) {
    if (lines_ == nullptr) return;
    const auto after = std::ranges::upper_bound(
        lines_->entries, location.offset, {}, [](const auto& entry) { return entry.start.offset; });
    if (after == lines_->entries.begin()) return;
    const auto& [start, file, line] = *std::prev(after);
    const auto path = lines_->files.find(file);
    if (line == 0 || path == lines_->files.end() ||
        std::exchange(cited_, {file, line}) == std::pair(file, line))
      return;
    indent();
    text_ += "// " + fileNameForComment(path->second) + ':' + std::to_string(line) + '\n';
  }

  /// Returns whether the instruction is a `Set` that is left to declare its own variable.
  bool writeDeclarations(ValueId id) {
    bool declaresOwn = false;
    std::map<std::string, std::vector<uint32_t>> byType;
    for (const uint32_t variable : layout_.declaredAt(id)) {
      if (function_[id].is(Op::Set) && function_[id].immediate == variable) {
        declaresOwn = true;
      } else {
        byType[typeText(function_.variables[variable].type, layout_.isPrecise(variable))].push_back(
            variable);
      }
    }
    for (const auto& [type, variables] : byType) {
      size_t lineStart = std::string::npos;
      for (const uint32_t variable : variables) {
        const Type held = function_.variables[variable].type;
        const std::string item =
            expressions_.nameOfVariable(variable) + (held == kReal ? "" : " = " + literal(0, held));
        if (lineStart != std::string::npos && text_.size() - lineStart + item.size() < kLineWidth) {
          text_.replace(text_.size() - 2, 2, ", ");
        } else {
          lineStart = text_.size();
          indent();
          text_ += type + ' ';
        }
        text_ += item + ";\n";
      }
    }
    return declaresOwn;
  }

  void writeStatement(ValueId id, bool declaresOwn) {
    const Instruction& instruction = function_[id];
    switch (instruction.op) {
      case Op::If: return writeBranch(instruction);
      case Op::Loop: return writeLoop(id);
      case Op::Set: writeAssignment(id, declaresOwn); break;
      case Op::Return: writeReturn(instruction); break;
      case Op::BreakIf:
        if (const Instruction& leaves = function_[instruction.operands[0]];
            !leaves.is(Op::Constant) || leaves.immediate == 0)
          writeCondition("if", instruction, false, " ");
        text_ += "break";
        break;
      case Op::Store:
        expressions_.use(instruction.operands[0]);
        text_ += " = ";
        expressions_.use(instruction.operands[1]);
        break;
      default:
        if (instruction.is(Op::Call) &&
            module_.functions[instruction.immediate].results.size() > 1) {
          writeCallWithResults(id);
          break;
        }
        if (layout_.isUsed(id) || instruction.is(Op::Load))
          text_ += typeText(instruction.type, instruction.has(Flag::Precise)) + ' ' +
                   expressions_.nameOfValue(id) + " = ";
        expressions_.define(id);
    }
    text_ += ";\n";
  }

  void writeAssignment(ValueId id, bool declares) {
    const Instruction& set = function_[id];
    const ValueId value = set.operands[0];
    if (declares) text_ += typeText(function_[value].type, layout_.isPrecise(set.immediate)) + ' ';
    text_ += expressions_.nameOfVariable(set.immediate);
    if (expressions_.writeCompoundAssignment(set)) return;
    text_ += " = ";
    const bool isDefinedHere =
        layout_.formOf(value) == Form::Assigned && layout_.assignmentOf(value) == id;
    isDefinedHere ? expressions_.define(value) : expressions_.use(value);
  }

  void writeReturn(const Instruction& instruction) {
    const std::vector<ValueId>& results = instruction.operands;
    if (results.size() < 2) text_ += results.empty() ? "return" : "return ";
    for (size_t i = 0; i < results.size(); ++i) {
      if (i > 0) (text_ += ";\n", indent());
      if (results.size() > 1) text_ += resultName(i) + " = ";
      expressions_.use(results[i]);
    }
  }

  void writeCallWithResults(ValueId call) {
    const std::vector<Type>& results = module_.functions[function_[call].immediate].results;
    for (size_t i = 0; i < results.size(); ++i) {
      text_ += typeText(results[i], false) + ' ' + expressions_.nameOfValue(call, i) + ";\n";
      indent();
    }
    expressions_.define(call);
    text_.pop_back();
    for (size_t i = 0; i < results.size(); ++i)
      text_ += (text_.back() == '(' ? "" : ", ") + expressions_.nameOfValue(call, i);
    text_ += ')';
  }

  void writeCondition(std::string_view keyword, const Instruction& test, bool isNegated,
                      std::string_view tail) {
    (text_ += keyword) += " (";
    isNegated ? expressions_.useNegated(test.operands[0]) : expressions_.use(test.operands[0]);
    (text_ += ')') += tail;
  }

  /// The one statement of a block, if it has no other and declares nothing.
  [[nodiscard]] std::optional<ValueId> onlyStatementOf(const Block& block) const {
    if (block.empty() || !layout_.declaredAt(block.back()).empty() ||
        !std::all_of(block.begin(), block.end() - 1, [&](ValueId id) { return isSilent(id); }))
      return std::nullopt;
    return block.back();
  }

  void writeBranch(const Instruction& branch) {
    const size_t lineStart = text_.rfind('\n') + 1;
    const bool isInverted = function_[branch.body].empty();
    const Block& first = function_[isInverted ? branch.otherwise : branch.body];
    const Block& second = function_[isInverted ? branch.body : branch.otherwise];
    writeCondition("if", branch, isInverted, " {\n");
    const size_t bodyStart = text_.size();
    writeBlock(first);
    // A short statement stays on the line of its condition.
    const size_t margin = 2 * (depth_ + 1);
    if (second.empty() && onlyStatementOf(first) && text_[lineStart + margin - 2] != '}' &&
        text_.size() - lineStart - margin <= kLineWidth &&
        text_.find('\n', bodyStart) == text_.size() - 1) {
      text_.erase(bodyStart - 2, margin + 2);
      return;
    }
    indent();
    if (second.empty()) {
      text_ += "}\n";
    } else if (const auto only = onlyStatementOf(second); only && function_[*only].is(Op::If)) {
      text_ += "} else ";
      writeBranch(function_[*only]);
    } else {
      text_ += "} else {\n";
      writeBlock(second);
      indent();
      text_ += "}\n";
    }
  }

  void writeLoop(ValueId loop) {
    const std::span<const ValueId> body = function_[function_[loop].body];
    const auto isCondition = [&](ValueId id) {
      return function_[id].is(Op::BreakIf) &&
             layout_.isVisibleOutside(function_[id].operands[0], loop);
    };
    const auto first = std::ranges::find_if_not(body, [&](ValueId id) { return isSilent(id); });
    if (first != body.end() && isCondition(*first)) {
      writeCondition("while", function_[*first], true, " {\n");
      writeBlock({first + 1, body.end()});
    } else if (!body.empty() && isCondition(body.back())) {
      text_ += "do {\n";
      writeBlock(body.first(body.size() - 1));
      indent();
      return writeCondition("} while", function_[body.back()], true, ";\n");
    } else {
      text_ += "while (true) {\n";
      writeBlock(body);
    }
    indent();
    text_ += "}\n";
  }

  const Module& module_;
  const Function& function_;
  const std::string& name_;
  const ir::LineTable* lines_;
  std::string& text_;
  const Layout layout_;
  ExpressionWriter expressions_;
  size_t depth_ = 0;
  /// The file and line of the last comment.
  std::pair<uint64_t, uint64_t> cited_;
};

}  // namespace

void writeFunction(const Module& module, size_t index, const Usage& usage,
                   const ir::LineTable* lines, std::string& text) {
  FunctionWriter(module, index, usage, lines, text).run();
}

}  // namespace ptxvk::glsl
