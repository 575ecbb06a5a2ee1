#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>

namespace ptxvk::ir {

/// A constexpr set of the values of an enum whose last enumerator is `Count`.
template <typename Enum>
class EnumSet {
 public:
  constexpr EnumSet() = default;
  constexpr EnumSet(std::initializer_list<Enum> values) {
    for (const Enum value : values) insert(value);
  }

  constexpr void insert(Enum value) { words_[word(value)] |= bit(value); }
  constexpr void erase(Enum value) { words_[word(value)] &= ~bit(value); }
  [[nodiscard]] constexpr bool has(Enum value) const {
    return (words_[word(value)] & bit(value)) != 0;
  }
  [[nodiscard]] constexpr bool empty() const { return *this == EnumSet{}; }
  [[nodiscard]] constexpr bool hasAny(const EnumSet& other) const {
    return !(*this & other).empty();
  }

  [[nodiscard]] constexpr bool hasSeveral() const {
    size_t count = 0;
    for (const uint64_t bits : words_)
      count += (bits != 0 ? 1 : 0) + ((bits & (bits - 1)) != 0 ? 1 : 0);
    return count > 1;
  }

  /// Calls `visit` on each member in the enum's order.
  template <typename Visit>
  constexpr void forEach(Visit visit) const {
    for (size_t i = 0; i < kCount; ++i) {
      if (has(static_cast<Enum>(i))) visit(static_cast<Enum>(i));
    }
  }

  friend constexpr EnumSet operator|(EnumSet a, const EnumSet& b) {
    for (size_t i = 0; i < kWords; ++i) a.words_[i] |= b.words_[i];
    return a;
  }
  friend constexpr EnumSet operator&(EnumSet a, const EnumSet& b) {
    for (size_t i = 0; i < kWords; ++i) a.words_[i] &= b.words_[i];
    return a;
  }
  friend constexpr EnumSet operator-(EnumSet a, const EnumSet& b) {
    for (size_t i = 0; i < kWords; ++i) a.words_[i] &= ~b.words_[i];
    return a;
  }
  friend constexpr bool operator==(const EnumSet&, const EnumSet&) = default;

 private:
  static constexpr size_t kCount = static_cast<size_t>(Enum::Count);
  static constexpr size_t kWords = (kCount + 63) / 64;
  static constexpr size_t word(Enum value) { return static_cast<size_t>(value) / 64; }
  static constexpr uint64_t bit(Enum value) {
    return uint64_t{1} << (static_cast<size_t>(value) % 64);
  }

  std::array<uint64_t, kWords> words_{};
};

}  // namespace ptxvk::ir
