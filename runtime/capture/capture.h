#pragma once

#include <nlohmann/json_fwd.hpp>
#include <set>

#include "runtime/suite/suite.h"

namespace ptxvk::runtime::suite {

/// Writes a suite one case at a time. The files form a valid suite at every moment, so the capture
/// survives a program that crashes or is killed.
class Capture {
 public:
  /// Throws `InputError` if the folder has a capture already, or cannot be written.
  explicit Capture(std::filesystem::path folder);

  /// Throws `InputError` if the folder already has a capture. It writes nothing.
  static void requireUnused(const std::filesystem::path& folder);

  /// Appends a case. The whole contents of each buffer and image must be in its member `first`, and
  /// every value must be given as bytes. `module` is the PTX text.
  void add(const Case& testCase, std::string_view module);
  /// Saves a case that is about to run as a separate suite, which the next `add` deletes. If the
  /// launch hangs or crashes the driver, that suite remains and can be run on another device.
  void begin(const Case& testCase, std::string_view module);

 private:
  using Json = nlohmann::ordered_json;

  /// Writes the data to a file, and returns that file's path within the folder. Identical data is
  /// stored only once.
  std::string store(std::span<const uint8_t> bytes, std::string_view extension);
  Json withContents(Json object, const Bytes& bytes);
  Json describe(const Case& testCase, std::string_view module);
  Json describe(const Value& literal);
  Json describe(const Launch& launch);
  Json describe(const Expectation& result);

  std::filesystem::path folder_;
  std::set<std::string> stored_;
};

/// Makes a valid case name from a launch's number and its kernel's name. Sorting these names puts
/// the launches in order.
std::string caseNameFor(uint64_t number, std::string kernel);

/// Returns f32 if the bytes look like floats, and otherwise u32. If their number is not a multiple
/// of 4, it returns u8.
ir::Type guessType(std::span<const uint8_t> bytes);

}  // namespace ptxvk::runtime::suite
