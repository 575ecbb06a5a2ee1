#include "translator/ptx/passes/lower_stack_allocations.h"

#include <algorithm>
#include <bit>

#include "translator/ptx/ir/builder.h"

namespace ptxvk::passes {
namespace {

using ir::Modifier;
using ir::Operand;
using ir::Type;

/// Enough for any vector.
constexpr uint64_t kLeastAlignment = 16;

bool isOnStack(const ir::Instruction& instruction) {
  return instruction.form->family == ir::Family::Stack;
}

bool usesStack(const ir::Function& function) {
  return std::ranges::any_of(function.blocks, [](const ir::Block& block) {
    return std::ranges::any_of(block.instructions, isOnStack);
  });
}

class Stack {
 public:
  Stack(ir::Module& module, uint32_t bytes)
      : bytes_(bytes),
        array_(module.addVariable({.name = "dynamic_stack",
                                   .location = module.functions[0].location,
                                   .space = ir::Space::Local,
                                   .elements = bytes,
                                   .isArray = true,
                                   .alignment = kLeastAlignment})),
        top_(module.addVariable(
            {.name = "stack_top", .space = ir::Space::Local, .type = Type::U32, .alignment = 4})) {}

  Operand addressAt(ir::Builder& builder, uint64_t offset) const {
    return builder.compute("mov", Type::U32, {Operand::variable(array_, offset)});
  }
  Operand top(ir::Builder& builder) const {
    return builder.compute("top", {"ld", {Modifier::Local}, {Type::U32}},
                           {Operand::address(Operand::variable(top_))});
  }
  void setTop(ir::Builder& builder, const Operand& address) const {
    builder.emit({"st", {Modifier::Local}, {Type::U32}},
                 {Operand::address(Operand::variable(top_)), address});
  }

  void lower(const ir::Instruction& instruction, ir::Builder& builder) const {
    const Operand& first = instruction.operands[0];
    if (instruction.is(ir::Opcode::StackRestore)) return setTop(builder, first);
    const Operand address =
        instruction.is(ir::Opcode::StackSave) ? top(builder) : allocate(instruction, builder);
    if (first.isRegister()) builder.copy(first, address);
  }

 private:
  Operand allocate(const ir::Instruction& instruction, ir::Builder& builder) const {
    const std::vector<Operand>& operands = instruction.operands;
    if (operands.size() == 3 &&
        (!operands[2].isImmediate() || !std::has_single_bit(operands[2].value)))
      throw DiagnosticError(instruction.location,
                            "the alignment of 'alloca' must be a power of two");
    const uint64_t alignment =
        std::max(kLeastAlignment, operands.size() == 3 ? operands[2].value : 0);
    Operand start = builder.compute(
        "and", Type::B32,
        {builder.compute("add", Type::U32, {top(builder), Operand::immediate(alignment - 1)}),
         Operand::immediate(~(alignment - 1))});
    const Operand size = builder.temporary("size", Type::U32);
    builder.copy(size, builder.compute("min", instruction.type(),
                                       {operands[1], Operand::immediate(uint64_t{bytes_} + 1)}));
    const Operand end = builder.compute("add", Type::U32, {start, size});
    const Operand overflows = builder.compute("overflows", {"setp", {Modifier::Gt}, {Type::U32}},
                                              {end, addressAt(builder, bytes_)});
    builder.fault(Fault::StackOverflow).guard = overflows;
    setTop(builder, end);
    return start;
  }

  uint32_t bytes_;
  ir::VariableId array_;
  ir::VariableId top_;
};

}  // namespace

void lowerStackAllocations(ir::Module& module, uint32_t stackBytes) {
  if (std::ranges::none_of(module.functions, usesStack)) return;
  const Stack stack(module, stackBytes);
  for (ir::Function& function : module.functions) {
    if (!function.isKernel && !usesStack(function)) continue;
    ir::isolateInstructions(function,
                            [](const ir::Instruction& i) { return i.guard && isOnStack(i); });
    ir::rewriteInstructions(module, function,
                            [&](ir::Instruction& instruction, ir::Builder& builder) {
                              isOnStack(instruction) ? stack.lower(instruction, builder)
                                                     : builder.append(std::move(instruction));
                            });
    ir::splitBlock(function, 0, 0);
    ir::Builder entry(module, function, function.blocks[0].instructions, function.location);
    if (function.isKernel) {
      stack.setTop(entry, stack.addressAt(entry, 0));
      continue;
    }
    const Operand callersTop = stack.top(entry);
    for (ir::Block& block : function.blocks) {
      ir::Builder exit(module, function, block.instructions, function.location);
      if (block.terminator.kind == ir::Terminator::Kind::Return) stack.setTop(exit, callersTop);
    }
  }
}

}  // namespace ptxvk::passes
