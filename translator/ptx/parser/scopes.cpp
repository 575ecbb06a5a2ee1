#include "translator/ptx/parser/scopes.h"

#include <fmt/format.h>

#include <charconv>

namespace ptxvk::parser {
namespace {

ir::Operand createRegister(std::string_view name, RegisterType type, ir::Function& function) {
  if (type.length == 1)
    return ir::Operand::reg(function.addRegister(std::string(name), type.element));
  ir::Operand list = ir::Operand::list({});
  for (uint32_t i = 0; i < type.length; ++i) {
    const std::string component = fmt::format("{}_{}", name, "xyzw"[i]);
    list.elements.push_back(ir::Operand::reg(function.addRegister(component, type.element)));
  }
  return list;
}

[[noreturn]] void failRedeclared(const Token& name) {
  throw DiagnosticError(name.location, fmt::format("'{}' is declared twice", name.text));
}

}  // namespace

void Scopes::declare(const Token& name, ir::Operand meaning) {
  if (!scopes_.back().names.emplace(name.text, std::move(meaning)).second) failRedeclared(name);
}

void Scopes::declareInModule(const Token& name, ir::Operand meaning) {
  if (!scopes_.front().names.emplace(name.text, std::move(meaning)).second) failRedeclared(name);
}

ir::Operand Scopes::declareRegister(const Token& name, RegisterType type, ir::Function& function) {
  ir::Operand meaning = createRegister(name.text, type, function);
  declare(name, meaning);
  return meaning;
}

void Scopes::declareRegisters(const Token& prefix, uint64_t count, RegisterType type) {
  if (!scopes_.back().ranges.emplace(prefix.text, Range{count, type}).second) {
    failRedeclared(prefix);
  }
}

const Scopes::Range* Scopes::rangeHolding(const Scope& scope, std::string_view name) {
  constexpr size_t kMostDigits = 19;
  // The prefix may end in digits itself, so try each split.
  for (size_t digits = 1; digits < name.size() && digits <= kMostDigits; ++digits) {
    const size_t split = name.size() - digits;
    if (name[split] < '0' || name[split] > '9') break;
    const auto range = scope.ranges.find(name.substr(0, split));
    if (range == scope.ranges.end() || (digits > 1 && name[split] == '0')) continue;
    uint64_t index = 0;
    std::from_chars(name.data() + split, name.data() + name.size(), index);
    if (index < range->second.count) return &range->second;
  }
  return nullptr;
}

std::optional<ir::Operand> Scopes::find(std::string_view name, ir::Function& function) {
  for (size_t level = scopes_.size(); level-- > 0;) {
    Scope& scope = scopes_[level];
    if (const auto found = scope.names.find(name); found != scope.names.end()) return found->second;
    if (const Range* range = rangeHolding(scope, name)) {
      return scope.names[name] = createRegister(name, range->type, function);
    }
  }
  return std::nullopt;
}

const ir::Operand* Scopes::findInModule(std::string_view name) const {
  const auto found = scopes_.front().names.find(name);
  return found == scopes_.front().names.end() ? nullptr : &found->second;
}

}  // namespace ptxvk::parser
