#pragma once

#include "tools/compare/difference.h"

namespace ptxvk::compare {

/// A buffer whose contents depend on the order of atomics.
struct Reordered {
  const runtime::suite::Expectation& resource;
  const Fields& fields;
  /// On the reference, with its threads in each order.
  std::span<const uint8_t> forward, reversed;
  std::span<const uint8_t> expected;
  runtime::Bytes found;
};

/// Where the reference's two orders give the same records in other slots, this moves those of
/// `found` to the slots of their likes in `expected`. A record is as large as the two orders allow,
/// and spans all the buffers whose slots move together, so that a torn one finds no like.
void alignRecords(std::span<Reordered> buffers);

}  // namespace ptxvk::compare
