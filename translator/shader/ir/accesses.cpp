#include "translator/shader/ir/accesses.h"

namespace ptxvk::shader {

Address Address::word() const {
  return {whole() & ~uint64_t{3}, 0, flags - Flags{Flag::Byte, Flag::Short}};
}

Value Address::bitInWord() const { return ((whole().to(kU32) & 3) * 8).as(kS32); }

Value Address::load(Type type) const {
  return base.builder->add(Op::Load, type, {base}, flags, displacement);
}

void Address::store(Value value) const {
  base.builder->add(Op::Store, kVoid, {base, value}, flags, displacement);
}

Value Address::atomic(std::string_view function, const Values& operands) const {
  Values all{base};
  all.insert(all.end(), operands.begin(), operands.end());
  const Value old = base.builder->add(Op::Atomic, operands[0].type(), all, flags, displacement);
  old->name = function;
  return old;
}

Value Address::swapLoop(Type type, const std::function<Value(Value)>& update) const {
  Builder& out = *base.builder;
  const Address shared{base, displacement, (flags - Flags{Flag::Volatile}) | Flags{Flag::Coherent}};
  const uint32_t old = out.declare("old", shared.load(type));
  out.within(out.addLoop()->body, [&] {
    const Value expected = out.get(old);
    const Value seen = shared.atomic("atomicCompSwap", {expected, update(expected)});
    seen->label = "seen";
    out.breakIf(equal(seen, expected));
    out.set(old, seen);
  });
  return out.get(old);
}

}  // namespace ptxvk::shader
