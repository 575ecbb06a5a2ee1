#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "translator/ptx/ir/module.h"
#include "translator/translate.h"

// For tests that need no device.
namespace ptxvk::test {

/// A module around a kernel `k(.param pointer output)`.
struct Snippet {
  /// May use %r<20>, %f<20>, %d<20> (64 bits), %h<20> (16 bits), %p<20> and the pointers %a<20>.
  /// `PTR` stands for the pointer type.
  std::string body;
  std::string declarations{};
  uint32_t addressSize = 32;
  uint32_t architecture = 75;
  std::string moreParameters{};

  [[nodiscard]] std::string text() const;
};

/// Parses a module that must have no errors.
ir::Module parseValid(const std::string& text);

/// Runs a pass, checks that the result parses, and prints it.
std::string afterPass(const Snippet& snippet, const std::function<void(ir::Module&)>& pass);

/// All the diagnostics of parsing and translating a module called `test.ptx`.
std::string errorsOf(const std::string& text, const Target& target = *profileNamed("portable"));

/// Translates the last function of a module, which must succeed.
TranslatedKernel translated(const std::string& text,
                            const Target& target = *profileNamed("portable"),
                            MathMode math = MathMode::Standard);

size_t occurrences(std::string_view text, std::string_view part);

std::filesystem::path conformanceFolder();

/// A new, empty folder for the running test.
std::filesystem::path scratchFolder();

}  // namespace ptxvk::test
