#include "translator/glsl/code_writer.h"

#include <fmt/format.h>

#include <map>

namespace ptxvk::glsl {
namespace {

constexpr size_t kLineWidth = 100;

std::string typeText(Scalar type, bool precise) {
  return (precise ? "precise " : "") + std::string(nameOf(type));
}

}  // namespace

CodeWriter::VariableId CodeWriter::addVariable(std::string claimedName, Scalar type) {
  variables_.push_back({std::move(claimedName), type});
  return static_cast<VariableId>(variables_.size() - 1);
}

std::string CodeWriter::declarationOf(VariableId id) const {
  return typeText(variables_[id].type, variables_[id].precise) + ' ' + variables_[id].name;
}

Value CodeWriter::use(VariableId id) {
  Variable& variable = variables_[id];
  const bool isOutOfSight = variable.declared == Declared::AtAssignment && !isOpen_[variable.scope];
  if (variable.declared == Declared::NotYet || isOutOfSight) variable.declared = Declared::AtTop;
  return {variable.name, variable.type};
}

void CodeWriter::assign(VariableId id, const std::string& expression, bool precise) {
  Variable& variable = variables_[id];
  variable.precise |= precise;
  const bool isFirst = variable.declared == Declared::NotYet;
  if (isFirst) {
    variable.declared = Declared::AtAssignment;
    variable.scope = scopes_.back();
  }
  line(use(id).text + " = " + expression + ';');
  if (isFirst) lines_.back().introduces = id;
}

std::string CodeWriter::temporary(const std::string& hint, std::string_view type,
                                  const std::string& expression) {
  std::string name = claimName(hint);
  line(fmt::format("{} {}{}{};", type, name, expression.empty() ? "" : " = ", expression));
  return name;
}

void CodeWriter::enterScope() {
  scopes_.push_back(isOpen_.size());
  isOpen_.push_back(true);
}

void CodeWriter::leaveScope() {
  isOpen_[scopes_.back()] = false;
  scopes_.pop_back();
}

void CodeWriter::open(const std::string& head) {
  line(head + " {");
  enterScope();
}

void CodeWriter::close(const std::string& tail) {
  leaveScope();
  line(tail.empty() ? "}" : "} " + tail);
}

void CodeWriter::otherwise() {
  close("else {");
  enterScope();
}

std::string CodeWriter::topDeclarations() const {
  std::map<std::string, std::vector<const Variable*>> byType;
  for (const Variable& variable : variables_) {
    if (variable.declared != Declared::AtTop) continue;
    byType[typeText(variable.type, variable.precise)].push_back(&variable);
  }
  std::string text;
  for (const auto& [type, variables] : byType) {
    std::string line;
    for (const Variable* variable : variables) {
      const std::string item = variable->name + " = " + literal(0, variable->type).text;
      if (!line.empty() && line.size() + item.size() + 3 > kLineWidth) {
        text += line + ";\n";
        line.clear();
      }
      line += line.empty() ? "  " + type + ' ' : ", ";
      line += item;
    }
    text += line + ";\n";
  }
  return text.empty() ? text : text + '\n';
}

std::string CodeWriter::finish() const {
  std::string text = topDeclarations();
  size_t size = text.size();
  for (const Line& line : lines_)
    size += 2 * line.depth + line.text.size() + sizeof("precise float ");
  text.reserve(size);
  for (const Line& line : lines_) {
    text.append(2 * line.depth, ' ');
    if (line.introduces != UINT32_MAX) {
      const Variable& variable = variables_[line.introduces];
      if (variable.declared == Declared::AtAssignment)
        text += typeText(variable.type, variable.precise) + ' ';
    }
    (text += line.text) += '\n';
  }
  return text;
}

}  // namespace ptxvk::glsl
