#include "tools/development/random/kernel.h"

#include <fmt/format.h>

#include <cctype>
#include <sstream>

namespace ptxvk::random {
namespace {

bool mentions(const std::string& text, const std::string& name) {
  for (size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    if (std::isalnum(static_cast<unsigned char>(text[at + name.size()])) == 0) return true;
  }
  return false;
}

std::string provided(std::string text, const std::vector<Provision>& provisions) {
  for (auto provision = provisions.rbegin(); provision != provisions.rend(); ++provision) {
    if (mentions(text, provision->name)) text.insert(0, provision->before).append(provision->after);
  }
  return text;
}

std::string textOf(const std::vector<Statement>& statements) {
  std::string text;
  for (const Statement& statement : statements)
    text.append(statement.opening).append(textOf(statement.children)).append(statement.closing);
  return text;
}

/// One instruction or label on each line.
std::string laidOut(const std::string& text) {
  std::string broken;
  for (const char character : text) {
    broken += character;
    if (character == ';') broken += '\n';
  }
  std::istringstream lines(broken);
  std::string result;
  bool isInBody = false;
  for (std::string line; std::getline(lines >> std::ws, line);) {
    isInBody &= line != "}";
    result.append(isInBody && !line.ends_with(':') ? "  " : "").append(line).append("\n");
    isInBody |= line.ends_with(") {");
  }
  return result;
}

}  // namespace

std::string Kernel::text() const {
  std::string text;
  for (auto function = functions.rbegin(); function != functions.rend(); ++function) {
    if (!text.empty() && !mentions(text, function->name)) continue;
    text.insert(0, function->opening + provided(textOf(function->body), function->registers) +
                       function->closing);
  }
  // Later versions do not allow the warp operations that have no member mask.
  return fmt::format(".version {}\n.target sm_{}\n.address_size {}\n{}",
                     architecture < 70 ? "6.3" : "8.0", architecture, addressSize,
                     laidOut(provided(text, variables)));
}

}  // namespace ptxvk::random
