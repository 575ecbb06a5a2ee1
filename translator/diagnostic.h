#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ptxvk {

/// A byte offset into a module's text.
struct Location {
  uint32_t offset = 0;
};

struct Diagnostic {
  Location location;
  std::string cause;
  /// It is about names that clash or are missing, which a linker would report.
  bool breaksLink = false;
};

using Diagnostics = std::vector<Diagnostic>;

/// Thrown to abandon one statement or instruction; the catcher records it and goes on.
class DiagnosticError : public std::exception {
 public:
  DiagnosticError(Location location, std::string cause) : diagnostic_{location, std::move(cause)} {}
  explicit DiagnosticError(Diagnostic diagnostic) : diagnostic_(std::move(diagnostic)) {}
  [[nodiscard]] const Diagnostic& diagnostic() const { return diagnostic_; }
  [[nodiscard]] const char* what() const noexcept override { return diagnostic_.cause.c_str(); }

 private:
  Diagnostic diagnostic_;
};

/// A module's text and the name that diagnostics give it.
struct SourceFile {
  std::string name;
  std::string text;
};

/// Starts the line before each unit of a linked module. The unit's name follows it.
inline constexpr std::string_view kUnitMarker = "// ptxvk unit: ";

/// From 1, in the whole text.
size_t lineNumberAt(std::string_view text, Location location);

struct PlacedDiagnostic {
  /// In a linked module, the unit and the line within it.
  std::string file;
  size_t line;
  size_t column;
  std::string cause;
  /// The source line, or the part of a long one around the place, and then a caret.
  std::string excerpt;
};

/// Each distinct diagnostic, in source order.
std::vector<PlacedDiagnostic> place(const SourceFile& source, Diagnostics diagnostics);

/// Prints each distinct diagnostic in source order: `file:line:column: error: cause`, the source
/// line and a caret.
std::string describe(const SourceFile& source, Diagnostics diagnostics);

}  // namespace ptxvk
