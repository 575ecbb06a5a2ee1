#include <algorithm>

#include "translator/ptx/ir/images.h"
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
void bind(const Operands& in, const Operand& handle, Kinds kinds) {
  KernelBuild& kernel = in.kernel;
  if (!kernel.handleOrigins) return;
  const uint32_t dimensions = in.has(Modifier::Dim3) ? 3 : 2;
  const bool isLayered = ir::hasLayer(in.instruction) || ir::isCube(in.instruction);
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
                                  dimensions, isLayered}};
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

/// A list's value for each coordinate, from element `first` on, and zeros up to three.
Value perCoordinate(const Operands& in, const Operand& list, size_t first = 0) {
  const Type type = naturalTypeOf(list.elements[first].type);
  Values components(3, in.out.constant(type, 0));
  for (size_t i = 0; i < ir::coordinateCount(in.instruction); ++i)
    components[i] = in.read(list.elements[first + i], type);
  return in.out.construct(components);
}

/// The first arguments of a support function for an image without layers: handle, dimensions and
/// three coordinates. `kinds` are the descriptors that it may use.
Values locate(const Operands& in, const Operand& image, Kinds kinds) {
  bind(in, image.base(), kinds);
  const Value at = perCoordinate(in, image.elements.back());
  return {in.read(image.base(), kU32), in.out.integer(ir::coordinateCount(in.instruction)), at};
}

/// Whether a read takes the longer functions of `shaders/full_textures.glsl`.
bool readsFully(const Operands& in) {
  return in.kernel.hasFullTextures || in.count() > 2 || ir::samplerIn(in.operand(1)) != nullptr ||
         ir::hasLayer(in.instruction) || ir::isCube(in.instruction);
}

/// The first arguments of those: handle, sampler, geometry, axes, coordinates, layer and offsets.
Values locateFully(const Operands& in, Kinds kinds) {
  constexpr uint64_t kSamplerBits = 0xfffff;
  Builder& out = in.out;
  const Operand& image = in.operand(1);
  const Operand& coordinates = image.elements.back();
  const Operand* sampler = ir::samplerIn(image);
  const Operand* offset = ir::texelOffsetOf(in.instruction);
  const bool hasLayer = ir::hasLayer(in.instruction);
  const bool isCube = ir::isCube(in.instruction);
  bind(in, image.base(), kinds);
  return {
      in.read(image.base(), kU32),
      sampler != nullptr ? in.read(*sampler, kU32) & kSamplerBits : out.input("ptxOwnSampler"),
      out.input(isCube     ? "ptxCubes"
                : hasLayer ? "ptxLayers"
                           : "ptxNoLayers",
                kS32),
      out.integer(isCube ? 2 : ir::coordinateCount(in.instruction)),
      perCoordinate(in, coordinates, hasLayer ? 1 : 0),
      hasLayer ? in.read(coordinates.elements[0], kU32) : out.word(0),
      offset != nullptr ? perCoordinate(in, *offset) : out.construct(Values(3, out.integer(0)))};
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

/// `located` is from `locateFully`.
Value levelOf(const Operands& in, const Values& located) {
  if (in.has(Modifier::Level)) return in.value(2);
  if (!in.has(Modifier::Grad)) return in.out.constant(naturalTypeOf(in.instruction.types[1]), 0);
  Values arguments(located.begin(), located.begin() + 5);
  arguments.push_back(perCoordinate(in, in.operand(2)));
  arguments.push_back(perCoordinate(in, in.operand(3)));
  return in.out.query("ptxLevelOfGradients", kF32, arguments);
}

void buildFetch(const Operands& in) {
  using enum ImageBinding;
  const bool samples = ir::isFloat(in.instruction.types[1]);
  if (!readsFully(in)) {
    if (samples) return writeTexel(in, "ptxSample", locate(in, in.operand(1), {Texels, Filtered}));
    return writeTexel(in, "ptxFetch", locate(in, in.operand(1), {Texels}));
  }
  Values arguments = samples ? locateFully(in, {Texels, Filtered}) : locateFully(in, {Texels});
  arguments.push_back(levelOf(in, arguments));
  writeTexel(in, samples ? "ptxSampleFully" : "ptxFetchFully", arguments);
}

void buildGather(const Operands& in) {
  Values arguments = readsFully(in) ? locateFully(in, {ImageBinding::Texels})
                                    : locate(in, in.operand(1), {ImageBinding::Texels});
  arguments.push_back(in.out.integer(in.has(Modifier::ChannelR)   ? 0
                                     : in.has(Modifier::ChannelG) ? 1
                                     : in.has(Modifier::B)        ? 2
                                                                  : 3));
  writeTexel(in, readsFully(in) ? "ptxGatherFully" : "ptxGather", arguments);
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
  Builder& out = in.out;
  const ir::Module& ptx = in.kernel.ptx;
  const Operand& named = in.operand(1).base();
  const Value handle = in.read(named, kU32);
  const ir::Type held = named.isVariable() ? ptx.variables[named.id].type : ir::Type::None;
  if (const auto* field = ir::queriedSamplerField(in.instruction, held, ptx.hasIndependentSamplers))
    return in.result(handle >> field->shift & 15);
  if (in.has(Modifier::ArraySize)) return in.result(out.query("ptxQueryLayers", kU32, {handle}));
  if (in.has(Modifier::LevelCount))
    return in.result(out.query("ptxQueryLevelCount", kU32, {handle}));
  const Value property = out.integer(
      std::ranges::find_if(kProperties, [&](Modifier m) { return in.has(m); }) - kProperties);
  in.result(in.has(Modifier::Level)
                ? out.query("ptxQueryLevel", kU32, {handle, property, in.bits(2)})
                : out.query("ptxQueryImage", kU32, {handle, property}));
}

/// The layer, which has no sign, becomes the third coordinate.
Values locateOnLayer(const Operands& in, const Operand& image) {
  bind(in, image.base(), {ImageBinding::Surfaces});
  const Operand& coordinates = image.elements.back();
  const Value at = perCoordinate(in, coordinates, 1);
  const Value layer = minimum(in.read(coordinates.elements[0], kU32), INT32_MAX).as(kS32);
  return {in.read(image.base(), kU32), in.out.input("ptxLayered", kS32),
          in.out.construct({at[0], at[1], layer})};
}

Values locateOnSurface(const Operands& in, const Operand& image) {
  Values arguments = ir::hasLayer(in.instruction) ? locateOnLayer(in, image)
                                                  : locate(in, image, {ImageBinding::Surfaces});
  arguments.push_back(in.out.input(in.has(Modifier::Clamp)  ? "ptxOutsideClamps"
                                   : in.has(Modifier::Zero) ? "ptxOutsideIsZero"
                                                            : "ptxOutsideTraps"));
  if (in.has(Modifier::Formatted) && !in.is(Opcode::Sured)) return arguments;
  const uint32_t bytes = in.width() / 8 * in.instruction.vectorLength();
  if (bytes > 16) in.refuse("is wider than any texel");
  arguments.push_back(in.out.integer(bytes));
  return arguments;
}

// It is an effect, since it may trap.
void buildSurfaceLoad(const Operands& in) {
  const Value texel =
      in.out.effect(in.has(Modifier::Formatted) ? "ptxSurfaceLoadFormatted" : "ptxSurfaceLoad",
                    locateOnSurface(in, in.operand(1)), kTexel);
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
