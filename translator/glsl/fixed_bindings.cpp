#include "translator/glsl/fixed_bindings.h"

#include <algorithm>

#include "translator/glsl/instructions.h"

namespace ptxvk::glsl {
namespace {

/// For a target whose storage images must declare a format, by the bytes of a texel.
constexpr std::pair<int, std::string_view> kRawFormats[] = {
    {1, "r8ui"}, {2, "r16ui"}, {4, "r32ui"}, {8, "rg32ui"}, {16, "rgba32ui"}};

/// The declarations, and the branches of each function that uses a descriptor.
struct SupportText {
  std::string declarations;
  std::string fetches;
  std::string filters;
  std::string reads;
  std::string writes;
};

struct Site {
  size_t binding;
  uint32_t dimensions;
  std::string condition;
  std::string_view ptxName;

  [[nodiscard]] std::string_view at() const { return dimensions == 3 ? "at" : "at.xy"; }
  [[nodiscard]] std::string declare(std::string_view type, const std::string& name,
                                    std::string_view format = "") const {
    return fmt::format("layout(set = 0, binding = {}{}{}) {}{}D {};  // {}\n", binding,
                       format.empty() ? "" : ", ", format, type, dimensions, name, ptxName);
  }
};

void addTexels(const Site& site, SupportText& text) {
  const std::string name = fmt::format("ptxTexels{}", site.binding);
  text.declarations += site.declare("uniform utexture", name);
  text.fetches +=
      fmt::format("  if ({}) return texelFetch({}, {}, 0);\n", site.condition, name, site.at());
}

void addFiltered(const Site& site, SupportText& text) {
  const std::string name = fmt::format("ptxFiltered{}", site.binding);
  text.declarations += site.declare("uniform sampler", name);
  text.filters +=
      fmt::format("  if ({}) return textureLod({}, {}, 0.0);\n", site.condition, name, site.at());
}

void addSurface(const Site& site, SupportText& text, std::string_view format = "", int bytes = 0) {
  std::string name = fmt::format("ptxSurface{}", site.binding);
  std::string condition = site.condition;
  if (!format.empty()) {
    name += fmt::format("Of{}", bytes);
    condition += fmt::format(" && image.channels * image.channelBytes == {}", bytes);
  }
  text.declarations += site.declare("coherent uniform uimage", name, format);
  text.reads += fmt::format("  if ({}) return imageLoad({}, {});\n", condition, name, site.at());
  text.writes += fmt::format("  if ({}) imageStore({}, {}, bits);\n", condition, name, site.at());
}

}  // namespace

void FixedBindings::select(Thread& thread, const ir::Operand& handle, uint32_t dimensions,
                           std::initializer_list<ImageBinding> kinds) {
  const std::set<analysis::HandleOrigin> origins = origins_.of(thread.functionId(), handle);
  if (origins.empty()) {
    thread.refuse(
        "cannot have a fixed binding: its handle does not trace back to a name or a parameter");
  }
  std::string choice;
  for (const analysis::HandleOrigin& origin : origins) {
    const size_t resource = resources_.emplace(origin, resources_.size()).first->second;
    for (const ImageBinding kind : kinds) {
      const Descriptor descriptor{resource, origin, kind, std::max(dimensions, 2U)};
      if (std::ranges::count(descriptors_, descriptor) == 0) descriptors_.push_back(descriptor);
      if (kind != ImageBinding::Surfaces || !thread.shader.target.hasFormatlessImages()) continue;
      thread.require(Feature::ReadWithoutFormat);
      thread.require(Feature::WriteWithoutFormat);
    }
    choice = choice.empty() ? uintLiteral(resource)
                            : fmt::format("{} == {} ? {} : {}", thread.read(handle, Scalar::U32),
                                          loadHandleWord(thread, origin.variable, origin.offset),
                                          uintLiteral(resource), choice);
  }
  thread.out.line("ptxBound = " + choice + ';');
}

std::vector<Manifest::Binding> FixedBindings::bindings() const {
  std::vector<Manifest::Binding> all;
  for (const auto& [resource, origin, kind, dimensions] : descriptors_) {
    const ir::Variable& variable = module_.variables[origin.variable];
    all.push_back({kind, static_cast<uint32_t>(all.size()),
                   Manifest::Resource{variable.name, variable.space == ir::Space::Param,
                                      origin.offset, dimensions}});
  }
  return all;
}

Replacements FixedBindings::supportFunctions(const Target& target) const {
  SupportText text;
  for (size_t binding = 0; binding < descriptors_.size(); ++binding) {
    const auto& [resource, origin, kind, dimensions] = descriptors_[binding];
    const Site site{
        binding, dimensions,
        fmt::format("ptxBound == {}u && dimensions {} 3", resource, dimensions == 3 ? "==" : "<"),
        module_.variables[origin.variable].name};
    if (kind == ImageBinding::Texels) {
      addTexels(site, text);
    } else if (kind == ImageBinding::Filtered) {
      addFiltered(site, text);
    } else if (target.hasFormatlessImages()) {
      addSurface(site, text);
    } else {
      for (const auto& [bytes, format] : kRawFormats) addSurface(site, text, format, bytes);
    }
  }
  return {{"ptxBound", text.declarations + "uint ptxBound;"},
          {"ptxFetchTexel", "uvec4 ptxFetchTexel(uint slot, int dimensions, ivec3 at) {\n" +
                                text.fetches + "  return uvec4(0u);\n}"},
          {"ptxFilter", "vec4 ptxFilter(uint handle, int dimensions, vec3 at) {\n" + text.filters +
                            "  return vec4(0.0);\n}"},
          {"ptxReadSurface", "uvec4 ptxReadSurface(PtxImage image, int dimensions, ivec3 at) {\n" +
                                 text.reads + "  return uvec4(0u);\n}"},
          {"ptxWriteSurface",
           "void ptxWriteSurface(PtxImage image, int dimensions, ivec3 at, uvec4 bits) {\n" +
               text.writes + "}"}};
}

}  // namespace ptxvk::glsl
