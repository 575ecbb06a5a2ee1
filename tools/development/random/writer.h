#pragma once

#include <random>
#include <span>

#include "tools/development/random/kernel.h"
#include "translator/ptx/ir/types.h"

namespace ptxvk::random {

/// Makes the random choices of one kernel, and fills in patterns of PTX.
///
/// | In a pattern | Becomes |
/// | --- | --- |
/// | `<a\|b>` | One of the alternatives |
/// | `#9` | A number below 9 |
/// | `?` | Sometimes a guard |
/// | `$t` | The name of type `t` |
/// | `=t`, `^t` | A register of that type that is written, or read |
/// | `~t` | A register or a literal |
/// | `&t` | The scratch register, whose value does not outlast the statement |
///
/// A type is its name, or `T` or `U` for those that the caller gives, `B` for the bits of `T`, `W`
/// for twice its width, or `P` for a pointer.
///
/// A float register may hold any NaN, so its bits must not be looked at until that is replaced.
class Writer {
 public:
  explicit Writer(uint64_t seed);

  uint32_t below(size_t limit) { return static_cast<uint32_t>(engine_() % limit); }
  bool chance(uint32_t percent) { return below(100) < percent; }
  template <typename Choices>
  auto pick(const Choices& choices) {
    return std::data(choices)[below(std::size(choices))];
  }
  /// One of a list that spaces separate.
  ir::Type pickType(std::string_view names);
  /// The bits of a value, often one at an edge of its type.
  uint64_t value(ir::Type type);

  std::string fill(std::string_view pattern, ir::Type first = ir::Type::None,
                   ir::Type second = ir::Type::None);
  /// The same, and then often adds what was written to the checksum, before it is overwritten.
  Statement statement(std::string_view pattern, ir::Type first = ir::Type::None,
                      ir::Type second = ir::Type::None);

  /// The declarations of all the registers that patterns get.
  static std::string declarations();
  /// Gives each its first value from `%in0` to `%in3`, and adds its last to `%sum`.
  static std::vector<Provision> registers();

  uint32_t architecture = 0;
  uint32_t addressSize = 0;

 private:
  std::string operand(char role, ir::Type type);

  /// The standard fixes its numbers, but not those of its distributions.
  std::mt19937_64 engine_;
  /// What would add the latest result to the checksum.
  std::string check_;
};

}  // namespace ptxvk::random
