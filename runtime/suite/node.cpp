#include "runtime/suite/node.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>

#include "runtime/core/error.h"

namespace ptxvk::runtime::suite {
namespace {

/// Rounds to even. Too large a number gives the bits of infinity or more.
uint64_t halfBits(double value) {
  constexpr int kSmallestExponent = -14;
  const int exponent = std::max(std::ilogb(value), kSmallestExponent);
  const auto units =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent)));
  return (static_cast<uint64_t>(exponent - kSmallestExponent) << 10) + units;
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
  if (type == ir::Type::F64) return std::bit_cast<uint64_t>(number());
  if (type == ir::Type::F32) {
    const auto single = static_cast<float>(number());
    return checked(std::isfinite(single), std::bit_cast<uint32_t>(single));
  }
  if (type == ir::Type::F16)
    return checked(halfBits(number()) < 0x7c00,
                   halfBits(number()) | (std::signbit(number()) ? 0x8000 : 0));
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
