#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>

#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// A suite that is written a case at a time, and can be read whenever its writer stops.
class Capture {
 public:
  /// Throws `InputError` if the folder has a capture already, or cannot be written.
  explicit Capture(std::filesystem::path folder);

  /// The same check, with nothing written.
  static void requireUnused(const std::filesystem::path& folder);

  /// Each of the case's contents must be in `first`, and each value a literal. `module` is its PTX.
  void add(const Case& testCase, std::string_view module);
  /// Until the next `add`, the case is a suite of its own, so that a launch which hangs or crashes
  /// the driver can be run elsewhere.
  void begin(const Case& testCase, std::string_view module);

 private:
  using Json = nlohmann::ordered_json;

  /// Returns the path within the folder. Identical data is stored once.
  std::string store(std::span<const uint8_t> bytes, std::string_view extension);
  Json withContents(Json object, const Bytes& bytes);
  Json describe(const Case& testCase, std::string_view module);
  Json describe(const Value& literal);
  Json describe(const Launch& launch);
  Json describe(const Expectation& result);

  std::filesystem::path folder_;
  std::set<std::string> stored_;
};

/// A legal name for a case that launches a kernel. Such names sort by their numbers.
std::string caseNameFor(uint64_t number, std::string kernel);

/// f32 if the bytes look like floats, and otherwise u32 or, for an odd size, u8.
ir::Type guessType(std::span<const uint8_t> bytes);

}  // namespace ptxvk::runtime::suite
