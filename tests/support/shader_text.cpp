#include "tests/support/shader_text.h"

#include <algorithm>
#include <map>
#include <regex>

#include "translator/shader/ir/builder.h"
#include "translator/shader/ir/text.h"
#include "translator/shader/ir/verify.h"
#include "translator/shader/optimize/forward_variables.h"
#include "translator/shader/optimize/remove_dead_code.h"
#include "translator/shader/optimize/simplify.h"

namespace ptxvk::test {
namespace {

using namespace shader;

std::optional<Type> typeNamed(std::string_view name) {
  for (auto scalar = uint8_t{1}; scalar <= static_cast<uint8_t>(Scalar::Format); ++scalar) {
    for (uint8_t length = 1; length <= 4; ++length) {
      if (const Type type{Scalar{scalar}, length}; spell(type) == name) return type;
    }
  }
  return std::nullopt;
}

template <typename Enum, typename Table, typename Name>
Enum lookUp(const Table& table, std::string_view name, Name nameOfRow) {
  const auto* row = std::ranges::find(table, name, nameOfRow);
  if (row == std::end(table)) throw std::runtime_error("unknown word " + std::string(name));
  return static_cast<Enum>(row - std::begin(table));
}

class ShaderParser {
 public:
  explicit ShaderParser(const std::string& text) {
    static const std::regex kToken(R"([(){}\n]|[^\s(){}]+)");
    tokens_.assign(std::sregex_token_iterator(text.begin(), text.end(), kToken), {});
  }

  Module run() {
    Module module;
    while (skipLineBreaks(), accept("function")) {
      Function& function = module.functions.emplace_back();
      function.name = intern(next());
      while (const auto type = acceptType()) function.parameters.push_back({*type, "p"});
      if (accept("->")) {
        while (const auto type = acceptType()) function.results.push_back(*type);
      }
      Builder out(function);
      parseBlock(out);
    }
    return module;
  }

 private:
  [[nodiscard]] std::string peek() const { return at_ < tokens_.size() ? tokens_[at_] : ""; }
  std::string next() { return tokens_.at(at_++); }
  bool accept(std::string_view token) { return peek() == token && !next().empty(); }
  void skipLineBreaks() {
    while (accept("\n")) {
    }
  }
  std::optional<Type> acceptType() {
    const std::optional<Type> type = typeNamed(peek());
    if (type) next();
    return type;
  }

  void parseBlock(Builder& out) {
    if (!accept("{")) throw std::runtime_error("expected a block at " + peek());
    while (skipLineBreaks(), !accept("}")) {
      if (accept("variable")) {
        parseVariable(out.function);
        continue;
      }
      const std::string result = peek().starts_with('%') ? next() : "";
      accept("=");
      const Value value = out.add(parseInstruction(out));
      values_[result] = value.id;
      if (!value->hasBlocks()) continue;
      value->body = out.function.addBlock();
      value->otherwise = out.function.addBlock();
      out.within(value->body, [&] { parseBlock(out); });
      if (accept("else")) out.within(value->otherwise, [&] { parseBlock(out); });
    }
  }

  void parseVariable(Function& function) {
    Instruction fields;
    parseAttributes(fields);
    function.variables.resize(std::max<size_t>(function.variables.size(), fields.immediate + 1));
    function.variables[fields.immediate] = {
        fields.type, fields.name,
        peek() == "\n" ? UINT32_MAX : static_cast<uint32_t>(std::stoul(next()))};
  }

  void parseAttributes(Instruction& instruction) {
    instruction.type = acceptType().value_or(kVoid);
    if (peek().starts_with('#')) instruction.immediate = std::stoull(next().substr(1));
    if (peek().starts_with('@')) instruction.name = intern(next().substr(1));
  }

  Instruction parseInstruction(Builder& out) {
    std::istringstream words(next());
    std::string word;
    std::getline(words, word, '.');
    Instruction instruction{.op = lookUp<Op>(kOps, word, &OpInfo::name)};
    while (std::getline(words, word, '.'))
      instruction.flags.insert(lookUp<Flag>(kFlagNames, word, std::identity()));
    parseAttributes(instruction);
    while (peek() != "\n" && peek() != "{" && !accept(")"))
      instruction.operands.push_back(parseOperand(out));
    return instruction;
  }

  ValueId parseOperand(Builder& out) {
    if (accept("(")) return out.leaf(parseInstruction(out)).id;
    const std::string token = next();
    const size_t colon = token.find(':');
    if (colon == std::string::npos) return values_.at(token);
    return out
        .constant(typeNamed(token.substr(0, colon)).value_or(kVoid),
                  std::stoull(token.substr(colon + 1), nullptr, 0))
        .id;
  }

  std::vector<std::string> tokens_;
  size_t at_ = 0;
  std::map<std::string, ValueId> values_;
};

void requireValid(const Module& module) {
  if (const std::string fault = verify(module); !fault.empty())
    throw std::runtime_error(fault + '\n' + toText(module));
}

}  // namespace

Module parseShader(const std::string& text) {
  return ShaderParser(text.starts_with("function") ? text : "function k {\n" + text + "\n}").run();
}

std::string after(const std::string& text, const std::function<void(Module&)>& pass) {
  Module module = parseShader(text);
  requireValid(module);
  pass(module);
  requireValid(module);
  const std::string whole = toText(module);
  return whole.substr(whole.find('\n'), whole.find("\n}\n") - whole.find('\n'));
}

std::string afterCleanUp(const std::string& text, const std::function<void(Module&)>& pass) {
  return after(text, [&](Module& module) {
    pass(module);
    requireValid(module);
    forwardVariables(module);
    simplify(module);
    removeDeadCode(module);
  });
}

Target profile(std::string_view name) {
  const std::optional<Target> target = profileNamed(name);
  if (!target) throw std::invalid_argument("no such profile");
  return *target;
}

}  // namespace ptxvk::test
