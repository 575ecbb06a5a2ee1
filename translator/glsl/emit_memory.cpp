#include <algorithm>

#include "translator/glsl/instructions.h"
#include "translator/glsl/packing.h"
#include "translator/glsl/place.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Operand;
using ir::Space;

uint32_t bytesOf(const Thread& thread) {
  return thread.width() / 8 * thread.instruction.vectorLength();
}

Value wholeParameter(Thread& thread, const ir::Variable& variable) {
  const Scalar type = variable.type == ir::Type::F32 ? Scalar::F32 : bitsScalar(variable.type);
  return thread.shader.parameterAt(variable.offset, type, variable.name);
}

/// The word of the kernel's parameters that holds byte `offset` of a variable, shifted to it.
std::string parameterWord(Thread& thread, ir::VariableId id, uint64_t offset) {
  const ir::Variable& variable = thread.shader.module.variables[id];
  const uint64_t at = variable.offset + offset;
  std::string word;
  if (variable.isArray || variable.size() < 4) {
    const std::string name = variable.isArray
                                 ? fmt::format("{}_{}", variable.name, offset & ~uint64_t{3})
                                 : variable.name;
    word = thread.shader.parameterAt(at & ~uint64_t{3}, Scalar::U32, name).text;
  } else {
    word = reinterpret(wholeParameter(thread, variable), bitsScalar(variable.type)).text;
    if (variable.size() == 8) word = call("uint", {offset < 4 ? word : word + " >> 32"});
  }
  return at % 4 == 0 ? word : fmt::format("{} >> {}", word, at % 4 * 8);
}

void loadParameter(Thread& thread) {
  const Operand& address = thread.operand(1);
  const ir::Variable& variable = thread.shader.module.variables[address.base().id];
  const uint32_t size = thread.width() / 8;
  if (!variable.isArray && size == variable.size() && size >= 4) {
    return thread.write(thread.operand(0), wholeParameter(thread, variable));
  }
  uint64_t offset = address.value;
  for (const Operand& result : thread.operand(0).members()) {
    if ((variable.offset + offset) % std::min(size, 4U) != 0) thread.refuse("is misaligned");
    std::vector<std::string> words{parameterWord(thread, address.base().id, offset)};
    if (size == 8) words.push_back(parameterWord(thread, address.base().id, offset + 4));
    unpackWords(thread, {&result, 1}, words);
    offset += size;
  }
}

/// The cell that holds a whole access with the fewest casts, for elements of 32 bits or more.
Scalar elementScalar(const Thread& thread, std::span<const Operand> values) {
  const auto first = std::ranges::find_if(values, &Operand::isRegister);
  const bool isFloat = thread.instruction.space() != Space::Shared && first != values.end() &&
                       thread.cheapestScalar(*first) == Scalar::F32;
  return isFloat ? Scalar::F32 : bitsScalar(values[0].type);
}

void load(Thread& thread) {
  const std::span<const Operand> results = thread.operand(0).members();
  const uint32_t bytes = bytesOf(thread);
  Place place(thread);
  const Scalar type = elementScalar(thread, results);
  const size_t length = thread.width() >= 32 ? results.size() : bytes / 4;
  if (const Cell cell = Cell::of(type, length); bytes >= 4 && place.offers(cell)) {
    const std::string loaded = results.size() == 1
                                   ? place.as(cell)
                                   : thread.out.temporary("loaded", cell.name, place.as(cell));
    const std::vector<std::string> components = componentsOf(loaded, length);
    if (thread.width() < 32) return unpackWords(thread, results, components);
    for (size_t i = 0; i < length; ++i) thread.write(results[i], {components[i], type});
    return;
  }
  if (bytes != 4 || results.size() > 1) place.pin();
  std::vector<std::string> words;
  for (size_t i = 0; i < bytes / 4; ++i) words.push_back(place.word(i));
  if (bytes < 4)
    words.push_back(thread.bind("loaded", {place.word() + " >> " + place.bitInWord()}));
  unpackWords(thread, results, words);
}

void storeNarrow(Thread& thread, Place& place, const std::string& bits) {
  const Cell cell = Cell::narrow(bytesOf(thread));
  if (place.offers(cell))
    return thread.out.line(fmt::format("{} = {}({});", place.as(cell), cell.name, bits));
  place.pin();
  const std::string word = place.word();
  if (thread.instruction.space() == Space::Local) {
    return thread.out.line(fmt::format("{0} = bitfieldInsert({0}, {1}, {2}, {3});", word, bits,
                                       place.bitInWord(), 8 * cell.bytes));
  }
  // Other threads may be storing the rest of the word.
  emitSwapLoop(thread, word, Scalar::U32, [&](const std::string& old) {
    return fmt::format("bitfieldInsert({}, {}, {}, {})", old, bits, place.bitInWord(),
                       8 * cell.bytes);
  });
}

void store(Thread& thread) {
  const std::span<const Operand> values = thread.operand(1).members();
  Place place(thread);
  if (bytesOf(thread) < 4) return storeNarrow(thread, place, packWords(thread, values)[0]);

  const bool hasConstant = std::ranges::any_of(values, &Operand::isImmediate);
  const Scalar type = hasConstant ? bitsScalar(values[0].type) : elementScalar(thread, values);
  const Cell cell = Cell::of(type, thread.width() >= 32 ? values.size() : bytesOf(thread) / 4);
  std::vector<std::string> parts;
  if (thread.width() >= 32 && place.offers(cell)) {
    for (const Operand& value : values) parts.push_back(thread.read(value, type));
  } else {
    parts = packWords(thread, values);
  }
  if (place.offers(cell)) {
    return thread.out.line(fmt::format("{} = {};", place.as(cell),
                                       parts.size() == 1 ? parts[0] : call(cell.name, parts)));
  }
  for (size_t i = 0; i < parts.size(); ++i)
    thread.out.line(fmt::format("{} = {};", place.word(i), parts[i]));
}

/// GLSL has no volatile shared memory. A word is accessed atomically, and a barrier keeps any other
/// access from being merged with an earlier one. Returns whether the access has been made.
bool accessSharedStrongly(Thread& thread) {
  const bool isLoad = thread.instruction.is(ir::Opcode::Ld);
  if (thread.instruction.space() != Space::Shared || thread.shader.options.spillsShared ||
      !analysis::isStrong(thread.instruction))
    return false;
  if (bytesOf(thread) != 4 || thread.width() != 32) {
    thread.out.line("subgroupMemoryBarrierShared();");
    return false;
  }
  constexpr const char* kOrder = "gl_ScopeWorkgroup, 0, 0";
  const std::string word = Place(thread).word();
  const std::span<const Operand> value = thread.operand(isLoad ? 0 : 1).members();
  if (isLoad) {
    thread.write(value[0], {call("atomicLoad", {word, kOrder})});
  } else {
    thread.out.line(call("atomicStore", {word, packWords(thread, value)[0], kOrder}) + ';');
  }
  return true;
}

void access(Thread& thread) {
  if (accessSharedStrongly(thread)) return;
  if (thread.instruction.is(ir::Opcode::St)) return store(thread);
  thread.instruction.space() == Space::Param ? loadParameter(thread) : load(thread);
}

}  // namespace

void emitFence(Thread& thread) {
  thread.out.line(thread.has(Modifier::Cta) ? "groupMemoryBarrier();" : "memoryBarrier();");
}

void emitMemory(Thread& thread) {
  if (thread.instruction.is(ir::Opcode::Fence)) return emitFence(thread);
  if (thread.has(Modifier::Release)) emitFence(thread);
  if (thread.instruction.is(ir::Opcode::St) || thread.instruction.is(ir::Opcode::Ld))
    access(thread);
  if (thread.has(Modifier::Acquire)) emitFence(thread);
}

Value loadHandle(Thread& thread, ir::VariableId id) {
  const ir::Variable& variable = thread.shader.module.variables[id];
  if (variable.space == Space::Param) return wholeParameter(thread, variable);
  return {loadHandleWord(thread, id, 0)};
}

std::string loadHandleWord(Thread& thread, ir::VariableId id, uint64_t offset) {
  if (thread.shader.module.variables[id].space == Space::Param)
    return parameterWord(thread, id, offset);
  return Place(thread, Operand::address(Operand::variable(id), offset), Space::Const)
      .as(Cell::of(Scalar::U32));
}

}  // namespace ptxvk::glsl
