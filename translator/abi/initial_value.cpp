#include "translator/abi/initial_value.h"

#include "translator/ptx/ir/module.h"

namespace ptxvk {

std::vector<uint8_t> InitialValue::bytesAt(uint64_t block) const {
  std::vector<uint8_t> placed = bytes;
  for (const auto& [offset, size, firstByte, target] : pointers)
    ir::Relocation{offset, size, firstByte}.write(block + target, placed);
  return placed;
}

InitialValue initialValueOf(const ir::Module& module, const ir::Variable& variable) {
  InitialValue value{variable.initial};
  for (const ir::Relocation& relocation : variable.relocations) {
    if (!relocation.target.isVariable()) {
      relocation.write(ir::addressOfFunction(relocation.target.id), value.bytes);
      continue;
    }
    const ir::Variable& target = module.variables[relocation.target.id];
    const uint64_t offset = target.offset + relocation.target.value;
    // An address in the constant space is an offset in the block, wherever that is.
    if (relocation.isGeneric || target.space == ir::Space::Global) {
      value.pointers.push_back({relocation.offset, relocation.size, relocation.firstByte, offset});
    } else {
      relocation.write(offset, value.bytes);
    }
  }
  return value;
}

}  // namespace ptxvk
