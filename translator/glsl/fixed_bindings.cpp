#include "translator/glsl/fixed_bindings.h"

#include <fmt/format.h>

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
  std::string levelFetches;
  std::string levelFilters;
  std::string reads;
  std::string writes;
};

struct Site {
  size_t binding;
  uint32_t dimensions;
  bool isLayered;
  std::string condition;
  std::string_view ptxName;

  [[nodiscard]] std::string_view at() const {
    return dimensions == 3 || isLayered ? "at" : "at.xy";
  }
  [[nodiscard]] std::string declare(std::string_view type, const std::string& name,
                                    std::string_view format = "") const {
    return fmt::format("layout(set = 0, binding = {}{}{}) {}{}D{} {};  // {}\n", binding,
                       format.empty() ? "" : ", ", format, type, dimensions,
                       isLayered ? "Array" : "", name, ptxName);
  }
};

void addTexels(const Site& site, SupportText& text) {
  const std::string name = fmt::format("ptxTexels{}", site.binding);
  text.declarations += site.declare("uniform utexture", name);
  text.levelFetches +=
      fmt::format("  if ({}) return texelFetch({}, {}, level);\n", site.condition, name, site.at());
  text.fetches +=
      fmt::format("  if ({}) return texelFetch({}, {}, 0);\n", site.condition, name, site.at());
}

void addFiltered(const Site& site, SupportText& text) {
  const std::string name = fmt::format("ptxFiltered{}", site.binding);
  text.declarations += site.declare("uniform sampler", name);
  text.levelFilters +=
      fmt::format("  if ({}) return textureLod({}, {}, level);\n", site.condition, name, site.at());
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

Replacements declareFixedBindings(const shader::Module& module, const Target& target,
                                  Manifest& manifest) {
  SupportText text;
  for (const auto& [resource, kind, origin] : module.fixedBindings) {
    const auto binding = static_cast<uint32_t>(manifest.bindings.size());
    manifest.bindings.push_back({kind, binding, origin});
    const Site site{binding, origin.dimensions, origin.isLayered,
                    fmt::format("ptxBound == {}u && dimensions {}", resource,
                                origin.isLayered         ? "== ptxLayered"
                                : origin.dimensions == 3 ? "== 3"
                                                         : "< 3"),
                    origin.name};
    if (kind == ImageBinding::Texels) {
      addTexels(site, text);
    } else if (kind == ImageBinding::Filtered) {
      addFiltered(site, text);
    } else if (target.hasFormatlessImages()) {
      addSurface(site, text);
      manifest.features =
          manifest.features | FeatureSet{Feature::ReadWithoutFormat, Feature::WriteWithoutFormat};
    } else {
      for (const auto& [bytes, format] : kRawFormats) addSurface(site, text, format, bytes);
    }
  }
  return {{"ptxBound", text.declarations + "uint ptxBound;"},
          {"ptxBind", "void ptxBind(uint number) { ptxBound = number; }"},
          {"ptxFetchTexel", "uvec4 ptxFetchTexel(uint slot, int dimensions, ivec3 at) {\n" +
                                text.fetches + "  return uvec4(0u);\n}"},
          {"ptxFilter", "vec4 ptxFilter(uint handle, int dimensions, vec3 at) {\n" + text.filters +
                            "  return vec4(0.0);\n}"},
          {"ptxFetchFromLevel",
           "uvec4 ptxFetchFromLevel(uint slot, int dimensions, ivec3 at, int level) {\n" +
               text.levelFetches + "  return uvec4(0u);\n}"},
          {"ptxFilterLevel",
           "vec4 ptxFilterLevel(uint handle, int dimensions, vec3 at, float level) {\n" +
               text.levelFilters + "  return vec4(0.0);\n}"},
          {"ptxReadSurface", "uvec4 ptxReadSurface(PtxImage image, int dimensions, ivec3 at) {\n" +
                                 text.reads + "  return uvec4(0u);\n}"},
          {"ptxWriteSurface",
           "void ptxWriteSurface(PtxImage image, int dimensions, ivec3 at, uvec4 bits) {\n" +
               text.writes + "}"}};
}

}  // namespace ptxvk::glsl
