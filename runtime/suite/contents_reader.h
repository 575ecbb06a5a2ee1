#pragma once

#include <set>

#include "runtime/suite/node.h"
#include "runtime/suite/npy.h"
#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

inline constexpr uint64_t kLargestResource = UINT32_MAX;

/// Reads the keys that say what a buffer, an image or a reference holds. Each function throws
/// `InputError`.
class ContentsReader {
 public:
  /// `packedFiles` are those that the suite reads from an offset somewhere.
  ContentsReader(std::filesystem::path folder, const std::set<std::string>& packedFiles)
      : folder_(std::move(folder)), packedFiles_(packedFiles) {}

  /// Warns of any key but those of contents and `others`.
  static void expectKeys(const Node& object, std::vector<std::string_view> others);
  static bool areGiven(const Node& object);

  [[nodiscard]] std::filesystem::path pathOf(const Node& name) const {
    return folder_ / name.text();
  }
  /// The same, for a file that must have those bytes.
  [[nodiscard]] std::filesystem::path fileOf(const Node& name, uint64_t offset = 0,
                                             uint64_t size = 0) const;
  /// If its "file" is one of NumPy's.
  [[nodiscard]] std::optional<NpyArray> arrayIn(const Node& object) const;

  [[nodiscard]] ir::Type elementType(const Node& object) const;
  [[nodiscard]] uint64_t countOf(const Node& object, ir::Type type) const;
  /// By its "shape" or its array, for `count` elements. Empty if neither has several sides.
  [[nodiscard]] Shape shapeOf(const Node& object, uint64_t count) const;
  [[nodiscard]] Contents read(const Node& object, ir::Type type, uint64_t count) const;

 private:
  void requireRaw(const Node& object, ir::Type type) const;
  void requireWhole(const Node& object, const Contents& contents, ir::Type type) const;

  const std::filesystem::path folder_;
  const std::set<std::string>& packedFiles_;
};

}  // namespace ptxvk::runtime::suite
