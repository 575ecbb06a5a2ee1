#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace ptxvk::runtime {

/// 32 hexadecimal digits that stand for some texts, in their order.
std::string digestOf(std::initializer_list<std::string_view> parts);

/// A folder of results that are slow to make. Threads and processes may share it. It never fails:
/// what cannot be stored is not, and a damaged entry is absent.
class Cache {
 public:
  /// One that stores nothing.
  Cache() = default;
  Cache(std::filesystem::path folder, uint64_t limitBytes);
  /// The user's, as `PTXVK_CACHE_DIR` and `PTXVK_CACHE_SIZE` say.
  static Cache standard();

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] uint64_t limitBytes() const { return limitBytes_; }

  /// `key` is a digest of all that the value depends on, apart from the build of ptxvk.
  [[nodiscard]] std::optional<std::string> load(std::string_view key) const;
  /// Past the limit, the entries that were used longest ago go.
  void store(std::string_view key, std::string_view value) const;

  struct Usage {
    uint64_t entries = 0;
    uint64_t bytes = 0;
  };
  [[nodiscard]] Usage usage() const;
  /// Removes entries, and nothing else in the folder, until at most `bytes` are left.
  void trimTo(uint64_t bytes) const;

 private:
  [[nodiscard]] std::filesystem::path pathOf(std::string_view key) const;

  std::filesystem::path folder_;
  uint64_t limitBytes_ = 0;
};

}  // namespace ptxvk::runtime
