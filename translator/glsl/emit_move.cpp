#include "translator/glsl/instructions.h"
#include "translator/glsl/packing.h"

namespace ptxvk::glsl {
namespace {

using ir::Operand;

void copy(Thread& thread, const Operand& result, const Operand& source) {
  const Scalar type = thread.cheapestScalar(result);
  thread.write(result, {thread.read(source, type), type}, Thread::Excess::Clear);
}

void moveVector(Thread& thread) {
  const std::vector<Operand>& results = thread.operand(0).elements;
  // Read all before writing any, since a vector may be permuted in place.
  std::vector<Value> values;
  for (size_t i = 0; i < results.size(); ++i) {
    const Scalar type = thread.cheapestScalar(results[i]);
    values.push_back(
        {thread.bind("moved", {thread.read(thread.operand(1).elements[i], type), type}), type});
  }
  for (size_t i = 0; i < results.size(); ++i)
    thread.write(results[i], values[i], Thread::Excess::Clear);
}

void pack(Thread& thread) {
  const std::vector<std::string> words = packWords(thread, thread.operand(1).elements);
  thread.resultBits(words.size() == 1 ? words[0] : call("packUint2x32", {call("uvec2", words)}),
                    Thread::Excess::Clear);
}

void unpack(Thread& thread) {
  const std::string whole = thread.bits(1);
  if (thread.width() < 64) return unpackWords(thread, thread.operand(0).elements, {whole});
  unpackWords(thread, thread.operand(0).elements,
              {call("uint", {whole}), call("uint", {whole + " >> 32"})});
}

/// A constant's address is its offset in the module's block.
void convertConstantAddress(Thread& thread) {
  const bool isToConstant = thread.has(ir::Modifier::To);
  if (!isToConstant && thread.width() != thread.shader.module.addressSize) {
    thread.refuse("gives a generic address, which must be as wide as .address_size");
  }
  thread.result(fmt::format("{} {} {}(ptxVariables)", thread.bits(1), isToConstant ? '-' : '+',
                            nameOf(bitsScalar(thread.instruction.type()))));
}

}  // namespace

void emitMove(Thread& thread) {
  if (thread.instruction.is(ir::Opcode::Cvta)) return convertConstantAddress(thread);
  if (thread.instruction.vectorLength() > 1) return moveVector(thread);
  if (thread.operand(1).is(Operand::Kind::List)) return pack(thread);
  if (thread.operand(0).is(Operand::Kind::List)) return unpack(thread);
  copy(thread, thread.operand(0), thread.operand(1));
}

}  // namespace ptxvk::glsl
