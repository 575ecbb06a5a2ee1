#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "translator/diagnostic.h"

namespace ptxvk::reference {

/// Finds accesses to one block's shared memory that conflict with nothing to order them. It keeps
/// a vector clock for each thread, which the threads that last met have in common.
class RaceDetector {
 public:
  struct Access {
    /// 0 if there was none.
    uint64_t time = 0;
    Location location{};
    uint16_t thread = 0;
    bool isWrite = false;
  };
  /// For each thread, the time up to which its accesses are known to have happened.
  using Clock = std::vector<uint64_t>;

  RaceDetector(uint64_t bytes, uint32_t threads);

  /// Starts a warp's next instruction. `lockstep` are its lanes that may count on being together.
  void beginInstruction(uint32_t lockstep) {
    ++now_;
    lockstep_ = lockstep;
  }

  /// Records an access to one byte, and returns an earlier one that it races with.
  std::optional<Access> record(uint64_t offset, uint32_t thread, Location location, bool isWrite,
                               bool changesValue);

  /// Adds to `clock` what some lanes of a warp have done and seen.
  void release(uint32_t warp, uint32_t lanes, Clock& clock) const;
  /// Orders all that `clock` holds before what the lanes do next. They have released into it.
  void acquire(uint32_t warp, uint32_t lanes, const Clock& clock);
  void synchronize(uint32_t warp, uint32_t lanes);
  /// Orders the lanes after every earlier fence of the block.
  void fence(uint32_t warp, uint32_t lanes);

 private:
  struct History {
    Access write;
    /// The latest read, and one by another thread that is not ordered before it.
    std::array<Access, 2> reads;
  };

  [[nodiscard]] bool isOrdered(const Access& earlier, uint32_t thread) const;

  std::vector<History> bytes_;
  std::vector<std::shared_ptr<const Clock>> clocks_;
  Clock fenced_;
  uint64_t now_ = 0;
  uint32_t lockstep_ = 0;
};

}  // namespace ptxvk::reference
