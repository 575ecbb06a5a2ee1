#pragma once

#include <optional>

#include "tools/compare/reference/thread.h"

// Instructions that the lanes of a warp execute together.
namespace ptxvk::reference {

/// The lanes that have met. Each may be at an instruction of its own, with the same suffixes.
struct Meeting {
  uint32_t lanes = 0;
  std::array<std::optional<Thread>, kWarpSize> threads;
  std::array<Values, kWarpSize> in;
  std::array<Values, kWarpSize> out;

  [[nodiscard]] const Thread& first() const { return *threads[firstLane(lanes)]; }
};

void executeWarpOperation(Meeting& meeting);
void executeMatrix(Meeting& meeting);

/// Throws `DiagnosticError` unless a matrix instruction's fragments fit its shape and types.
void checkMatrix(const Operation& operation);

}  // namespace ptxvk::reference
