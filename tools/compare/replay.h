#pragma once

#include "runtime/suite/runner.h"
#include "tools/compare/difference.h"
#include "tools/compare/reference/executor.h"

namespace ptxvk::compare {

/// Whether a resource's type says nothing of its elements: a capture only guesses it, and compilers
/// declare structures and arrays as bytes.
bool isUntyped(const runtime::suite::Case& testCase, const runtime::suite::Expectation& resource);

/// Some launches of a case, to run again on the reference while their accesses are watched.
struct Replay {
  struct Result {
    /// For each resource.
    std::vector<Fields> fields;
    /// The same, but empty if the launches have faulted or taken too long.
    std::vector<runtime::Bytes> after;
  };

  const runtime::suite::Case& testCase;
  const SourceFile& source;
  const std::vector<runtime::suite::Expectation>& resources;
  /// Part of the case's own.
  std::span<const runtime::suite::Launch> launches;
  /// What the resources held on the reference before. If null, the earlier launches are run first.
  const std::vector<runtime::Bytes>* before = nullptr;
  std::function<void(const std::string&)> announce{};

  /// Of `found`, only the sizes are used.
  [[nodiscard]] Result run(reference::Order order, const std::vector<runtime::Bytes>& found) const;
};

}  // namespace ptxvk::compare
