#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "runtime/files/files.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::runtime::suite {

/// Python writes `NaN` and `Infinity` into JSON without the quotes that a parser needs.
std::string quoteSpecialNumbers(std::string_view text);

/// A JSON value that knows where it is, so that each complaint can say so.
class Node {
 public:
  Node(const nlohmann::json& json, std::string place, std::vector<std::string>& warnings)
      : json_(&json), place_(std::move(place)), warnings_(&warnings) {}

  /// Throws `InputError`.
  [[noreturn]] void fail(std::string_view why) const;
  /// The same value under a clearer name.
  [[nodiscard]] Node called(std::string place) const {
    return {*json_, std::move(place), *warnings_};
  }

  [[nodiscard]] std::optional<Node> find(const std::string& key) const;
  [[nodiscard]] Node operator[](const std::string& key) const;
  /// Warns of any key but these and `note`.
  void expectKeys(const std::vector<std::string_view>& known) const;
  [[nodiscard]] std::vector<std::pair<std::string, Node>> members() const;

  [[nodiscard]] bool isList() const;
  [[nodiscard]] std::vector<Node> items() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] uint64_t integer(uint64_t least, uint64_t most) const;
  [[nodiscard]] uint64_t integerOr(const std::string& key, uint64_t fallback, uint64_t most) const {
    return find(key) ? (*this)[key].integer(0, most) : fallback;
  }
  /// The index of its text in `choices`.
  [[nodiscard]] size_t choice(const std::vector<std::string_view>& choices) const;
  /// Appends it as one little-endian element.
  void appendAs(ir::Type type, Bytes& bytes) const;

 private:
  [[nodiscard]] uint64_t bitsAs(ir::Type type) const;

  const nlohmann::json* json_;
  std::string place_;
  std::vector<std::string>* warnings_;
};

}  // namespace ptxvk::runtime::suite
