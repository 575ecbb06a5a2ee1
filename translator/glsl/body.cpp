// Code that no other thread depends on is written as ordinary GLSL, once for each thread that an
// invocation carries. Around warp operations and barriers, control flow becomes masks instead:
// every invocation walks through every statement, and only the stretches in between are guarded.

#include "translator/glsl/body.h"

#include <algorithm>
#include <unordered_map>

#include "translator/glsl/instructions.h"
#include "translator/ptx/analysis/uniformity.h"
#include "translator/shader/structure/structurize.h"

namespace ptxvk::glsl {
namespace {

using structure::Node;
using structure::Statement;
using structure::Statements;
using Kind = Statement::Kind;
/// For each carried thread, whether it is active. Empty if every thread of the block is.
using Mask = std::vector<std::string>;

/// Who has to run a piece of code together.
enum class Company : uint8_t { Alone, Warp, Block };

Company companyOf(const ir::Instruction& instruction) {
  if (instruction.has(ir::Effect::BlockCollective)) return Company::Block;
  return instruction.has(ir::Effect::WarpCollective) ? Company::Warp : Company::Alone;
}

void emitInstruction(Thread& thread) {
  switch (thread.instruction.form->family) {
    case ir::Family::Integer: return emitInteger(thread);
    case ir::Family::Float: return emitFloat(thread);
    case ir::Family::Half: return emitHalf(thread);
    case ir::Family::Video: return emitVideo(thread);
    case ir::Family::Bits: return emitBits(thread);
    case ir::Family::Compare: return emitCompare(thread);
    case ir::Family::Move: return emitMove(thread);
    case ir::Family::Convert: return emitConvert(thread);
    case ir::Family::Memory: return emitMemory(thread);
    case ir::Family::Atomic: return emitAtomic(thread);
    case ir::Family::Image: return emitImage(thread);
    default: return emitControl(thread);
  }
}

/// Many conditions go in groups, since glslang recurses once for each `||` of a chain.
std::string anyOf(const std::vector<std::string>& conditions) {
  constexpr size_t kLongestChain = 64;
  if (conditions.size() <= kLongestChain) return join(conditions, " || ");
  const auto middle = conditions.begin() + std::ssize(conditions) / 2;
  return '(' + anyOf({conditions.begin(), middle}) + ") || (" + anyOf({middle, conditions.end()}) +
         ')';
}

class BodyWriter {
 public:
  explicit BodyWriter(FunctionWriter& writer)
      : writer_(writer),
        out_(writer.out),
        blocks_(writer.function.blocks),
        flags_(blocks_.size()) {}

  void run() {
    std::vector<bool> collective;
    for (const ir::Block& block : blocks_) {
      Company company = Company::Alone;
      for (const ir::Instruction& i : block.instructions) company = std::max(company, companyOf(i));
      companies_.push_back(company);
      collective.push_back(company != Company::Alone);
    }
    if (std::ranges::count(companies_, Company::Block) != 0) {
      uniformity_ = analysis::analyzeUniformity(writer_.function);
    }
    const auto statements =
        structure::structurize(analysis::controlFlowOf(writer_.function), collective);
    if (!statements) {
      throw DiagnosticError(
          writer_.function.location,
          fmt::format("loops that synchronize nest more than {} deep", structure::kDeepestNesting));
    }
    // A block need not fill its last warp.
    const bool isPadded = writer_.function.isKernel && writer_.shader.usesWarps;
    writeTogether(*statements, !isPadded ? Mask{} : makeMask("is_live", [](uint32_t copy) {
      return call("ptxIsLive", {uintLiteral(copy)});
    }));
  }

 private:
  /// Part of a stretch: a statement, or else some instructions of a block.
  struct Piece {
    const Statement* statement = nullptr;
    std::span<const ir::Instruction> instructions{};
  };

  // One thread on its own.

  void writeAlone(const Statements& statements, uint32_t copy) {
    for (const Statement& statement : statements) writeAlone(statement, copy);
  }

  void writeAlone(const Statement& statement, uint32_t copy) {
    switch (statement.kind) {
      case Kind::Code:
        writeLabel(statement.block);
        return writeAlone(blocks_[statement.block].instructions, copy);
      case Kind::SetFlag:
      case Kind::ClearFlag: return writeFlag(statement, copy);
      case Kind::Break: return out_.line("break;");
      default:
        return writeNative(statement, copy,
                           [&](const Statements& body) { writeAlone(body, copy); });
    }
  }

  void writeAlone(std::span<const ir::Instruction> instructions, uint32_t copy) {
    // The guard of the open `if`, while its register keeps the value that was tested.
    const ir::Operand* open = nullptr;
    bool isInElse = false;
    for (const ir::Instruction& instruction : instructions) {
      Thread thread(writer_, copy, instruction);
      const ir::Operand* guard = instruction.guard ? &*instruction.guard : nullptr;
      if (open != nullptr && guard != nullptr && guard->id == open->id &&
          (guard->negated == open->negated || !isInElse)) {
        isInElse |= guard->negated != open->negated;
        if (guard->negated != open->negated) out_.otherwise();
      } else {
        if (open != nullptr) out_.close();
        if (guard != nullptr) out_.open("if (" + thread.read(*guard, Scalar::Bool) + ')');
        isInElse = false;
      }
      open = guard;
      try {
        emitInstruction(thread);
        if (writer_.shader.polls.contains(&instruction)) out_.line("ptxKeepPolling();");
      } catch (const DiagnosticError& error) {
        writer_.shader.diagnostics.push_back(error.diagnostic());
      }
      ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
        if (open == nullptr || result.id != open->id) return;
        out_.close();
        open = nullptr;
      });
    }
    if (open != nullptr) out_.close();
  }

  /// Writes an `If`, `Guard` or `Loop` as GLSL's own control flow.
  template <typename WriteBody>
  void writeNative(const Statement& statement, uint32_t copy, WriteBody writeBody) {
    if (statement.kind == Kind::Loop) {
      out_.open(statement.flags.empty() ? "while (true)" : "do");
      writeBody(statement.body);
      return out_.close(statement.flags.empty() ? ""
                                                : "while (" + conditionOf(statement, copy) + ");");
    }
    const std::string condition = conditionOf(statement, copy);
    const bool isInverted = printsNothing(statement.body);
    out_.open("if (" + (isInverted ? negate(condition) : condition) + ')');
    writeBody(isInverted ? statement.otherwise : statement.body);
    if (!isInverted && !printsNothing(statement.otherwise)) {
      out_.otherwise();
      writeBody(statement.otherwise);
    }
    out_.close();
  }

  [[nodiscard]] bool printsNothing(std::span<const Statement> statements) const {
    return std::ranges::all_of(statements, [&](const Statement& statement) {
      return statement.kind == Kind::Code && blocks_[statement.block].instructions.empty();
    });
  }

  void writeLabel(Node block) {
    if (!blocks_[block].label.empty() && !blocks_[block].instructions.empty()) {
      out_.line("// " + blocks_[block].label);
    }
  }

  CodeWriter::VariableId flagOf(Node block, uint32_t copy) {
    if (flags_[block].empty()) {
      const std::string& label = blocks_[block].label;
      flags_[block] = writer_.addVariables(
          localIdentifier("to_" + (label.empty() ? "block" + std::to_string(block) : label)),
          Scalar::Bool);
    }
    return flags_[block][copy];
  }

  void writeFlag(const Statement& statement, uint32_t copy) {
    // A use, so that it starts out false.
    const Value flag = out_.use(flagOf(statement.block, copy));
    out_.line(flag.text + (statement.kind == Kind::SetFlag ? " = true;" : " = false;"));
  }

  std::string conditionOf(const Statement& statement, uint32_t copy) {
    if (statement.kind == Kind::If) {
      const ir::Operand& selector = blocks_[statement.block].terminator.selector;
      const std::string name = out_.use(writer_.variableFor(selector.id, copy)).text;
      return selector.negated ? negate(name) : name;
    }
    std::vector<std::string> flags;
    flags.reserve(statement.flags.size());
    for (const Node block : statement.flags) flags.push_back(out_.use(flagOf(block, copy)).text);
    return anyOf(flags);
  }

  // Threads in step.

  Company companyIn(const Statements& statements) {
    Company company = Company::Alone;
    for (const Statement& statement : statements) company = std::max(company, companyIn(statement));
    return company;
  }

  Company companyIn(const Statement& statement) {
    if (statement.kind == Kind::Code) return companies_[statement.block];
    const auto known = nestedCompanies_.find(&statement);
    if (known != nestedCompanies_.end()) return known->second;
    return nestedCompanies_[&statement] =
               std::max(companyIn(statement.body), companyIn(statement.otherwise));
  }

  /// Whether all the threads of the block take this statement the same way.
  [[nodiscard]] bool isUniform(const Statement& statement) const {
    if (!uniformity_) return false;
    const auto runsTogether = [&](Node block) {
      return uniformity_->blocks[block] == analysis::Variance::Uniform;
    };
    if (statement.kind != Kind::If) return std::ranges::all_of(statement.flags, runsTogether);
    return runsTogether(statement.block) &&
           uniformity_->registers[blocks_[statement.block].terminator.selector.id] ==
               analysis::Variance::Uniform;
  }

  template <typename Condition>
  Mask makeMask(const std::string& name, Condition condition) {
    Mask mask;
    for (const CodeWriter::VariableId id : writer_.addVariables(name, Scalar::Bool)) {
      out_.assign(id, condition(static_cast<uint32_t>(mask.size())));
      mask.push_back(out_.use(id).text);
    }
    return mask;
  }

  void writeStretch(std::vector<Piece>& pieces, const Mask& mask) {
    std::erase_if(pieces, [&](const Piece& piece) {
      return piece.statement == nullptr ? piece.instructions.empty()
                                        : printsNothing({piece.statement, 1});
    });
    for (uint32_t copy = 0; copy < writer_.copies && !pieces.empty(); ++copy) {
      if (!mask.empty()) out_.open("if (" + mask[copy] + ')');
      for (const Piece& piece : pieces) {
        piece.statement != nullptr ? writeAlone(*piece.statement, copy)
                                   : writeAlone(piece.instructions, copy);
      }
      if (!mask.empty()) out_.close();
    }
    pieces.clear();
  }

  void writeTogether(const Statements& statements, const Mask& mask) {
    std::vector<Piece> stretch;
    for (const Statement& statement : statements) {
      if (companyIn(statement) == Company::Alone) {
        stretch.push_back({&statement});
      } else if (statement.kind == Kind::Code) {
        splitAtCollectives(blocks_[statement.block].instructions, stretch, mask);
      } else {
        writeStretch(stretch, mask);
        writeConstruct(statement, mask);
      }
    }
    writeStretch(stretch, mask);
  }

  void splitAtCollectives(std::span<const ir::Instruction> rest, std::vector<Piece>& stretch,
                          const Mask& mask) {
    std::string activeLanes;
    while (true) {
      const auto collective = std::ranges::find_if(rest, &ir::Instruction::isCollective);
      stretch.push_back({nullptr, {rest.begin(), collective}});
      if (collective == rest.end()) return;
      writeStretch(stretch, mask);
      emitCollective(writer_, *collective, mask, activeLanes);
      rest = {collective + 1, rest.end()};
    }
  }

  void writeConstruct(const Statement& statement, const Mask& mask) {
    if (mask.empty() && isUniform(statement)) {
      return writeNative(statement, 0, [&](const Statements& body) { writeTogether(body, {}); });
    }
    if (statement.kind == Kind::Loop) return writeLoop(statement, mask);
    const auto narrowed = [&](bool holds) {
      return makeMask("is_active", [&](uint32_t copy) {
        std::string condition = conditionOf(statement, copy);
        // Only an active thread has a flag set.
        if (statement.kind == Kind::Guard) return condition;
        return (mask.empty() ? "" : mask[copy] + " && ") + (holds ? condition : negate(condition));
      });
    };
    // Both masks come first, because an arm may overwrite the condition.
    const Mask taken = printsNothing(statement.body) ? Mask{} : narrowed(true);
    const Mask others = printsNothing(statement.otherwise) ? Mask{} : narrowed(false);
    writeArm(statement, statement.body, taken);
    writeArm(statement, statement.otherwise, others);
  }

  /// A warp may decide for itself, unless it would pass a barrier that another warp waits at.
  bool warpMayDecide(const Statement& statement, const Statements& body) {
    return writer_.shader.usesWarps && (companyIn(body) != Company::Block || isUniform(statement));
  }

  void writeArm(const Statement& statement, const Statements& arm, const Mask& mask) {
    const bool skips = companyIn(arm) != Company::Alone && warpMayDecide(statement, arm);
    if (skips) out_.open("if (subgroupAny(" + join(mask, " || ") + "))");
    writeTogether(arm, mask);
    if (skips) out_.close();
  }

  void writeLoop(const Statement& loop, const Mask& outer) {
    const Mask mask =
        makeMask("is_looping", [&](uint32_t copy) { return outer.empty() ? "true" : outer[copy]; });
    out_.open("do");
    writeTogether(loop.body, mask);
    for (uint32_t copy = 0; copy < mask.size(); ++copy)
      out_.line(mask[copy] + " = " + conditionOf(loop, copy) + ';');
    const std::string any = call(warpMayDecide(loop, loop.body) ? "subgroupAny" : "ptxAnyInBlock",
                                 {join(mask, " || ")});
    out_.close("while (" + any + ");");
  }

  FunctionWriter& writer_;
  CodeWriter& out_;
  const std::vector<ir::Block>& blocks_;
  std::vector<std::vector<CodeWriter::VariableId>> flags_;
  std::vector<Company> companies_;
  std::unordered_map<const Statement*, Company> nestedCompanies_;
  std::optional<analysis::Uniformity> uniformity_;
};

}  // namespace

void writeBody(FunctionWriter& function) { BodyWriter(function).run(); }

}  // namespace ptxvk::glsl
