#include <algorithm>

#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;
using Kinds = std::initializer_list<ImageBinding>;

constexpr Type kTexel = vectorOf(kU32, 4);

/// Says which fixed binding the next access means. Once a driver has inlined the support functions,
/// that is a constant to it.
void bind(const Operands& in, const Operand& handle, uint32_t dimensions, Kinds kinds) {
  KernelBuild& kernel = in.kernel;
  const std::set<analysis::HandleOrigin> origins = kernel.handleOrigins->of(in.function, handle);
  if (origins.empty())
    in.refuse(
        "cannot have a fixed binding: its handle does not trace back to a name or a parameter");
  std::vector<FixedBinding>& bindings = kernel.module.fixedBindings;
  std::optional<Value> choice;
  for (const analysis::HandleOrigin& origin : origins) {
    const uint32_t resource =
        kernel.resources.emplace(origin, kernel.resources.size()).first->second;
    const ir::Variable& variable = kernel.ptx.variables[origin.variable];
    for (const ImageBinding kind : kinds) {
      const FixedBinding binding{resource,
                                 kind,
                                 {variable.name, variable.space == ir::Space::Param, origin.offset,
                                  std::max(dimensions, 2U)}};
      if (std::ranges::count(bindings, binding) == 0) bindings.push_back(binding);
    }
    const Value number = in.out.word(resource);
    choice = !choice ? number
                     : select(equal(in.read(handle, kU32),
                                    loadHandleWord(in, origin.variable, origin.offset)),
                              number, *choice);
  }
  in.out.effect("ptxBind", {choice.value_or(in.out.word(0))});
}

/// The first arguments of every support function: handle, dimensions and three coordinates.
/// `kinds` are the descriptors that it may use.
Values locate(const Operands& in, const Operand& image, Kinds kinds) {
  const std::vector<Operand>& coordinates = image.elements[1].elements;
  const Type type = naturalTypeOf(coordinates[0].type);
  const auto dimensions = static_cast<uint32_t>(std::min<size_t>(coordinates.size(), 3));
  if (in.kernel.handleOrigins) bind(in, image.elements[0], dimensions, kinds);
  Values components(3, in.out.constant(type, 0));
  for (size_t i = 0; i < dimensions; ++i) components[i] = in.read(coordinates[i], type);
  return {in.read(image.elements[0], kU32), in.out.integer(dimensions),
          in.out.construct(components)};
}

void writeTexel(const Operands& in, std::string_view function, const Values& arguments) {
  const Value texel = in.out.query(function, kTexel, arguments);
  texel->label = "texel";
  const std::vector<Operand>& results = in.operand(0).elements;
  const auto half = [&](size_t i) { return in.out.intrinsic("ptxHalfFromBits", kU32, {texel[i]}); };
  for (size_t i = 0; i < results.size(); ++i) {
    in.write(results[i], in.type() == ir::Type::F16x2 ? half(2 * i) | half(2 * i + 1) << 16
                         : in.type() == ir::Type::F16 ? half(i)
                                                      : texel[i]);
  }
}

// An image has one level, so `.level` and `.base` choose nothing.
void buildFetch(const Operands& in) {
  using enum ImageBinding;
  if (ir::isFloat(in.instruction.types[1]))
    return writeTexel(in, "ptxSample", locate(in, in.operand(1), {Texels, Filtered}));
  writeTexel(in, "ptxFetch", locate(in, in.operand(1), {Texels}));
}

void buildGather(const Operands& in) {
  Values arguments = locate(in, in.operand(1), {ImageBinding::Texels});
  arguments.push_back(in.out.integer(in.has(Modifier::ChannelR)   ? 0
                                     : in.has(Modifier::ChannelG) ? 1
                                     : in.has(Modifier::B)        ? 2
                                                                  : 3));
  writeTexel(in, "ptxGather", arguments);
}

void buildQuery(const Operands& in) {
  // In the order that `ptxQueryImage` counts them.
  constexpr Modifier kProperties[] = {Modifier::Width,
                                      Modifier::Height,
                                      Modifier::Depth,
                                      Modifier::AddressMode0,
                                      Modifier::AddressMode1,
                                      Modifier::AddressMode2,
                                      Modifier::NormalizedCoords,
                                      Modifier::FilterMode};
  const auto* property = std::ranges::find_if(kProperties, [&](Modifier m) { return in.has(m); });
  in.result(in.out.query(
      "ptxQueryImage", kU32,
      {in.read(in.operand(1).elements[0], kU32), in.out.integer(property - kProperties)}));
}

Values locateOnSurface(const Operands& in, const Operand& image) {
  Values arguments = locate(in, image, {ImageBinding::Surfaces});
  arguments.push_back(in.out.input(in.has(Modifier::Clamp)  ? "ptxOutsideClamps"
                                   : in.has(Modifier::Zero) ? "ptxOutsideIsZero"
                                                            : "ptxOutsideTraps"));
  if (in.has(Modifier::Formatted) && in.is(Opcode::Sust)) return arguments;
  const uint32_t bytes = in.width() / 8 * in.instruction.vectorLength();
  if (bytes > 16) in.refuse("is wider than any texel");
  arguments.push_back(in.out.integer(bytes));
  return arguments;
}

// It is an effect, since it may trap.
void buildSurfaceLoad(const Operands& in) {
  const Value texel = in.out.effect("ptxSurfaceLoad", locateOnSurface(in, in.operand(1)), kTexel);
  texel->label = "texel";
  in.unpackWords(in.operand(0).members(), elementsOf(texel));
}

void buildSurfaceStore(const Operands& in) {
  constexpr std::pair<Modifier, std::string_view> kReductions[] = {{Modifier::Add, "ptxReduceAdd"},
                                                                   {Modifier::Min, "ptxReduceMin"},
                                                                   {Modifier::Max, "ptxReduceMax"},
                                                                   {Modifier::And, "ptxReduceAnd"},
                                                                   {Modifier::Or, "ptxReduceOr"}};
  Builder& out = in.out;
  Values arguments = locateOnSurface(in, in.operand(0));
  std::string_view function =
      in.has(Modifier::Formatted) ? "ptxSurfaceStoreFormatted" : "ptxSurfaceStore";
  for (const auto& [modifier, name] : kReductions) {
    if (!in.has(modifier)) continue;
    arguments.insert(arguments.end(), {out.input(name), out.boolean(in.has(Modifier::Formatted)),
                                       out.boolean(ir::isSigned(in.type()))});
    function = "ptxSurfaceReduce";
  }
  Values words = in.packWords(in.operand(1).members());
  words.resize(4, out.word(0));
  arguments.push_back(out.construct(words));
  out.effect(function, arguments);
}

}  // namespace

void buildImage(const Operands& in) {
  switch (in.instruction.opcode()) {
    case Opcode::Tex: return buildFetch(in);
    case Opcode::Tld4: return buildGather(in);
    case Opcode::Suld: return buildSurfaceLoad(in);
    case Opcode::Sured:
    case Opcode::Sust: return buildSurfaceStore(in);
    default: return buildQuery(in);
  }
}

}  // namespace ptxvk::shader
