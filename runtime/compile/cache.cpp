// An entry is a file that holds a digest of its name and value, and then the value.
#include "runtime/compile/cache.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "runtime/compile/build_id.h"
#include "runtime/core/environment.h"
#include "runtime/core/error.h"
#include "runtime/files/output_files.h"
#include "runtime/files/temporaries.h"
#include "vulkan/compiler.h"

namespace ptxvk::runtime {
namespace {

namespace fs = std::filesystem;

constexpr size_t kDigestLength = 32;
constexpr uint64_t kDefaultLimit = uint64_t{1} << 30;

struct Entry {
  fs::path path;
  uint64_t bytes;
  fs::file_time_type lastUse;
};

/// Counts what a killed writer left, once no writer can still be at work on it.
std::vector<Entry> entriesIn(const fs::path& folder) {
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator file(folder, error); file != fs::directory_iterator();
       file.increment(error)) {
    std::error_code gone;
    const Entry entry{file->path(), file->file_size(gone), file->last_write_time(gone)};
    const bool isAbandoned = isAbandonedTemporary(entry.path);
    const bool isEntry =
        entry.path.extension() == ".ptxvk" && entry.path.stem().native().size() == kDigestLength;
    if (!gone && (isEntry || isAbandoned)) entries.push_back(entry);
  }
  return entries;
}

}  // namespace

std::string digestOf(std::initializer_list<std::string_view> parts) {
  std::vector<XXH128_hash_t> hashes;
  for (const std::string_view part : parts)
    hashes.push_back(XXH3_128bits(part.data(), part.size()));
  const XXH128_hash_t hash = XXH3_128bits(hashes.data(), hashes.size() * sizeof(XXH128_hash_t));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

Cache::Cache(fs::path folder, uint64_t limitBytes)
    : folder_(limitBytes == 0 ? "" : std::move(folder)), limitBytes_(limitBytes) {}

Cache Cache::standard() {
  const uint64_t limit = sizeInEnvironment("PTXVK_CACHE_SIZE").value_or(kDefaultLimit);
  constexpr std::pair<const char*, const char*> kPlaces[] = {{"PTXVK_CACHE_DIR", ""},
                                                             {"LOCALAPPDATA", "ptxvk"},
                                                             {"XDG_CACHE_HOME", "ptxvk"},
                                                             {"HOME", ".cache/ptxvk"}};
  for (const auto& [variable, below] : kPlaces) {
    if (const std::string base = inEnvironment(variable); !base.empty())
      return {fs::path(base) / below, limit};
  }
  return {};
}

fs::path Cache::pathOf(std::string_view key) const {
  return folder_ / (digestOf({kBuildId, vulkan::compilerVersion(), key}) + ".ptxvk");
}

std::optional<std::string> Cache::load(std::string_view key) const {
  if (folder_.empty()) return std::nullopt;
  const fs::path path = pathOf(key);
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    std::string entry = readText(path);
    const std::string_view value =
        std::string_view(entry).substr(std::min(entry.size(), kDigestLength));
    if (!entry.starts_with(digestOf({path.stem().string(), value}))) return std::nullopt;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return std::move(entry.erase(0, kDigestLength));
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void Cache::store(std::string_view key, std::string_view value) const {
  if (folder_.empty() || value.size() > limitBytes_ / 2) return;
  const fs::path path = pathOf(key);
  try {
    writeFile(path, digestOf({path.stem().string(), value}) += value);
  } catch (const InputError&) {
    return;
  }
  // Listing the folder is slow, so each listing makes room for an eighth of the limit.
  static std::atomic<int64_t> room = 0;
  const auto slack = static_cast<int64_t>(limitBytes_ / 8);
  const int64_t left = room -= std::ssize(value) + int64_t{kDigestLength};
  if (left >= 0 && left <= slack) return;
  room = slack;
  trimTo(limitBytes_ - limitBytes_ / 8);
}

Cache::Usage Cache::usage() const {
  Usage usage;
  for (const Entry& entry : entriesIn(folder_))
    usage = {usage.entries + 1, usage.bytes + entry.bytes};
  return usage;
}

void Cache::trimTo(uint64_t bytes) const {
  std::vector<Entry> entries = entriesIn(folder_);
  std::ranges::sort(entries, std::greater{}, &Entry::lastUse);
  uint64_t total = 0;
  std::error_code ignored;
  for (const Entry& entry : entries) {
    total += std::max<uint64_t>(entry.bytes, 1);
    if (total > bytes) fs::remove(entry.path, ignored);
  }
}

}  // namespace ptxvk::runtime
