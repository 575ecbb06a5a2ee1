#include "translator/shader/ir/floats.h"

namespace ptxvk::shader {

std::string_view functionFor(std::string_view stem, Type type) {
  return intern(std::string(stem) + (type.isWide() ? "F64" : "F32"));
}

Value callFor(std::string_view stem, const Values& operands) {
  const Type type = operands[0].type();
  return operands[0].builder->intrinsic(functionFor(stem, type), type, operands);
}

Value roundingOf(Builder& out, Flags flags) {
  if (flags.has(Flag::TowardZero)) return out.input("ptxTowardZero");
  return out.input(flags.has(Flag::Down) ? "ptxDown"
                   : flags.has(Flag::Up) ? "ptxUp"
                                         : "ptxNearest");
}

Value formatOf(Builder& out, ir::Type type) {
  std::string name(ir::nameOf(ir::laneOf(type)));
  for (char& c : name) c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
  return out.input(intern("ptx" + name), kFormat);
}

Value unpackReal(Value bits, ir::Type format) {
  Builder& out = *bits.builder;
  return out.intrinsic("ptxUnpack", kReal,
                       {formatOf(out, format), bits.as(unsignedOf(bits.type())).to(kU64)});
}

Value packReal(Value real, ir::Type format, Flags rounding) {
  Builder& out = *real.builder;
  return out.intrinsic("ptxPack", kU64, {formatOf(out, format), real, roundingOf(out, rounding)})
      .to(format == ir::Type::F64 ? kU64 : kU32);
}

Value laneOf(Value pair, size_t lane, uint32_t width) {
  return lane == 0 ? pair & ir::lowBits(width) : pair >> width;
}

Value joinLanes(const Values& lanes, uint32_t width) {
  return lanes.size() == 1 ? lanes[0] : lanes[0] | lanes[1] << width;
}

}  // namespace ptxvk::shader
