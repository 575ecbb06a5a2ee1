#include "runtime/suite/contents_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/suite/generators.h"
#include "runtime/suite/image_reader.h"
#include "runtime/suite/raw_files.h"

namespace ptxvk::runtime::suite {
namespace {

auto countSources(const Node& object) {
  return std::ranges::count_if(kContentKeys,
                               [&](const char* key) { return object.find(key).has_value(); });
}

/// With the number of its elements.
std::pair<Shape, uint64_t> statedShape(const Node& sides) {
  Shape shape;
  uint64_t count = 1;
  for (const Node& side : sides.items()) {
    count *= shape.emplace_back(side.integer(0, UINT32_MAX));
    if (count > kLargestResource || shape.size() > kMostSides) sides.fail("is too large");
  }
  return {shape, count};
}

}  // namespace

void ContentsReader::expectKeys(const Node& object, std::vector<std::string_view> others) {
  others.insert(others.end(), std::begin(kContentKeys), std::end(kContentKeys));
  others.emplace_back("offset");
  object.expectKeys(others);
}

bool ContentsReader::areGiven(const Node& object) { return countSources(object) != 0; }

std::filesystem::path ContentsReader::fileOf(const Node& name, uint64_t offset,
                                             uint64_t size) const {
  std::filesystem::path path = pathOf(name);
  try {
    requireRange(path, offset, size);
  } catch (const InputError& error) {
    name.fail(error.what());
  }
  return path;
}

std::optional<NpyArray> ContentsReader::arrayIn(const Node& object) const {
  const std::optional<Node> file = object.find("file");
  if (!file || (!isNpy(file->text()) && (object.find("offset") || !startsAsNpy(pathOf(*file)))))
    return std::nullopt;
  try {
    return readNpyHeader(pathOf(*file));
  } catch (const InputError& error) {
    file->fail(error.what());
  }
}

ir::Type ContentsReader::elementType(const Node& object) const {
  const std::optional<NpyArray> array = arrayIn(object);
  if (!array && object.find("file") && !object.find("type")) requireRaw(object, ir::Type::F32);
  return array && !object.find("type") ? array->type : typeOf(object["type"]);
}

uint64_t ContentsReader::countOf(const Node& object, ir::Type type) const {
  const uint64_t most = kLargestResource / ir::sizeOf(type);
  if (object.find("count")) return object["count"].integer(0, most);
  if (object.find("shape")) {
    const uint64_t count = statedShape(object["shape"]).second;
    if (count > most) object["shape"].fail("gives a buffer of 4 GiB or more");
    return count;
  }
  if (object.find("values")) return object["values"].items().size();
  if (const std::optional<NpyArray> array = arrayIn(object)) return array->count;
  if (object.find("file")) requireRaw(object, type);
  object.fail(R"(needs "count" or "shape")");
}

Shape ContentsReader::shapeOf(const Node& object, uint64_t count) const {
  if (const std::optional<Node> sides = object.find("shape")) {
    auto [shape, stated] = statedShape(*sides);
    if (stated != count)
      sides->fail(fmt::format("gives {} elements, and must give {}", stated, count));
    return shape;
  }
  const std::optional<Node> file = object.find("file");
  // A reference need not have been recorded yet.
  if (!file || !startsAsNpy(pathOf(*file))) return {};
  const std::optional<NpyArray> array = arrayIn(object);
  return array && array->count == count && array->shape.size() > 1 ? array->shape : Shape{};
}

void ContentsReader::requireRaw(const Node& object, ir::Type type) const {
  const std::string why = whyNotRaw(pathOf(object["file"]), type);
  if (!why.empty() && !object.find("offset")) object["file"].fail(why);
}

// A file that is too long most likely holds another type.
void ContentsReader::requireWhole(const Node& object, const Contents& contents,
                                  ir::Type type) const {
  if (object.find("offset") || packedFiles_.contains(object["file"].text())) return;
  const uint64_t available = std::filesystem::file_size(contents.file);
  if (available == contents.size) return;
  object["file"].fail(fmt::format(
      R"({} has {} bytes, and {} of {} take {}; to read only its start, add "offset": 0)",
      contents.file.string(), available, contents.size / ir::sizeOf(type), ir::nameOf(type),
      contents.size));
}

Contents ContentsReader::read(const Node& object, ir::Type type, uint64_t count) const {
  if (countSources(object) > 1)
    object.fail(
        R"(may have only one of "file", "values", "fill", "range", "uniform" and "normal")");
  Contents result{.size = count * ir::sizeOf(type),
                  .offset = object.integerOr("offset", 0, UINT64_MAX),
                  .fill = static_cast<uint8_t>(object.integerOr("fill", 0, UINT8_MAX)),
                  .produce = generatorOf(object, type, count)};
  if (const std::optional<NpyArray> array = arrayIn(object)) {
    if (array->type != npyTypeOf(type) || array->count != count || result.offset != 0) {
      object["file"].fail(fmt::format("holds {} of {}, and must be taken whole as {} of {}",
                                      array->count, ir::nameOf(array->type), count,
                                      ir::nameOf(type)));
    }
    result.offset = array->offset;
    result.file = fileOf(object["file"], result.offset, result.size);
    result.produce = [file = result.file, array = *array] { return readNpyElements(file, array); };
  } else if (object.find("file")) {
    requireRaw(object, type);
    result.file = fileOf(object["file"], result.offset, result.size);
    requireWhole(object, result, type);
  } else if (const std::optional<Node> values = object.find("values")) {
    for (const Node& item : values->items()) item.appendAs(type, result.first);
    if (result.first.size() > result.size)
      values->fail(fmt::format("has more than {} elements", count));
  }
  return result;
}

}  // namespace ptxvk::runtime::suite
