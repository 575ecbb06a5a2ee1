#include "runtime/suite/suite.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "runtime/core/error.h"
#include "runtime/suite/case_reader.h"

namespace ptxvk::runtime::suite {
namespace {

constexpr uint64_t kFormat = 1;
constexpr int kDeepestJson = 64;

constexpr size_t kLargestJson = 64 << 20;

nlohmann::json parseJson(std::string_view text, const std::string& place) {
  if (text.size() > kLargestJson) {
    throw InputError(fmt::format("{} is larger than the limit of {} MiB; keep its data in files",
                                 place, kLargestJson >> 20));
  }
  const auto limitDepth = [&](int depth, auto, const auto&) {
    if (depth > kDeepestJson)
      throw InputError(fmt::format("{} nests more than {} deep", place, kDeepestJson));
    return true;
  };
  try {
    // A note may have been saved in another encoding.
    const std::string quoted = nlohmann::json(quoteSpecialNumbers(text))
                                   .dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    return nlohmann::json::parse(nlohmann::json::parse(quoted).get<std::string>(), limitDepth,
                                 /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    throw InputError(
        fmt::format("{} is not a JSON suite: {}", place, message.substr(message.find("] ") + 2)));
  }
}

/// A log has one case on each line. Its writer may have been stopped in the middle of the last.
void readLog(const std::filesystem::path& log, std::vector<std::string>& warnings,
             const std::function<void(const Node&)>& add) {
  const std::string text = readUtf8(log);
  size_t number = 1;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1, ++number) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line(&text[start], end - start);
    const std::string place = fmt::format("{}:{}", log.string(), number);
    if (line.find_first_not_of(std::string_view(" \t\r\0", 4)) == std::string_view::npos) continue;
    if (end == text.size() && !nlohmann::json::accept(line)) {
      warnings.push_back(place + ": the last case is cut short, and is left out");
    } else {
      add({parseJson(line, place), place, warnings});
    }
  }
}

/// Adds the files that some part of a suite reads from an offset.
void findPackedFiles(const nlohmann::json& json, std::set<std::string>& files) {
  if (!json.is_structured()) return;
  if (json.contains("offset") && json.contains("file") && json["file"].is_string())
    files.insert(json["file"].get<std::string>());
  for (const nlohmann::json& part : json) findPackedFiles(part, files);
}

}  // namespace

Bytes Contents::load() const {
  if (produce) return produce();
  if (!file.empty()) return readRange(file, offset, size);
  Bytes bytes = first;
  bytes.resize(size, fill);
  return bytes;
}

Shape Image::shape() const {
  Shape sides(extent.size.rend() - extent.dimensions, extent.size.rend());
  if (extent.isCube) sides.insert(sides.begin(), extent.facesPerLayer());
  if (extent.layers != 0) sides.insert(sides.begin(), extent.layers);
  if (extent.levels > 1) sides = {extent.texels()};
  if (format.channels > 1) sides.push_back(format.channels);
  return sides;
}

Suite readSuite(const std::filesystem::path& path, References references) {
  Suite suite;
  const nlohmann::json json = parseJson(readUtf8(path), path.string());
  const Node root(json, path.string(), suite.warnings);
  if (const uint64_t format = root["format"].integer(0, UINT64_MAX); format != kFormat) {
    root.fail(fmt::format("format {} is unknown; this version of ptxvk reads format {}", format,
                          kFormat));
  }
  root.expectKeys({"format", "cases", "log"});
  std::set<std::string> names;
  std::set<std::string> packedFiles;
  findPackedFiles(json, packedFiles);
  const auto add = [&](const Node& item) {
    const std::string& name =
        suite.cases.emplace_back(readCase(item, path, references, packedFiles)).name;
    if (!names.insert(name).second) item["name"].fail(fmt::format("\"{}\" is used twice", name));
  };
  for (const Node& item : root["cases"].items()) add(item);
  if (const std::optional<Node> log = root.find("log")) {
    suite.hasLog = true;
    readLog(path.parent_path() / log->text(), suite.warnings, add);
  }
  return suite;
}

}  // namespace ptxvk::runtime::suite
