#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "runtime/suite/node.h"
#include "runtime/suite/npy.h"
#include "tools/cli/cases.h"
#include "tools/cli/console.h"
#include "tools/compare/isolation/encoding.h"

namespace ptxvk::cli {
namespace {

namespace fs = std::filesystem;
namespace suite = runtime::suite;
using runtime::Bytes;
using runtime::InputError;

/// Gathers references in memory, so that they are stored together or not at all.
class Recording {
 public:
  Recording(const fs::path& path, const std::vector<suite::Case>& all, bool overwrites)
      : path_(path),
        json_(nlohmann::ordered_json::parse(suite::quoteSpecialNumbers(runtime::readUtf8(path)),
                                            nullptr,
                                            /*allow_exceptions=*/false)),
        overwrites_(overwrites) {
    for (const suite::Case& testCase : all) {
      indices_.emplace(testCase.name, indices_.size());
      for (const std::filesystem::path& file : testCase.module.paths) protect({UINT32_MAX, file});
      for (const auto& entry : testCase.buffers) protect(entry.second.contents);
      for (const auto& entry : testCase.images) protect(entry.second.contents);
    }
    protect({UINT32_MAX, path});
  }

  void add(const suite::Case& testCase, size_t index, const Bytes& bytes) {
    const suite::Expectation& result = testCase.expectations[index];
    const std::string what = fmt::format("'{}' of {}", result.name, testCase.name);
    suite::Contents place = result.reference.value_or(suite::Contents{});
    if (place.file.empty()) {
      if (result.reference && place.load() == bytes) return;
      if (result.reference) replace(what);
      place.file = nameFile(testCase, index);
    }
    if (!suite::isNpy(place.file)) return write(what, place.file, place.offset, bytes, false);
    if (!holdsAlready(place.file, result.type, bytes))
      write(what, place.file, 0, suite::toNpy(result.type, result.shapeFor(bytes.size()), bytes),
            true);
  }

  /// Returns how many references are new or changed.
  size_t commit() {
    runtime::OutputFiles output;
    for (const auto& [path, file] : files_) {
      if (file.isChanged) output.add(path, file.bytes);
    }
    if (isSuiteChanged_) output.add(path_, json_.dump(1) + '\n');
    output.commit();
    return changes_;
  }

 private:
  using Range = std::pair<uint64_t, uint64_t>;

  struct File {
    Bytes bytes;
    uint64_t sizeOnDisk = 0;
    std::vector<Range> recorded{};
    bool isChanged = false;
  };

  static bool overlaps(const std::vector<Range>& ranges, Range range) {
    return std::ranges::any_of(ranges, [&](Range other) {
      return other.first < range.second && range.first < other.second;
    });
  }

  /// NumPy may have written the same array with another header.
  static bool holdsAlready(const fs::path& path, ir::Type type, const Bytes& bytes) {
    try {
      const suite::NpyArray array = suite::readNpyHeader(path);
      return array.type == suite::npyTypeOf(type) && suite::readNpyElements(path, array) == bytes;
    } catch (const InputError&) {
      return false;
    }
  }

  void protect(const suite::Contents& input) {
    if (!input.file.empty())
      inputs_[fs::weakly_canonical(input.file)].emplace_back(input.offset,
                                                             input.offset + input.size);
  }

  void replace(const std::string& what) const {
    if (!overwrites_)
      throw InputError(fmt::format(
          "{} has another reference already, so nothing was stored; --force replaces it", what));
  }

  /// Gives an expectation a file in the suite's text.
  fs::path nameFile(const suite::Case& testCase, size_t index) {
    if (json_.is_discarded()) {
      throw InputError(
          fmt::format("rewriting {} would lose its comments, or text that is not UTF-8; give each "
                      "expectation a \"file\"",
                      path_.string()));
    }
    const fs::path name = fs::path(path_.stem() += ".references") / testCase.name /
                          (testCase.expectations[index].name + ".bin");
    nlohmann::ordered_json& entry = json_["cases"][indices_.at(testCase.name)]["expect"][index];
    for (const char* key : suite::kContentKeys) entry.erase(key);
    entry.erase("offset");
    entry["file"] = name.generic_string();
    isSuiteChanged_ = true;
    return path_.parent_path() / name;
  }

  void write(const std::string& what, const fs::path& name, uint64_t offset, const Bytes& bytes,
             bool isWholeFile) {
    const fs::path path = fs::weakly_canonical(name);
    const auto [entry, isNew] = files_.try_emplace(path);
    File& file = entry->second;
    if (isNew && fs::exists(path))
      file = {runtime::readRange(path, 0, fs::file_size(path)), fs::file_size(path)};
    const Range range{offset, offset + bytes.size()};
    const bool isSame =
        file.bytes.size() >= range.second &&
        std::ranges::equal(std::span(file.bytes).subspan(offset, bytes.size()), bytes);
    if (!isSame) {
      if (overlaps(inputs_[path], range))
        throw InputError(
            fmt::format("the reference for {} would overwrite an input in {}; give it another file",
                        what, name.string()));
      if (overlaps(file.recorded, range))
        throw InputError(fmt::format(
            "{} shares its reference with another result that differs; give it another file",
            what));
      if (offset < file.sizeOnDisk) replace(what);
      file.bytes.resize(isWholeFile ? bytes.size()
                                    : std::max<uint64_t>(file.bytes.size(), range.second));
      std::ranges::copy(bytes, file.bytes.data() + offset);
      ++changes_;
    }
    file.isChanged |= !isSame || !fs::exists(path);
    file.recorded.push_back(range);
  }

  const fs::path path_;
  nlohmann::ordered_json json_;
  const bool overwrites_;
  std::map<std::string, size_t> indices_;
  std::map<fs::path, std::vector<Range>> inputs_;
  std::map<fs::path, File> files_;
  bool isSuiteChanged_ = false;
  size_t changes_ = 0;
};

}  // namespace

int record(const SuiteArguments& arguments, bool overwrites) {
  const suite::Suite read = readSuite(arguments, suite::References::Planned);
  if (read.hasLog)
    throw InputError(
        arguments.suite +
        " is a capture, whose results are the inputs of later cases; capture it again instead");
  const std::vector<suite::Case> cases = selected(arguments, read.cases);
  Recording recording(arguments.suite, read.cases, overwrites);
  isolation::Worker worker = startRunning(arguments, cases);
  size_t failures = 0;
  for (size_t i = 0; i < cases.size(); ++i) {
    showProgress(i, cases.size(), cases[i].name);
    const suite::Outcome outcome = isolation::decodeOutcome(worker.ask(i));
    for (size_t k = 0; k < outcome.results.size(); ++k)
      recording.add(cases[i], k, outcome.results[k]);
    if (outcome.error.empty()) continue;
    printMessage(cases[i].name + ": " + outcome.error);
    ++failures;
  }
  clearProgress();
  const size_t changes = recording.commit();
  if (arguments.json) {
    fmt::print("{}\n",
               nlohmann::ordered_json{
                   {"device", worker.devices()[0]}, {"stored", changes}, {"failed", failures}}
                   .dump(2));
  } else {
    fmt::print("Ran {} of {} cases on {}, and stored {} new or changed references\n",
               cases.size() - failures, cases.size(), worker.devices()[0], changes);
  }
  return finish(worker, failures);
}

}  // namespace ptxvk::cli
