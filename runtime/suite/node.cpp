#include "runtime/suite/node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/core/error.h"
#include "runtime/files/lower_case.h"
#include "runtime/suite/reals.h"

namespace ptxvk::runtime::suite {
namespace {

/// JSON has no spelling for these, so they are strings.
std::optional<double> specialNumber(const nlohmann::json& json) {
  if (!json.is_string()) return std::nullopt;
  std::string name = lowerCase(json.get<std::string>());
  const double sign = name.starts_with('-') ? -1 : 1;
  if (name.starts_with('-') || name.starts_with('+')) name.erase(0, 1);
  if (name == "nan") return std::copysign(NAN, sign);
  if (name == "inf" || name == "infinity") return sign * INFINITY;
  return std::nullopt;
}

/// Past the string or comment that starts at `at`, or else past its character.
size_t endOfToken(std::string_view text, size_t at) {
  const auto past = [&](std::string_view mark) {
    return std::min(text.find(mark, at + 2), text.size()) + mark.size();
  };
  if (text.substr(at).starts_with("//")) return past("\n");
  if (text.substr(at).starts_with("/*")) return past("*/");
  if (text[at++] != '"') return at;
  while (at < text.size() && text[at] != '"') at += text[at] == '\\' ? 2 : 1;
  return at + 1;
}

/// Scripts often write 256 as 256.0. From 2^53 on, the parser may have rounded such a number.
std::optional<nlohmann::json> wholeNumber(const nlohmann::json& json) {
  if (json.is_number_integer()) return std::make_optional(json);
  if (!json.is_number()) return std::nullopt;
  const auto value = json.get<double>();
  if (std::trunc(value) != value || std::abs(value) >= 0x1p53) return std::nullopt;
  if (value < 0) return std::make_optional<nlohmann::json>(static_cast<int64_t>(value));
  return std::make_optional<nlohmann::json>(static_cast<uint64_t>(value));
}

}  // namespace

std::string quoteSpecialNumbers(std::string_view text) {
  constexpr std::string_view kWords[] = {"NaN", "Infinity", "-Infinity"};
  std::string quoted;
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    const auto* word = std::ranges::find_if(
        kWords, [&](std::string_view candidate) { return text.substr(at).starts_with(candidate); });
    if (word == std::end(kWords)) {
      end = endOfToken(text, at);
      quoted += text.substr(at, end - at);
    } else {
      end = at + word->size();
      quoted += fmt::format("{:?}", *word);
    }
  }
  return quoted;
}

void Node::fail(std::string_view why) const {
  throw InputError(fmt::format("{}: {}", place_, why));
}

std::optional<Node> Node::find(const std::string& key) const {
  if (!json_->is_object()) fail("must be an object");
  const auto found = json_->find(key);
  if (found == json_->end()) return std::nullopt;
  return Node(*found, place_ + ": " + key, *warnings_);
}

Node Node::operator[](const std::string& key) const {
  std::optional<Node> found = find(key);
  if (!found) fail(fmt::format("needs \"{}\"", key));
  return std::move(*found);
}

void Node::expectKeys(const std::vector<std::string_view>& known) const {
  for (const auto& [key, value] : members()) {
    if (key == "note" || std::ranges::count(known, key) != 0) continue;
    warnings_->push_back(fmt::format("{}: unknown key {:?} is ignored; the keys here are {}",
                                     place_, key, fmt::join(known, ", ")));
  }
}

std::vector<std::pair<std::string, Node>> Node::members() const {
  if (!json_->is_object()) fail("must be an object");
  std::vector<std::pair<std::string, Node>> result;
  for (const auto& item : json_->items()) result.emplace_back(item.key(), (*this)[item.key()]);
  return result;
}

bool Node::isList() const { return json_->is_array(); }

std::vector<Node> Node::items() const {
  if (!isList()) fail("must be a list");
  std::vector<Node> result;
  result.reserve(json_->size());
  for (const nlohmann::json& item : *json_)
    result.emplace_back(item, fmt::format("{}[{}]", place_, result.size()), *warnings_);
  return result;
}

std::string Node::text() const {
  if (!json_->is_string()) fail("must be a string");
  return json_->get<std::string>();
}

bool Node::flag() const {
  if (!json_->is_boolean()) fail("must be true or false");
  return json_->get<bool>();
}

double Node::number() const {
  if (!json_->is_number()) fail("must be a number");
  return json_->get<double>();
}

uint64_t Node::integer(uint64_t least, uint64_t most) const {
  if (json_->is_string()) fail("must be a number, without quotes");
  const std::optional<nlohmann::json> whole = wholeNumber(*json_);
  if (!whole || !whole->is_number_unsigned() || whole->get<uint64_t>() < least ||
      whole->get<uint64_t>() > most) {
    fail(fmt::format("must be a whole number from {} to {}", least, most));
  }
  return whole->get<uint64_t>();
}

size_t Node::choice(const std::vector<std::string_view>& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end())
    fail(fmt::format("is {:?}, and must be one of {}", text(), fmt::join(choices, ", ")));
  return static_cast<size_t>(found - choices.begin());
}

uint64_t Node::bitsAs(ir::Type type) const {
  const auto checked = [&](bool fits, uint64_t bits) {
    if (!fits) fail(fmt::format("is not a value of type {}", ir::nameOf(type)));
    return bits;
  };
  if (ir::isFloat(type)) {
    if (const std::optional<double> special = specialNumber(*json_))
      return roundedBits(*special, type);
    if (!json_->is_number()) fail(R"(must be a number, "nan", "inf" or "-inf")");
    const uint64_t bits = roundedBits(number(), type);
    return checked(std::isfinite(realValue(bits, type)), bits);
  }
  const uint64_t largest = ir::lowBits(ir::widthOf(type) - (ir::isSigned(type) ? 1 : 0));
  const std::optional<nlohmann::json> whole = wholeNumber(*json_);
  checked(whole.has_value(), 0);
  const auto bits = whole->get<uint64_t>();
  return checked(whole->is_number_unsigned() || bits == 0 ? bits <= largest
                                                          : ir::isSigned(type) && ~bits <= largest,
                 bits);
}

void Node::appendAs(ir::Type type, Bytes& bytes) const {
  const uint64_t bits = bitsAs(type);
  for (uint32_t i = 0; i < ir::sizeOf(type); ++i)
    bytes.push_back(static_cast<uint8_t>(bits >> (8 * i)));
}

}  // namespace ptxvk::runtime::suite
