#include "translator/shader/build/control_flow.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/ptx/analysis/liveness.h"
#include "translator/ptx/analysis/uniformity.h"
#include "translator/shader/build/families.h"
#include "translator/shader/structure/structurize.h"

namespace ptxvk::shader {
namespace {

using structure::Node;
using structure::Statement;
using structure::Statements;
using Kind = Statement::Kind;

constexpr uint32_t kNoFlag = UINT32_MAX;

void buildInstruction(const Operands& in) {
  switch (in.instruction.form->family) {
    case ir::Family::Integer: return buildInteger(in);
    case ir::Family::Float: return buildFloat(in);
    case ir::Family::Half: return buildHalf(in);
    case ir::Family::Video: return buildVideo(in);
    case ir::Family::Bits: return buildBits(in);
    case ir::Family::Compare: return buildCompare(in);
    case ir::Family::Move: return buildMove(in);
    case ir::Family::Convert: return buildConvert(in);
    case ir::Family::Memory: return buildMemory(in);
    case ir::Family::Atomic: return buildAtomic(in);
    case ir::Family::Image: return buildImage(in);
    case ir::Family::Matrix: return buildMatrixProduct(in);
    case ir::Family::Warp:
    case ir::Family::Barrier: return buildCollective(in);
    default: return buildControl(in);
  }
}

class FunctionBuilder {
 public:
  FunctionBuilder(KernelBuild& kernel, ir::FunctionId id)
      : kernel_(kernel),
        id_(id),
        source_(kernel.ptx.functions[id]),
        out_(kernel.module.functions[kernel.functionIndices[id]]),
        flags_(2 * source_.blocks.size(), kNoFlag),
        writtenAt_(source_.registers.size()) {}

  void run() {
    const Statements statements = structurize();
    out_.location = source_.location;
    const Function& function = out_.function;
    for (size_t i = 0; i < function.parameters.size(); ++i) {
      out_.set(
          source_.storageOf(source_.parameters[i].id),
          out_.leaf({.op = Op::Parameter, .type = function.parameters[i].type, .immediate = i}));
    }
    build(statements);
    Values results;
    for (size_t i = 0; i < function.results.size(); ++i)
      results.push_back(out_.get(source_.storageOf(source_.results[i].id)));
    if (!results.empty()) out_.add(Op::Return, kVoid, results);
  }

 private:
  Statements structurize() {
    std::vector<structure::Convergence> needs;
    for (const ir::Block& block : source_.blocks) {
      auto& need = needs.emplace_back(structure::Convergence::None);
      for (const ir::Instruction& instruction : block.instructions) {
        if (!instruction.isCollective()) continue;
        const bool isMasked = kernel_.foldsWarps || instruction.has(ir::Effect::BlockCollective);
        need = std::max(need,
                        isMasked ? structure::Convergence::Masked : structure::Convergence::Native);
      }
    }
    if (std::ranges::count(needs, structure::Convergence::Masked) != 0)
      uniformity_ = analysis::analyzeUniformity(source_);
    std::optional<Statements> statements =
        structure::structurize(analysis::controlFlowOf(source_), needs);
    if (statements) return std::move(*statements);
    throw DiagnosticError(
        source_.location,
        fmt::format("loops that synchronize nest more than {} deep", structure::kDeepestNesting));
  }

  void build(const Statements& statements) {
    for (const Statement& statement : statements) {
      switch (statement.kind) {
        case Kind::Code: buildBlock(source_.blocks[statement.block]); break;
        case Kind::SetFlag:
        case Kind::ClearFlag:
          out_.set(flagOf(statement.block), out_.boolean(statement.kind == Kind::SetFlag));
          break;
        case Kind::Break: out_.breakIf(out_.boolean(true)); break;
        case Kind::Loop: buildLoop(statement); break;
        default: buildBranch(statement);
      }
    }
  }

  void buildBlock(const ir::Block& block) {
    // Neighbours with one guard share an `If`, while its register keeps the value that was tested.
    const ir::Operand* tested = nullptr;
    Value branch;
    for (const ir::Instruction& instruction : block.instructions) {
      out_.location = instruction.location;
      const std::optional<ir::Operand>& guard = instruction.guard;
      if (guard && (tested == nullptr || tested->id != guard->id)) {
        branch = out_.addIf(Operands(kernel_, id_, out_, instruction).read(*guard, kBool));
        tested = &*guard;
      }
      if (!guard) tested = nullptr;
      const BlockId arm = !guard                              ? out_.block
                          : guard->negated == tested->negated ? branch->body
                                                              : branch->otherwise;
      out_.within(arm, [&] { buildOrReport(instruction); });
      ir::forEachDefinition(instruction, [&](const ir::Operand& result) {
        writtenAt_[result.id] = ++writeCount_;
        if (tested != nullptr && result.id == tested->id) tested = nullptr;
      });
    }
  }

  void buildOrReport(const ir::Instruction& instruction) {
    try {
      buildInstruction(Operands(kernel_, id_, out_, instruction));
      if (kernel_.polls.contains(&instruction)) out_.effect("ptxKeepPolling");
    } catch (const DiagnosticError& error) {
      kernel_.diagnostics.push_back(error.diagnostic());
    }
  }

  void buildBranch(const Statement& statement) {
    const Value branch = out_.addIf(conditionOf(statement), flagsOf(statement));
    out_.within(branch->body, [&] { build(statement.body); });
    out_.within(branch->otherwise, [&] { build(statement.otherwise); });
  }

  void buildLoop(const Statement& loop) {
    const uint32_t writesBefore = writeCount_;
    ++loopDepth_;
    out_.within(out_.addLoop(flagsOf(loop))->body, [&] {
      build(loop.body);
      if (!loop.flags.empty()) out_.breakIf(~conditionOf(loop));
    });
    --loopDepth_;

    // What one iteration leaves for the next must be declared outside the loop.
    const auto keepOutside = [&](uint32_t variable) {
      uint32_t& deepest = out_.function.variables[variable].deepestScope;
      deepest = std::min(deepest, loopDepth_);
    };
    if (live_.empty()) live_ = analysis::liveOnEntry(source_);
    for (const Node header : loop.headers) {
      for (const ir::RegisterId id : live_[header]) {
        if (writtenAt_[id] > writesBefore) keepOutside(source_.storageOf(id));
      }
      if (!loop.flags.empty() && loop.body[0].kind != Kind::ClearFlag) keepOutside(flagOf(header));
    }
  }

  uint32_t flagOf(Node flag) {
    if (flags_[flag] == kNoFlag) {
      const size_t block = flag % source_.blocks.size();
      const std::string& label = source_.blocks[block].label;
      const std::string name = (block == flag ? "to_" : "waits_for_") +
                               (label.empty() ? "block" + std::to_string(block) : label);
      flags_[flag] = out_.addVariable({kBool, kernel_.module.names.emplace_back(name)});
    }
    return flags_[flag];
  }

  Value conditionOf(const Statement& statement) {
    if (statement.kind == Kind::If) {
      const ir::Terminator& terminator = source_.blocks[statement.block].terminator;
      if (terminator.location.offset != 0) out_.location = terminator.location;
      return negatedIf(terminator.selector.negated,
                       out_.get(source_.storageOf(terminator.selector.id)));
    }
    Value any = out_.boolean(false);
    for (const Node block : statement.flags) any = any | out_.get(flagOf(block));
    return any;
  }

  [[nodiscard]] Flags flagsOf(const Statement& statement) const {
    if (!uniformity_) return {};
    const auto runsTogether = [&](Node block) {
      return block < source_.blocks.size() && analysis::isUniform(uniformity_->blocks[block]);
    };
    const bool isUniform =
        statement.kind != Kind::If
            ? !statement.flags.empty() && std::ranges::all_of(statement.flags, runsTogether)
            : runsTogether(statement.block) &&
                  analysis::isUniform(uniformity_->branches[statement.block]);
    return isUniform ? Flags{Flag::Uniform} : Flags{};
  }

  KernelBuild& kernel_;
  const ir::FunctionId id_;
  const ir::Function& source_;
  Builder out_;
  /// The variable that says that a thread is on its way to each block.
  std::vector<uint32_t> flags_;
  std::optional<analysis::Uniformity> uniformity_;
  std::vector<std::vector<ir::RegisterId>> live_;
  /// For each register, the count of writes so far when it was last written.
  std::vector<uint32_t> writtenAt_;
  uint32_t writeCount_ = 0;
  uint32_t loopDepth_ = 0;
};

}  // namespace

void buildFunction(KernelBuild& kernel, ir::FunctionId id) { FunctionBuilder(kernel, id).run(); }

}  // namespace ptxvk::shader
