#include "translator/glsl/instructions.h"
#include "translator/glsl/packing.h"

namespace ptxvk::glsl {
namespace {

using ir::Modifier;
using ir::Opcode;
using ir::Operand;

/// The first arguments of every support function: handle, dimensions and three coordinates.
/// `kinds` are the descriptors that it may use.
std::vector<std::string> locate(Thread& thread, const Operand& image,
                                std::initializer_list<ImageBinding> kinds) {
  const std::vector<Operand>& coordinates = image.elements[1].elements;
  const Scalar type = naturalScalar(coordinates[0].type);
  const auto dimensions = static_cast<uint32_t>(std::min<size_t>(coordinates.size(), 3));
  if (auto& fixed = thread.shader.fixedBindings)
    fixed->select(thread, image.elements[0], dimensions, kinds);
  std::vector<std::string> components(3, literal(0, type).text);
  for (size_t i = 0; i < dimensions; ++i) components[i] = thread.read(coordinates[i], type);
  return {thread.read(image.elements[0], Scalar::U32), std::to_string(dimensions),
          call(vectorName(type, 3), components)};
}

void writeTexel(Thread& thread, const std::string& texel) {
  const std::vector<std::string> channels =
      componentsOf(thread.out.temporary("texel", "uvec4", texel), 4);
  const std::vector<Operand>& results = thread.operand(0).elements;
  const auto half = [&](size_t i) { return call("ptxHalfFromBits", {channels[i]}); };
  for (size_t i = 0; i < results.size(); ++i) {
    if (thread.instruction.type() == ir::Type::F16x2) {
      thread.write(results[i], {fmt::format("{} | {} << 16", half(2 * i), half(2 * i + 1))});
    } else {
      thread.write(results[i],
                   {thread.instruction.type() == ir::Type::F16 ? half(i) : channels[i]});
    }
  }
}

// An image has one level, so `.level` and `.base` choose nothing.
void emitFetch(Thread& thread) {
  using enum ImageBinding;
  const Operand& image = thread.operand(1);
  writeTexel(thread, ir::isFloat(thread.instruction.types[1])
                         ? call("ptxSample", locate(thread, image, {Texels, Filtered}))
                         : call("ptxFetch", locate(thread, image, {Texels})));
}

void emitGather(Thread& thread) {
  std::vector<std::string> arguments = locate(thread, thread.operand(1), {ImageBinding::Texels});
  const int channel = thread.has(Modifier::ChannelR)   ? 0
                      : thread.has(Modifier::ChannelG) ? 1
                      : thread.has(Modifier::B)        ? 2
                                                       : 3;
  arguments.push_back(std::to_string(channel));
  writeTexel(thread, call("ptxGather", arguments));
}

void emitQuery(Thread& thread) {
  constexpr std::pair<Modifier, std::string_view> kFields[] = {
      {Modifier::Width, "extent.x"},
      {Modifier::Height, "extent.y"},
      {Modifier::Depth, "extent.z"},
      {Modifier::NormalizedCoords, "isNormalized"},
      {Modifier::FilterMode, "isFiltered != 0u"},
      {Modifier::AddressMode0, "addressModes.x"},
      {Modifier::AddressMode1, "addressModes.y"},
      {Modifier::AddressMode2, "addressModes.z"}};
  const std::string image =
      call("ptxImage", {thread.read(thread.operand(1).elements[0], Scalar::U32)});
  for (const auto& [modifier, field] : kFields) {
    if (thread.has(modifier)) thread.result(fmt::format("uint({}.{})", image, field));
  }
}

std::vector<std::string> locateOnSurface(Thread& thread, const Operand& image) {
  std::vector<std::string> arguments = locate(thread, image, {ImageBinding::Surfaces});
  arguments.emplace_back(thread.has(Modifier::Clamp)  ? "ptxOutsideClamps"
                         : thread.has(Modifier::Zero) ? "ptxOutsideIsZero"
                                                      : "ptxOutsideTraps");
  if (thread.has(Modifier::Formatted) && thread.instruction.is(Opcode::Sust)) return arguments;
  const uint32_t bytes = thread.width() / 8 * thread.instruction.vectorLength();
  if (bytes > 16) thread.refuse("is wider than any texel");
  arguments.push_back(std::to_string(bytes));
  return arguments;
}

void emitSurfaceLoad(Thread& thread) {
  const std::string texel = thread.out.temporary(
      "texel", "uvec4", call("ptxSurfaceLoad", locateOnSurface(thread, thread.operand(1))));
  unpackWords(thread, thread.operand(0).members(), componentsOf(texel, 4));
}

void emitSurfaceStore(Thread& thread) {
  std::vector<std::string> arguments = locateOnSurface(thread, thread.operand(0));
  std::string_view function =
      thread.has(Modifier::Formatted) ? "ptxSurfaceStoreFormatted" : "ptxSurfaceStore";
  if (thread.instruction.is(Opcode::Sured)) {
    constexpr std::pair<Modifier, std::string_view> kOperations[] = {{Modifier::Add, "Add"},
                                                                     {Modifier::Min, "Min"},
                                                                     {Modifier::Max, "Max"},
                                                                     {Modifier::And, "And"},
                                                                     {Modifier::Or, "Or"}};
    for (const auto& [modifier, name] : kOperations) {
      if (thread.has(modifier)) arguments.push_back(fmt::format("ptxReduce{}", name));
    }
    arguments.push_back(fmt::format("{}, {}", thread.has(Modifier::Formatted),
                                    ir::isSigned(thread.instruction.type())));
    function = "ptxSurfaceReduce";
  }
  std::vector<std::string> words = packWords(thread, thread.operand(1).members());
  words.resize(4, "0u");
  arguments.push_back(call("uvec4", words));
  thread.out.line(call(function, arguments) + ';');
}

}  // namespace

void emitImage(Thread& thread) {
  switch (thread.instruction.opcode()) {
    case Opcode::Tex: return emitFetch(thread);
    case Opcode::Tld4: return emitGather(thread);
    case Opcode::Suld: return emitSurfaceLoad(thread);
    case Opcode::Sured:
    case Opcode::Sust: return emitSurfaceStore(thread);
    default: return emitQuery(thread);
  }
}

}  // namespace ptxvk::glsl
