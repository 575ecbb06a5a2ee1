#include <algorithm>

#include "translator/shader/build/halves.h"
#include "translator/shader/ir/accesses.h"
#include "translator/shader/ir/floats.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Operand;
using ir::Space;

uint32_t bytesOf(const Operands& in) { return in.width() / 8 * in.instruction.vectorLength(); }

Flags orderingOf(const Operands& in) {
  const ir::Instruction& instruction = in.instruction;
  if (instruction.form->family == ir::Family::Atomic) return {Flag::Coherent};
  if (instruction.isReadOnly()) return {Flag::ReadOnly};
  if (analysis::isStrong(instruction)) return {Flag::Volatile};
  const bool isCoherent = in.kernel.needsCoherence || in.has(Modifier::Cg) ||
                          in.has(Modifier::Wt) ||
                          in.kernel.accessesAcrossBarriers.contains(&instruction);
  return isCoherent && instruction.mayAccess(Space::Global) ? Flags{Flag::Coherent} : Flags{};
}

Address addressInVariable(const Operands& in, ir::VariableId id, uint64_t offset, Flags flags) {
  if (!in.pointerType().isWide() && offset < in.kernel.ptx.variables[id].size())
    return {in.offsetOf(id), offset, flags | Flags{Flag::InVariables}};
  return {in.inModuleBlock(in.offsetOf(id) + offset), 0, flags | Flags{Flag::Named}};
}

Address addressOf(const Operands& in) {
  const Operand& address = *in.instruction.address();
  const Operand& base = address.base();
  const Space space = in.instruction.space();
  Flags flags = orderingOf(in);
  if (in.instruction.mayAccess(Space::Shared)) flags.insert(Flag::Shared);
  if (in.instruction.mayAccess(Space::Local)) flags.insert(Flag::Local);
  if (in.instruction.mayAccess(Space::Global) || flags.has(Flag::ReadOnly))
    flags.insert(Flag::Global);
  if (bytesOf(in) < 4) flags.insert(bytesOf(in) == 1 ? Flag::Byte : Flag::Short);
  if (space == Space::Generic || (space == Space::Global && !base.isVariable()))
    return {in.read(base, in.pointerType()), address.value, flags};
  // Only a global address is ever wider than 32 bits.
  const Value offset = base.isVariable() ? in.offsetOf(base.id) : in.read(base, kU32);
  if (space == Space::Param) return {offset, address.value, flags | Flags{Flag::InParameters}};
  if (!flags.has(Flag::Global)) return {offset, address.value, flags};
  if (base.isVariable()) return addressInVariable(in, base.id, address.value, flags);
  return {in.inModuleBlock(offset + address.value), 0, flags | Flags{Flag::Named}};
}

Value argumentAt(const Operands& in, uint64_t offset, Type type, const ir::Variable& variable) {
  const auto [entry, isNew] = in.kernel.argumentNames.try_emplace(offset, variable.name);
  if (isNew && variable.isArray) {
    entry->second = in.kernel.module.names.emplace_back(
        variable.name + '_' + std::to_string(offset - std::min(offset, variable.offset)));
  }
  return in.out.leaf(
      {.op = Op::Argument, .type = type, .immediate = offset, .name = entry->second});
}

Value wholeParameter(const Operands& in, const ir::Variable& variable) {
  return argumentAt(in, variable.offset,
                    variable.type == ir::Type::F32 ? kF32 : bitsTypeOf(variable.type), variable);
}

/// The word of the kernel's parameters that holds byte `offset` of a variable, shifted to it.
Value parameterWord(const Operands& in, const ir::Variable& variable, uint64_t offset) {
  const uint64_t at = variable.offset + offset;
  if (variable.isArray || variable.size() < 4)
    return argumentAt(in, at & ~uint64_t{3}, kU32, variable) >> (at % 4 * 8);
  return (wholeParameter(in, variable).as(bitsTypeOf(variable.type)) >> (offset * 8)).to(kU32);
}

void loadParameter(const Operands& in) {
  const Operand& address = in.operand(1);
  const ir::Variable& variable = in.kernel.ptx.variables[address.base().id];
  const uint32_t size = in.width() / 8;
  if (!variable.isArray && size == variable.size() && size >= 4)
    return in.result(wholeParameter(in, variable));
  uint64_t offset = address.value;
  for (const Operand& result : in.operand(0).members()) {
    if ((variable.offset + offset) % std::min(size, 4U) != 0) in.refuse("is misaligned");
    Values words{parameterWord(in, variable, offset)};
    if (size == 8) words.push_back(parameterWord(in, variable, offset + 4));
    in.unpackWords({&result, 1}, words);
    offset += size;
  }
}

/// The type that moves elements of 32 bits or more with the fewest casts.
Type elementTypeOf(const Operands& in, std::span<const Operand> values) {
  const auto first = std::ranges::find_if(values, &Operand::isRegister);
  const bool isFloat = !in.instruction.mayAccess(Space::Shared) && first != values.end() &&
                       in.cheapestType(*first) == kF32;
  return isFloat ? kF32 : bitsTypeOf(values[0].type);
}

void load(const Operands& in) {
  const std::span<const Operand> results = in.operand(0).members();
  const Address address = addressOf(in);
  if (in.width() < 32)
    return in.unpackWords(results, elementsOf(address.load(vectorOf(kU32, (bytesOf(in) + 3) / 4))));
  const Value loaded = address.load(vectorOf(elementTypeOf(in, results), results.size()));
  for (size_t i = 0; i < results.size(); ++i) in.write(results[i], loaded[i]);
}

void store(const Operands& in) {
  const std::span<const Operand> values = in.operand(1).members();
  const Address address = addressOf(in);
  if (in.width() < 32) return address.store(in.out.construct(in.packWords(values)));
  const Type type = elementTypeOf(in, values);
  Values elements;
  for (const Operand& value : values) elements.push_back(in.read(value, type));
  address.store(in.out.construct(elements));
}

void fence(const Operands& in) {
  in.out.effect(in.has(Modifier::Cta) ? "groupMemoryBarrier" : "memoryBarrier");
}

size_t firstValueOf(const Operands& in) { return in.instruction.hasResult() ? 2 : 1; }

Value updateHalves(const Operands& in, Value old) {
  Builder& out = in.out;
  Values lanes;
  for (size_t lane = 0; lane < laneCount(in.type()); ++lane) {
    Values operands{formatOf(out, in.type()), laneBits(old, in.type(), lane),
                    readHalf(in, firstValueOf(in), lane)};
    const bool adds = in.has(Modifier::Add);
    if (!adds)
      operands.insert(operands.end(),
                      {out.boolean(in.has(Modifier::Max)), out.boolean(false), out.boolean(false)});
    lanes.push_back(out.intrinsic(adds ? "ptxAddHalf" : "ptxExtremeHalf", kU32, operands));
  }
  return joinLanes(lanes);
}

/// For the atomics that no device has.
Value update(const Operands& in, Value old) {
  if (ir::isHalf(in.type())) return updateHalves(in, old);
  const Value b = in.bits(firstValueOf(in));
  if (in.has(Modifier::Cas)) return select(equal(old, b), in.bits(3), old);
  if (in.has(Modifier::Inc)) return select(binary(Op::Lt, old, b), old + 1, 0);
  return minimum(old - 1, b);
}

Value atomic(const Operands& in) {
  constexpr std::pair<Modifier, std::string_view> kFunctions[] = {
      {Modifier::Add, "atomicAdd"},       {Modifier::And, "atomicAnd"},
      {Modifier::Or, "atomicOr"},         {Modifier::Xor, "atomicXor"},
      {Modifier::Exch, "atomicExchange"}, {Modifier::Min, "atomicMin"},
      {Modifier::Max, "atomicMax"},       {Modifier::Cas, "atomicCompSwap"}};
  const Address address = addressOf(in);
  if (in.width() == 16) {
    const Value bit = address.bitInWord();
    const Value old = address.word().swapLoop(kU32, [&](Value word) {
      return bitfieldInsert(word, update(in, bitfieldExtract(word, bit, 16)), bit, 16);
    });
    return old >> bit.as(kU32);
  }
  const bool needsSign = in.has(Modifier::Min) || in.has(Modifier::Max) || ir::isFloat(in.type());
  const Type type = needsSign ? naturalTypeOf(in.type()) : bitsTypeOf(in.type());
  for (const auto& [modifier, function] : kFunctions) {
    if (!in.has(modifier) || ir::isHalf(in.type())) continue;
    Values operands;
    for (size_t i = firstValueOf(in); i < in.count(); ++i)
      operands.push_back(in.read(in.operand(i), type));
    return address.atomic(function, operands);
  }
  return address.swapLoop(bitsTypeOf(in.type()), [&](Value old) { return update(in, old); });
}

}  // namespace

void buildMemory(const Operands& in) {
  if (in.is(ir::Opcode::Fence) || in.has(Modifier::Release)) fence(in);
  if (in.is(ir::Opcode::Fence)) return;
  if (in.is(ir::Opcode::St)) store(in);
  if (in.is(ir::Opcode::Ld)) {
    const bool namesParameter =
        in.instruction.space() == Space::Param && in.instruction.address()->base().isVariable();
    namesParameter ? loadParameter(in) : load(in);
  }
  if (in.has(Modifier::Acquire)) fence(in);
}

void buildAtomic(const Operands& in) {
  if (in.has(Modifier::Release) || in.has(Modifier::AcqRel)) fence(in);
  const Value old = atomic(in);
  if (in.instruction.hasResult()) in.result(old);
  if (in.has(Modifier::Acquire) || in.has(Modifier::AcqRel)) fence(in);
}

Value loadHandle(const Operands& in, ir::VariableId id) {
  const ir::Variable& variable = in.kernel.ptx.variables[id];
  return variable.space == Space::Param ? wholeParameter(in, variable) : loadHandleWord(in, id, 0);
}

Value loadHandleWord(const Operands& in, ir::VariableId id, uint64_t offset) {
  const ir::Variable& variable = in.kernel.ptx.variables[id];
  if (variable.space == Space::Param) return parameterWord(in, variable, offset);
  return addressInVariable(in, id, offset, {Flag::Global, Flag::ReadOnly}).load(kU32);
}

}  // namespace ptxvk::shader
