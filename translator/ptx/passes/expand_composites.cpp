#include "translator/ptx/passes/expand_composites.h"

#include "translator/ptx/ir/builder.h"
#include "translator/ptx/passes/expand_mbarriers.h"

namespace ptxvk::passes {
namespace {

using ir::Family;
using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using ir::Type;

bool isComposite(const ir::Instruction& instruction) {
  const Family family = instruction.form->family;
  return family == Family::Carry || family == Family::Copy || family == Family::MemoryBarrier ||
         (instruction.is(Opcode::Hint) && instruction.hasResult()) ||
         (family == Family::Atomic && instruction.vectorLength() > 1);
}

/// As in the hardware, a subtraction adds the complement, so the flag is set when nothing is
/// borrowed.
void expandCarry(const ir::Instruction& instruction, const Operand& carry, ir::Builder& builder) {
  const Type type = ir::integerType(ir::TypeKind::Unsigned, ir::widthOf(instruction.type()));
  const Type bits = ir::integerType(ir::TypeKind::Bits, ir::widthOf(type));
  const bool multiplies = instruction.is(Opcode::Mad) || instruction.is(Opcode::Madc);
  const bool subtracts = instruction.is(Opcode::Sub) || instruction.is(Opcode::Subc);
  const bool readsCarry =
      instruction.is(Opcode::Addc) || instruction.is(Opcode::Subc) || instruction.is(Opcode::Madc);

  Operand a = instruction.operands[1];
  Operand b = instruction.operands.back();
  if (multiplies) {
    a = builder.compute(
        "product",
        {"mul", instruction.modifiers - ir::ModifierSet{Modifier::Carry}, instruction.types},
        {a, instruction.operands[2]});
  }
  if (subtracts) b = builder.compute("not", bits, {b});
  const Operand partial = builder.compute("add", type, {a, b});
  const Operand carryIn =
      readsCarry
          ? builder.compute("selp", type, {Operand::immediate(1), Operand::immediate(0), carry})
          : Operand::immediate(subtracts ? 1 : 0);
  const Operand sum =
      readsCarry || subtracts ? builder.compute("add", type, {partial, carryIn}) : partial;
  if (instruction.has(Modifier::Carry)) {
    builder.emit({"setp", {Modifier::Lt}, {type}}, {carry, partial, a});
    if (readsCarry || subtracts)
      builder.emit({"setp", {Modifier::Lt, Modifier::Or}, {type}}, {carry, sum, partial, carry});
  }
  builder.emit({"mov", {}, {type}}, {instruction.operands[0], sum});
}

/// The copy happens at once, so there is nothing to wait for.
void expandCopy(const ir::Instruction& copy, ir::Builder& builder) {
  const uint64_t bytes = copy.operands[2].value;
  if (!copy.operands[2].isImmediate() || (bytes != 4 && bytes != 8 && bytes != 16)) {
    throw DiagnosticError(copy.location, "'cp.async' copies 4, 8 or 16 bytes");
  }
  std::vector<Operand> words;
  for (uint64_t at = 0; at < bytes; at += 4)
    words.push_back(builder.compute("mov", Type::B32, {Operand::immediate(0)}));
  const auto access = [&](std::string_view name, Modifier space) {
    ir::Mnemonic mnemonic{name, {space}, {Type::B32}};
    if (bytes > 4) mnemonic.modifiers.insert(bytes == 8 ? Modifier::V2 : Modifier::V4);
    return mnemonic;
  };

  const Operand* limit = copy.operands.size() == 4 ? &copy.operands[3] : nullptr;
  std::optional<Operand> reads;
  if (limit != nullptr && limit->type == Type::Pred) {
    reads = builder.compute("not", Type::Pred, {*limit});
  } else if (limit != nullptr) {
    reads = builder.compute("reads", {"setp", {Modifier::Ne}, {Type::U32}},
                            {*limit, Operand::immediate(0)});
  }
  builder.emit(access("ld", Modifier::Global), {Operand::list(words), copy.operands[1]}).guard =
      reads;
  for (size_t i = 0; limit != nullptr && limit->type != Type::Pred && i < words.size(); ++i) {
    const Operand rest = builder.compute("sub", Type::S32, {*limit, Operand::immediate(4 * i)});
    const Operand kept = builder.compute(
        "shl", Type::B32,
        {builder.compute("max", Type::S32, {rest, Operand::immediate(0)}), Operand::immediate(3)});
    words[i] = builder.compute("bfe", Type::U32, {words[i], Operand::immediate(0), kept});
  }
  builder.emit(access("st", Modifier::Shared), {copy.operands[0], Operand::list(words)});
}

/// No access reads a cache policy, so any value will do.
void expandPolicy(const ir::Instruction& policy, ir::Builder& builder) {
  builder.emit({"mov", {}, {Type::B64}}, {policy.operands[0], Operand::immediate(0)});
}

/// Only each element is atomic.
void expandVectorAtomic(const ir::Instruction& atomic, ir::Builder& builder) {
  ir::Mnemonic mnemonic = atomic.mnemonic();
  mnemonic.modifiers =
      mnemonic.modifiers - ir::ModifierSet{Modifier::V2, Modifier::V4, Modifier::V8};
  std::vector<Operand> olds;
  for (size_t i = 0; i < atomic.vectorLength(); ++i) {
    Operand address = *atomic.address();
    address.value += i * ir::sizeOf(atomic.type());
    const Operand& value = atomic.operands.back().elements[i];
    if (atomic.hasResult()) {
      olds.push_back(builder.compute("old", mnemonic, {address, value}));
    } else {
      builder.emit(mnemonic, {address, value});
    }
  }
  for (size_t i = 0; i < olds.size(); ++i) {
    if (atomic.operands[0].elements[i].isRegister())
      builder.copy(atomic.operands[0].elements[i], olds[i]);
  }
}

}  // namespace

void expandComposites(const ir::Module& module, ir::Function& function) {
  bool hasAny = false;
  ir::forEachInstruction(function, [&](const ir::Instruction& i) { hasAny |= isComposite(i); });
  if (!hasAny) return;
  ir::isolateInstructions(function,
                          [](const ir::Instruction& i) { return i.guard && isComposite(i); });
  const Operand carry = Operand::reg(function.addRegister("%carry", Type::Pred));
  ir::rewriteInstructions(module, function,
                          [&](ir::Instruction& instruction, ir::Builder& builder) {
                            if (!isComposite(instruction))
                              return builder.append(std::move(instruction));
                            switch (instruction.form->family) {
                              case Family::Carry: return expandCarry(instruction, carry, builder);
                              case Family::Copy: return expandCopy(instruction, builder);
                              case Family::MemoryBarrier:
                                return expandMemoryBarrier(instruction, builder);
                              case Family::Memory: return expandPolicy(instruction, builder);
                              default: return expandVectorAtomic(instruction, builder);
                            }
                          });
}

}  // namespace ptxvk::passes
