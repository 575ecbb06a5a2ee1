#include "runtime/suite/case_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "runtime/core/error.h"
#include "runtime/suite/contents_reader.h"
#include "runtime/suite/image_reader.h"
#include "runtime/suite/reals.h"

namespace ptxvk::runtime::suite {
namespace {

using ir::Type;

constexpr size_t kLongestName = 200;

Bytes fromHexadecimal(const Node& node) {
  const std::string text = node.text();
  Bytes bytes(text.size() / 2);
  bool isValid = text.size() % 2 == 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const char* digits = &text[2 * i];
    isValid &= std::from_chars(digits, digits + 2, bytes[i], 16).ptr == digits + 2;
  }
  if (!isValid) node.fail("must be pairs of hexadecimal digits");
  return bytes;
}

class CaseReader {
 public:
  CaseReader(std::filesystem::path folder, References references,
             const std::set<std::string>& packedFiles)
      : contents_(std::move(folder), packedFiles), references_(references) {}

  Case read(const Node& node, std::string name) {
    node.expectKeys(
        {"name", "module", "buffers", "images", "textures", "globals", "launches", "expect"});
    case_.name = std::move(name);
    const Node module = node["module"];
    case_.module.areLinked = module.isList();
    for (const Node& file : module.isList() ? module.items() : std::vector{module})
      case_.module.paths.push_back(contents_.fileOf(file));
    if (case_.module.paths.empty()) module.fail("must name a file");
    const auto each = [&](const std::string& key, auto& map, auto reader) {
      const std::optional<Node> section = node.find(key);
      if (!section) return;
      for (const auto& [member, value] : section->members())
        map.emplace(member, (this->*reader)(value));
    };
    each("buffers", case_.buffers, &CaseReader::buffer);
    each("images", case_.images, &CaseReader::image);
    each("textures", case_.textures, &CaseReader::texture);
    each("globals", case_.globals, &CaseReader::value);
    for (const Node& item : node["launches"].items()) case_.launches.push_back(launch(item));
    for (const Node& item : node["expect"].items()) case_.expectations.push_back(expectation(item));
    if (references_ == References::Required && case_.expectations.empty())
      node["expect"].fail("is empty, so there is nothing to compare");
    return std::move(case_);
  }

 private:
  template <typename Map>
  static std::string nameIn(const Map& map, const Node& node) {
    if (!map.contains(node.text()))
      node.fail(fmt::format("{:?} is not defined in this case", node.text()));
    return node.text();
  }

  Buffer buffer(const Node& node) {
    ContentsReader::expectKeys(node, {"type", "count", "shape", "address"});
    const Type type = contents_.elementType(node);
    const uint64_t count = contents_.countOf(node, type);
    Buffer result{.type = type,
                  .contents = contents_.read(node, type, count),
                  .shape = contents_.shapeOf(node, count)};
    if (const auto address = node.find("address"))
      result.address = address->integer(1, UINT64_MAX - kLargestResource);
    return result;
  }

  Image image(const Node& node) {
    ContentsReader::expectKeys(
        node, {"type", "channels", "size", "layers", "cube", "levels", "handle", "handles"});
    const TexelFormat format = formatOf(node, contents_.elementType(node));
    const Extent extent = extentOfImage(node, format);
    return {format, extent, contents_.read(node, format.type, extent.texels() * format.channels),
            surfacesOf(node, extent)};
  }

  [[nodiscard]] Texture textureOfImage(const Node& node) const {
    const std::string name = nameIn(case_.images, node["image"]);
    const Image& viewed = case_.images.at(name);
    Texture result{.source = name,
                   .viewsImage = true,
                   .sampling = samplingOf(node, viewed.format),
                   .handle = handleOf(node)};
    try {
      result.format = result.sampling.view.of(viewed.format);
      result.extent = result.sampling.view.of(viewed.extent);
    } catch (const KernelError& error) {
      node["view"].fail(error.what());
    }
    return result;
  }

  Texture texture(const Node& node) {
    node.expectKeys({"image",    "buffer",      "offset",    "channels",    "size",
                     "pitch",    "filter",      "address",   "normalized",  "read",
                     "type",     "handle",      "srgb",      "border",      "borderBits",
                     "seamless", "levelFilter", "levelBias", "lowestLevel", "highestLevel",
                     "view"});
    if (namesImage(node)) return textureOfImage(node);
    if (node.find("view")) node["view"].fail("is only for a texture of an image");

    Texture result{nameIn(case_.buffers, node["buffer"])};
    const Buffer& viewed = case_.buffers.at(result.source);
    result.offset = node.integerOr("offset", 0, viewed.contents.size);
    result.format = formatOf(node, node.find("type") ? typeOf(node["type"]) : viewed.type);
    result.sampling = samplingOf(node, result.format);
    result.handle = handleOf(node);
    result.extent.size[0] =
        static_cast<uint32_t>((viewed.contents.size - result.offset) / result.format.bytes());
    if (node.find("pitch") || node.find("size")) result.extent = extentOf(node["size"]);
    if (node.find("pitch") || result.extent.dimensions > 1) {
      result.pitch = static_cast<uint32_t>(node["pitch"].integer(1, UINT32_MAX));
      if (result.extent.dimensions != 2) node["size"].fail("must be a width and a height");
    }
    return result;
  }

  static bool namesImage(const Node& node) {
    if (node.find("image").has_value() == node.find("buffer").has_value())
      node.fail(R"(needs one of "buffer" and "image")");
    return node.find("image").has_value();
  }

  Value value(const Node& node) {
    Value result;
    if (node.isList()) {
      result.kind = Value::Kind::Struct;
      for (const Node& item : node.items()) result.members.push_back(value(item));
      return result;
    }
    if (const auto name = node.find("buffer")) {
      node.expectKeys({"buffer", "offset"});
      result = {.kind = Value::Kind::Buffer, .name = nameIn(case_.buffers, *name)};
      if (const auto offset = node.find("offset")) {
        Bytes bytes;
        offset->appendAs(Type::S64, bytes);
        std::memcpy(&result.offset, bytes.data(), bytes.size());
      }
      return result;
    }
    if (const auto name = node.find("surface")) {
      node.expectKeys({"surface", "level"});
      Image& image = case_.images.at(nameIn(case_.images, *name));
      const auto level = static_cast<uint32_t>(node.integerOr("level", 0, image.extent.levels - 1));
      image.surfaces.try_emplace(level, 0);
      return {.kind = Value::Kind::Surface, .name = name->text(), .offset = level};
    }
    auto members = node.members();
    std::erase_if(members, [](const auto& member) { return member.first == "note"; });
    const std::string key = members.size() == 1 ? members[0].first : "";
    if (key == "texture")
      return {.kind = Value::Kind::Texture, .name = nameIn(case_.textures, node[key])};
    if (key == "sampler") {
      node[key].expectKeys({"filter", "address", "normalized"});
      return {.bytes = lowBytes(samplerOf(node[key], true).asSeparateSampler(), 8), .alignment = 8};
    }
    if (key == "file") {
      const std::string text = readText(contents_.fileOf(node[key]));
      return {.bytes = {text.begin(), text.end()}};
    }
    if (key == "bytes") return {.bytes = fromHexadecimal(node[key])};
    if (std::ranges::count(kTypeNames, key) == 0 || key.ends_with("f16")) {
      node.fail(
          R"(must be a value such as {"u32": 5}, {"buffer": "name"}, {"texture": "name"} or {"bytes": "00ff"})");
    }
    result.type = *ir::typeNamed(key);
    node[key].appendAs(result.type, result.bytes);
    result.alignment = static_cast<uint32_t>(result.bytes.size());
    return result;
  }

  Launch launch(const Node& node) {
    node.expectKeys({"kernel", "grid", "block", "shared", "args", "timed", "cooperative"});
    Launch result{node["kernel"].text(),
                  {extentOf(node["grid"]).size, extentOf(node["block"]).size,
                   static_cast<uint32_t>(node.integerOr("shared", 0, UINT32_MAX))}};
    if (const auto cooperative = node.find("cooperative"))
      result.shape.isCooperative = cooperative->flag();
    if (const auto timed = node.find("timed")) result.isTimed = timed->flag();
    if (const auto arguments = node.find("args")) {
      for (const Node& item : arguments->items()) result.arguments.push_back(value(item));
    }
    return result;
  }

  Expectation expectation(const Node& node) {
    ContentsReader::expectKeys(
        node, {"buffer", "image", "global", "type", "count", "shape", "ulp", "abs", "rel"});
    Expectation result{.isVariable = node.find("global").has_value()};
    uint64_t count = 0;
    if (result.isVariable) {
      result.name = node["global"].text();
      result.type = typeOf(node["type"]);
      count = node["count"].integer(0, kLargestResource);
    } else if (namesImage(node)) {
      result = {nameIn(case_.images, node["image"]), true};
      const Image& image = case_.images.at(result.name);
      result.type = image.format.type;
      result.shape = image.shape();
      count = image.contents.size / ir::sizeOf(result.type);
    } else {
      result.name = nameIn(case_.buffers, node["buffer"]);
      const Buffer& buffer = case_.buffers.at(result.name);
      result.type = buffer.type;
      result.shape = buffer.shape;
      count = buffer.contents.size / ir::sizeOf(result.type);
    }
    if (Shape shape = contents_.shapeOf(node, count); !shape.empty())
      result.shape = std::move(shape);
    // The name becomes that of a file.
    if (result.name.size() > kLongestName ||
        result.name.find_first_of(std::string_view("/\\:\0", 4)) != std::string::npos) {
      node.fail(fmt::format("{:?} cannot name a result file", result.name));
    }
    for (const Expectation& other : case_.expectations) {
      if (other.name == result.name &&
          (other.isImage != result.isImage || other.isVariable != result.isVariable))
        node.fail("results of two kinds share this name");
    }
    if (const auto ulp = node.find("ulp")) result.tolerance.ulp = ulp->number();
    if (result.tolerance.ulp.value_or(0) < 0) node["ulp"].fail("must not be negative");
    if (const auto absolute = node.find("abs")) result.tolerance.absolute = absolute->number();
    if (const auto relative = node.find("rel")) result.tolerance.relative = relative->number();
    readReference(node, count, result);
    return result;
  }

  void readReference(const Node& node, uint64_t count, Expectation& result) const {
    const bool isGiven = ContentsReader::areGiven(node);
    if (references_ == References::Ignored) return;
    if (!isGiven && references_ == References::Required)
      node.fail(R"(needs "file" or "values" to compare with; 'ptxvk record' can store one)");
    const Type stated = node.find("type") ? typeOf(node["type"]) : result.type;
    if (references_ == References::Planned && isWiderFloat(stated, result.type))
      node["type"].fail("is wider than the result's, so a device cannot record this reference");
    if (!isGiven) return;
    if (references_ == References::Planned && node.find("file")) {
      result.reference = {count * ir::sizeOf(result.type), contents_.pathOf(node["file"]),
                          node.integerOr("offset", 0, kLargestResource)};
      return;
    }
    const std::optional<NpyArray> array = contents_.arrayIn(node);
    const Type given = array ? array->type : stated;
    result.hasWideReference = isWiderFloat(given, result.type);
    const Contents saved =
        contents_.read(node, result.hasWideReference ? given : result.type, count);
    result.reference = saved;
    if (!result.hasWideReference || given == Type::F64) return;
    result.reference = {.size = count * sizeof(double),
                        .produce = [=] { return asDoubles(saved.load(), given); }};
  }

  const ContentsReader contents_;
  const References references_;
  Case case_;
};

std::string caseName(const Node& node) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-";
  std::string name = node.text();
  if (name.find_first_not_of('.') == std::string::npos ||
      name.find_first_not_of(kAllowed) != std::string::npos || name.size() > kLongestName) {
    node.fail(fmt::format(
        "{:?} must be up to {} letters, digits, '.', '_', '+' and '-', and not only dots", name,
        kLongestName));
  }
  return name;
}

}  // namespace

Case readCase(const Node& node, const std::filesystem::path& suite, References references,
              const std::set<std::string>& packedFiles) {
  const std::string name = caseName(node["name"]);
  return CaseReader(suite.parent_path(), references, packedFiles)
      .read(node.called(fmt::format("{}: case \"{}\"", suite.string(), name)), name);
}

}  // namespace ptxvk::runtime::suite
