#include "tools/compare/reference/program.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/core/error.h"
#include "tools/compare/reference/collectives.h"
#include "tools/compare/reference/formats.h"
#include "tools/compare/reference/joins.h"
#include "tools/compare/reference/memory.h"
#include "translator/limits.h"
#include "translator/ptx/ir/system_calls.h"

namespace ptxvk::reference {
namespace {

using ir::Family;
using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Space;
using ir::Terminator;
using ir::Type;

uint64_t append(uint64_t& end, const ir::Variable& variable) {
  const uint64_t offset = ir::alignUp(end, variable.alignment);
  end = offset + variable.size();
  return offset;
}

decltype(Step::evaluate) evaluatorOf(const Operation& operation) {
  switch (operation.family) {
    case Family::Integer: return evaluateInteger;
    case Family::Float:
    case Family::Half: return evaluateFloat;
    case Family::Bits: return evaluateBits;
    case Family::Video: return evaluateVideo;
    case Family::Compare: return evaluateCompare;
    case Family::Convert: return evaluateConvert;
    default: return operation.is(Opcode::Mov) ? evaluateMove : nullptr;
  }
}

/// Whether sm_1x treats an instruction as if it had `.ftz`.
bool flushesImplicitly(const Operation& operation) {
  if (!operation.instruction->form->allowed().has(Modifier::Ftz)) return false;
  const auto& types = operation.types;
  if (operation.is(Opcode::Cvt))
    return operation.width < 64 && (types[0] == Type::F32 || types[1] == Type::F32);
  return types[operation.is(Opcode::Set) || operation.is(Opcode::Slct) ? 1 : 0] == Type::F32;
}

class Preparer {
 public:
  Preparer(const ir::Module& module, std::vector<uint64_t> addresses, Program& program)
      : module_(module),
        addresses_(std::move(addresses)),
        isInFrame_(module.variables.size()),
        program_(program) {}

  Diagnostics run(ir::FunctionId kernel) {
    reach(kernel, module_.functions[kernel].location);
    while (!pending_.empty()) {
      const ir::FunctionId id = pending_.back();
      pending_.pop_back();
      explore(module_.functions[id]);
    }
    if (!errors_.empty()) return errors_;
    layOutParameters(module_.functions[kernel]);
    for (auto& [address, routine] : program_.routines) layOutFrame(routine);
    layOutTheRest();
    for (auto& [address, routine] : program_.routines) flatten(routine);
    program_.entry = &program_.routines.at(ir::addressOfFunction(kernel));
    return errors_;
  }

 private:
  void reach(ir::FunctionId id, Location from) {
    const ir::Function& function = module_.functions[id];
    if (!program_.routines.try_emplace(ir::addressOfFunction(id), Routine{&function}).second)
      return;
    if (!function.errors.empty()) {
      errors_.insert(errors_.end(), function.errors.begin(), function.errors.end());
    } else if (!function.blocks.empty()) {
      pending_.push_back(id);
    } else if (ir::systemCallOf(function) == ir::SystemCall::None) {
      errors_.push_back({from, fmt::format("the module does not define '{}'", function.name)});
    }
  }

  void reachAddressTaken(Location from) {
    for (ir::FunctionId id = 0; id < module_.functions.size(); ++id) {
      const ir::Function& function = module_.functions[id];
      const bool isCallable =
          !function.blocks.empty() || ir::systemCallOf(function) != ir::SystemCall::None;
      if (function.address != 0 && !function.isKernel && isCallable) reach(id, from);
    }
  }

  void explore(const ir::Function& function) {
    ir::forEachInstruction(function, [&](const ir::Instruction& instruction) {
      if (instruction.isIndirectCall()) {
        reachAddressTaken(instruction.location);
      } else if (instruction.is(Opcode::Call)) {
        reach(instruction.operands[1].id, instruction.location);
      }
      ir::forEachOperandLeaf(instruction, [&](const Operand& leaf) {
        if (!leaf.isVariable()) return;
        used_.insert(leaf.id);
        const ir::Variable& variable = module_.variables[leaf.id];
        if (variable.linkage == ir::Linkage::Extern && variable.space != Space::Shared) {
          errors_.push_back({instruction.location,
                             fmt::format("the module does not define '{}'", variable.name)});
        }
      });
    });
  }

  void requireAtMost(uint64_t end, uint64_t limit, const ir::Variable& variable) {
    if (end <= limit) return;
    errors_.push_back({variable.location,
                       fmt::format("with '{}', the .{} space is larger than the limit of {} bytes",
                                   variable.name, ir::nameOf(variable.space), limit)});
  }

  void layOutParameters(const ir::Function& kernel) {
    uint64_t end = 0;
    for (const Operand& formal : kernel.parameters) {
      if (!formal.isVariable()) {
        errors_.push_back({kernel.location, "a kernel's parameters must be .param variables"});
        continue;
      }
      const ir::Variable& variable = module_.variables[formal.id];
      const uint64_t offset = append(end, variable);
      requireAtMost(end, limits::kParameterBytes, variable);
      addresses_[formal.id] = kKernelParameters + offset;
      program_.parameterOffsets.push_back(offset);
    }
    program_.parameterBytes = end;
  }

  void layOutFrame(Routine& routine) {
    const auto place = [&](ir::VariableId id) {
      const ir::Variable& variable = module_.variables[id];
      if (variable.space != Space::Local && variable.space != Space::Param) return;
      // A vector access may need more alignment than the declaration asks for.
      routine.frameBytes = ir::alignUp(routine.frameBytes, variable.isArray ? 16 : 1);
      addresses_[id] = append(routine.frameBytes, variable);
      requireAtMost(routine.frameBytes, limits::kLocalBytesPerThread, variable);
      routine.frameAlignment = std::max(routine.frameAlignment, variable.alignment);
      isInFrame_[id] = true;
    };
    const ir::Function& function = *routine.function;
    for (const auto* formals : {&function.results, &function.parameters}) {
      for (const Operand& formal : *formals) {
        if (formal.isVariable() && !function.isKernel) place(formal.id);
      }
    }
    for (const ir::VariableId id : function.variables) place(id);
  }

  void layOutTheRest() {
    uint32_t dynamicAlignment = 16;
    for (const ir::VariableId id : used_) {
      const ir::Variable& variable = module_.variables[id];
      if (variable.isInModuleBlock() &&
          (variable.type == Type::TexRef || variable.type == Type::SurfRef)) {
        program_.references.push_back(id);
      } else if (variable.isDynamicShared()) {
        dynamicAlignment = std::max(dynamicAlignment, variable.alignment);
      } else if (variable.space == Space::Shared) {
        addresses_[id] = append(program_.sharedBytes, variable);
        requireAtMost(program_.sharedBytes, limits::kSharedBytes, variable);
      } else if (variable.space == Space::Local && !isInFrame_[id]) {
        addresses_[id] = append(program_.moduleLocalBytes, variable);
        requireAtMost(program_.moduleLocalBytes, limits::kLocalBytesPerThread, variable);
      }
    }
    program_.dynamicSharedStart = ir::alignUp(program_.sharedBytes, dynamicAlignment);
    for (const ir::VariableId id : used_) {
      const ir::Variable& variable = module_.variables[id];
      if (variable.isDynamicShared()) addresses_[id] = program_.dynamicSharedStart;
      if (variable.space == Space::Shared)
        program_.sharedVariables.emplace_back(addresses_[id], &variable);
    }
  }

  [[nodiscard]] Type demoted(Type type) const {
    return type == Type::F64 && module_.mapsF64ToF32 ? Type::F32 : type;
  }

  [[nodiscard]] Source sourceOf(const Operand& leaf) const {
    using Kind = Source::Kind;
    const uint64_t mask =
        leaf.type == Type::None ? UINT64_MAX : ir::lowBits(ir::widthOf(demoted(leaf.type)));
    switch (leaf.kind) {
      case Operand::Kind::Register:
        return {Kind::Register, leaf.id, leaf.negated && leaf.type == Type::Pred ? 1U : 0U, mask};
      case Operand::Kind::Special: return {Kind::Special, leaf.id, leaf.value, mask};
      case Operand::Kind::Function: return {.value = ir::addressOfFunction(leaf.id)};
      case Operand::Kind::Variable:
        return {isInFrame_[leaf.id] ? Kind::InFrame : Kind::Constant, 0,
                addresses_[leaf.id] + leaf.value, mask,
                static_cast<uint32_t>(module_.variables[leaf.id].size())};
      default:
        if (demoted(leaf.type) == leaf.type) return {.value = leaf.value, .mask = mask};
        return {.value = encode(decode(leaf.value, Type::F64), Type::F32)};
    }
  }

  [[nodiscard]] Result resultOf(const ir::Function& function, const Operand& leaf) const {
    if (!leaf.isRegister()) return {};
    const Type held = function.registers[leaf.id].type;
    const Type type = demoted(leaf.type == Type::None ? held : leaf.type);
    return {leaf.id, ir::widthOf(type), ir::isSigned(type), ir::lowBits(ir::widthOf(held))};
  }

  [[nodiscard]] std::vector<Slot> slotsOf(const ir::Function& function,
                                          const std::vector<Operand>& values) const {
    std::vector<Slot> slots;
    slots.reserve(values.size());
    for (const Operand& value : values)
      slots.push_back({sourceOf(value), resultOf(function, value)});
    return slots;
  }

  [[nodiscard]] Address addressOf(const Step& step, const Operand& operand) const {
    Space space = step.instruction->space();
    if (step.is(Opcode::CopyAsync)) space = step.addresses.empty() ? Space::Shared : Space::Global;
    if (operand.base().isVariable()) space = module_.variables[operand.base().id].space;
    const bool isInWindow = windowOf(space, module_.addressSize) != 0;
    const uint32_t width = std::min(module_.addressSize, ir::widthOf(operand.base().type));
    return {static_cast<uint32_t>(step.sources.size()), operand.value,
            ir::lowBits(isInWindow ? 32 : width), space};
  }

  [[nodiscard]] Step stepOf(const ir::Function& function,
                            const ir::Instruction& instruction) const {
    Step step;
    step.instruction = &instruction;
    step.opcode = instruction.opcode();
    step.family = instruction.form->family;
    step.modifiers = instruction.modifiers;
    for (size_t i = 0; i < step.types.size(); ++i) step.types[i] = demoted(instruction.types[i]);
    step.width = ir::widthOf(step.types[0]);
    step.isSigned = ir::isSigned(step.types[0]);
    if (module_.architecture < 20 && flushesImplicitly(step)) step.modifiers.insert(Modifier::Ftz);
    step.location = instruction.location;
    step.evaluate = evaluatorOf(step);
    if (instruction.guard) step.guard = sourceOf(*instruction.guard);

    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const Operand& operand = instruction.operands[i];
      if (operand.is(Operand::Kind::Address)) step.addresses.push_back(addressOf(step, operand));
      ir::forEachLeaf(operand, [&](const Operand& leaf) {
        i == 0 && instruction.hasResult() ? step.results.push_back(resultOf(function, leaf))
                                          : step.sources.push_back(sourceOf(leaf));
      });
    }
    step.sourceCount = static_cast<uint32_t>(step.sources.size());
    step.resultCount = static_cast<uint32_t>(step.results.size());
    if (step.is(Opcode::Call)) {
      step.returned = slotsOf(function, instruction.operands[0].elements);
      step.arguments = slotsOf(function, instruction.operands[2].elements);
    }
    if (step.family == Family::Video) checkVideo(step);
    if (step.family == Family::Matrix) checkMatrix(step);
    return step;
  }

  [[nodiscard]] Step stepOf(const ir::Function& function, const ir::Block& block,
                            const std::vector<StepIndex>& starts) const {
    const Terminator& terminator = block.terminator;
    Step step;
    // Branches that the parser made up, such as a fall into a label, have no place of their own.
    step.location = terminator.location.offset != 0 ? terminator.location
                    : block.instructions.empty()    ? function.location
                                                    : block.instructions.back().location;
    for (const ir::BlockId target : terminator.targets) step.targets.push_back(starts[target]);
    switch (terminator.kind) {
      case Terminator::Kind::Jump: step.kind = Step::Kind::Jump; break;
      case Terminator::Kind::Exit: step.kind = Step::Kind::Exit; break;
      case Terminator::Kind::Return:
        step.kind = function.isKernel ? Step::Kind::Exit : Step::Kind::Jump;
        step.targets = {starts.back()};
        break;
      default:
        step.kind =
            terminator.kind == Terminator::Kind::Table ? Step::Kind::Table : Step::Kind::Branch;
        step.sources = {sourceOf(terminator.selector)};
    }
    return step;
  }

  void flatten(Routine& routine) {
    const ir::Function& function = *routine.function;
    routine.parameters = slotsOf(function, function.parameters);
    routine.results = slotsOf(function, function.results);
    if (function.blocks.empty()) return;
    std::vector<StepIndex> starts{0};
    for (const ir::Block& block : function.blocks)
      starts.push_back(starts.back() + static_cast<StepIndex>(block.instructions.size()) + 1);
    const std::vector<ir::BlockId> joins = joinsOf(function);
    routine.steps.reserve(starts.back() + 1);
    for (ir::BlockId id = 0; id < function.blocks.size(); ++id) {
      for (const ir::Instruction& instruction : function.blocks[id].instructions) {
        try {
          routine.steps.push_back(stepOf(function, instruction));
          routine.steps.back().join = static_cast<StepIndex>(routine.steps.size());
        } catch (const DiagnosticError& error) {
          errors_.push_back(error.diagnostic());
        }
      }
      routine.steps.push_back(stepOf(function, function.blocks[id], starts));
      routine.steps.back().join = joins[id] != kNoJoin ? starts[joins[id]]
                                  : function.isKernel  ? kNoStep
                                                       : starts.back();
    }
    Step& last = routine.steps.emplace_back();
    last.kind = Step::Kind::Return;
    last.location = function.location;
  }

  const ir::Module& module_;
  /// Of each variable, within its space or its frame.
  std::vector<uint64_t> addresses_;
  std::vector<bool> isInFrame_;
  Program& program_;
  std::vector<ir::FunctionId> pending_;
  std::set<ir::VariableId> used_;
  Diagnostics errors_;
};

}  // namespace

std::unique_ptr<Program> flattenKernel(const ir::Module& module, const SourceFile& source,
                                       ir::FunctionId kernel,
                                       const std::vector<uint64_t>& addresses) {
  auto program = std::make_unique<Program>();
  const Diagnostics errors = Preparer(module, addresses, *program).run(kernel);
  if (errors.empty()) return program;
  throw runtime::KernelError(fmt::format("cannot interpret '{}'\n{}", module.functions[kernel].name,
                                         describe(source, errors)));
}

}  // namespace ptxvk::reference
