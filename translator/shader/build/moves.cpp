#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Operand;

void copy(const Operands& in) {
  const std::span<const Operand> results = in.operand(0).members();
  const std::span<const Operand> sources = in.operand(1).members();
  // All are read before any is written, since a vector may be permuted in place.
  Values values;
  for (size_t i = 0; i < results.size(); ++i)
    values.push_back(in.read(sources[i], in.cheapestType(results[i])));
  for (size_t i = 0; i < results.size(); ++i)
    in.write(results[i], values[i], Operands::Excess::Clear);
}

void pack(const Operands& in) {
  const Values words = in.packWords(in.operand(1).elements);
  in.result(words.size() == 1 ? words[0] : joinWords(words[0], words[1]), Operands::Excess::Clear);
}

/// A constant's address is its offset in the module's block.
void convertConstantAddress(const Operands& in) {
  const bool isToConstant = in.has(ir::Modifier::To);
  if (!isToConstant && in.width() != in.kernel.ptx.addressSize)
    in.refuse("gives a generic address, which must be as wide as .address_size");
  const Value start = in.inModuleBlock(in.out.word(0)).to(bitsTypeOf(in.type()));
  in.result(binary(isToConstant ? Op::Sub : Op::Add, in.bits(1), start));
}

}  // namespace

void buildMove(const Operands& in) {
  if (in.is(ir::Opcode::Cvta)) return convertConstantAddress(in);
  if (in.instruction.vectorLength() > 1) return copy(in);
  if (in.operand(1).is(Operand::Kind::List)) return pack(in);
  if (!in.operand(0).is(Operand::Kind::List)) return copy(in);
  in.unpackWords(in.operand(0).elements, in.packWords(in.operand(1).members()));
}

}  // namespace ptxvk::shader
