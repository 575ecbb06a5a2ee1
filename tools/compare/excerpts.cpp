#include "tools/compare/excerpts.h"

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "runtime/core/error.h"
#include "runtime/files/lower_case.h"
#include "runtime/suite/case_run.h"
#include "tools/compare/reference/cuda_lines.h"

namespace ptxvk::compare {
namespace {

constexpr size_t kLinesAround = 6;

/// `line` counts from 1. Returns nothing if the text has no such line.
std::optional<Excerpt> excerptAround(std::string title, const std::string& text, size_t line) {
  Excerpt excerpt{std::move(title), line - std::min(line - 1, kLinesAround)};
  excerpt.marked = line - excerpt.firstLine;
  std::istringstream stream(text);
  std::string next;
  for (size_t number = 1; number <= line + kLinesAround && std::getline(stream, next); ++number) {
    if (number >= excerpt.firstLine) excerpt.lines.push_back(next);
  }
  if (excerpt.marked >= excerpt.lines.size()) return std::nullopt;
  return excerpt;
}

std::optional<Excerpt> ptxExcerptOf(const SourceFile& source, Location location) {
  const PlacedDiagnostic where = place(source, {{location, ""}})[0];
  std::optional<Excerpt> excerpt =
      excerptAround("PTX: " + where.file, source.text, lineNumberAt(source.text, location));
  if (!excerpt) return excerpt;
  // In a linked module, each file counts its own lines.
  while (excerpt->marked >= where.line) {
    excerpt->lines.erase(excerpt->lines.begin());
    --excerpt->marked;
  }
  excerpt->firstLine = where.line - excerpt->marked;
  return excerpt;
}

/// The module with line information that cites the PTX's own lines in one function. The translator
/// then writes `// ptx:LINE` above each statement.
class SelfCitingModule {
 public:
  SelfCitingModule(const SourceFile& source, const ir::Function& function)
      : source_{source.name, ""} {
    std::set<uint32_t> starts;
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      starts.insert(startOf(source, instruction));
    });
    size_t line = place(source, {{{*starts.begin()}, ""}})[0].line;
    size_t copied = 0;
    for (const uint32_t start : starts) {
      const std::string_view between = std::string_view(source.text).substr(copied, start - copied);
      if (copied != 0) line += static_cast<size_t>(std::ranges::count(between, '\n'));
      source_.text += fmt::format("{}\n.file 1000000 \"ptx\"\n.loc 1000000 {} 0\n", between, line);
      lines_[start] = line;
      copied = start;
    }
    source_.text += source.text.substr(copied);
  }

  [[nodiscard]] const SourceFile& source() const { return source_; }
  [[nodiscard]] std::string commentFor(const SourceFile& original,
                                       const ir::Instruction& instruction) const {
    return fmt::format("// ptx:{}\n", lines_.at(startOf(original, instruction)));
  }

 private:
  static uint32_t startOf(const SourceFile& source, const ir::Instruction& instruction) {
    const uint32_t offset = instruction.location.offset;
    return instruction.guard ? static_cast<uint32_t>(source.text.rfind('@', offset)) : offset;
  }

  SourceFile source_;
  std::map<uint32_t, size_t> lines_;
};

/// The instruction, and then those after it that its result flows into.
std::vector<const ir::Instruction*> flowOf(const TracedInstruction& traced) {
  std::vector<const ir::Instruction*> flow;
  std::set<uint32_t> registers;
  ir::forEachInstruction(traced.function, [&](const ir::Instruction& instruction) {
    bool isReached = &instruction == &traced.instruction;
    ir::forEachSource(instruction, [&](const ir::Operand& source) {
      isReached |= source.isRegister() && registers.contains(source.id);
    });
    if (!isReached) return;
    flow.push_back(&instruction);
    ir::forEachDefinition(instruction,
                          [&](const ir::Operand& result) { registers.insert(result.id); });
  });
  return flow;
}

/// A value that is used once has no statement of its own, and is part of the one that uses it.
std::optional<Excerpt> glslExcerptOf(const TracedInstruction& traced,
                                     runtime::suite::Runner& device,
                                     const runtime::suite::Case& testCase) {
  const SourceFile& source = traced.program.source();
  const SelfCitingModule citing(source, traced.function);
  std::string glsl;
  const auto translate = [&](runtime::suite::CaseRun& run) {
    run.executor().prepare(traced.kernel);
    glsl = run.executor().shaderOf(traced.kernel);
  };
  if (!device.with(testCase, translate, &citing.source()).empty()) return std::nullopt;
  for (const ir::Instruction* instruction : flowOf(traced)) {
    const size_t comment = glsl.find(citing.commentFor(source, *instruction));
    if (comment == std::string::npos) continue;
    std::optional<Excerpt> excerpt =
        excerptAround("GLSL, with the PTX line of each statement", glsl,
                      lineNumberAt(glsl, {static_cast<uint32_t>(comment)}) + 1);
    if (excerpt) excerpt->firstLine = 0;
    return excerpt;
  }
  return std::nullopt;
}

/// The source may have moved with the PTX since it was compiled. Reports get passed on, so a file
/// that is no source code is never quoted, whatever the PTX says.
std::optional<Excerpt> cudaExcerptOf(const reference::CudaLine& cited,
                                     const std::filesystem::path& moduleFolder) {
  constexpr std::string_view kExtensions = ".cu.cuh.c.cc.cpp.cxx.h.hh.hpp.hxx.inl.cl.py.";
  const std::string name = cited.file.substr(cited.file.find_last_of("/\\") + 1);
  const std::string extension =
      runtime::lowerCase(std::filesystem::path(name).extension().string());
  if (extension.size() < 2 || kExtensions.find(extension + '.') == std::string_view::npos)
    return std::nullopt;
  for (const std::filesystem::path& path :
       {moduleFolder / cited.file, std::filesystem::path(cited.file), moduleFolder / name}) {
    std::error_code ignored;
    if (!is_regular_file(path, ignored)) continue;
    try {
      return excerptAround("CUDA: " + cited.file, runtime::readUtf8(path), cited.line);
    } catch (const runtime::InputError&) {
      return std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<Excerpt> excerptsOf(const TracedInstruction& traced, runtime::suite::Runner& device,
                                const runtime::suite::Case& testCase) {
  const runtime::Program& program = traced.program;
  const Location location = traced.instruction.location;
  std::vector<Excerpt> all;
  const auto add = [&](std::optional<Excerpt> excerpt) {
    if (excerpt) all.push_back(std::move(*excerpt));
  };
  add(ptxExcerptOf(program.source(), location));
  add(glslExcerptOf(traced, device, testCase));
  for (const reference::CudaLine& line :
       reference::cudaLinesAt(program.module(), program.source(), location))
    add(cudaExcerptOf(line, testCase.module.paths.at(0).parent_path()));
  return all;
}

}  // namespace ptxvk::compare
