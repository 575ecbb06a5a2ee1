#pragma once

#include "tools/compare/reference/paths.h"

namespace ptxvk::reference {

/// What came of a turn to run, from the least progress to the most.
enum class Progress : uint8_t { Waiting, Spinning, Running };

/// A whole warp's arrival at a barrier.
struct Arrival {
  uint32_t barrier = 0;
  /// 0 for the whole block.
  uint32_t threadCount = 0;
  bool waits = true;
  /// The threads that gave a reduction true, and those that gave it false.
  uint32_t ayes = 0;
  uint32_t noes = 0;
};

class Warp {
 public:
  Warp(BlockState& block, uint32_t index, uint32_t lanes);

  /// Runs until it cannot, or has had a fair turn.
  Progress run();

  [[nodiscard]] bool hasFinished() const { return paths_.all.empty(); }
  /// Nothing unless all its threads that have not exited are at the same barrier.
  [[nodiscard]] std::optional<Arrival> arrival();
  /// `total` has the votes of all the warps that arrived.
  void leaveBarrier(const Arrival& total);
  /// Says what it waits for.
  [[noreturn]] void failInDeadlock();

 private:
  /// The first look at memory that another thread may change, since it last did change.
  struct Poll {
    const Step* step = nullptr;
    uint64_t address = 0;
    uint64_t changes = 0;
  };

  [[nodiscard]] Thread threadOf(const Path& path, uint32_t lane) {
    return {state_, *path.frame, path.step(), lane};
  }
  Path& split(Path& path, uint32_t lanes);
  /// Returns whether the path is still there and running.
  bool advance(Path& path);
  void branch(Path& path);
  void call(Path& path, uint32_t lanes);
  void execute(const Path& path, uint32_t lanes);
  void notePoll(const Thread& thread);
  void holdMeetings();
  void meet(uint32_t lanes, const std::array<Path*, kWarpSize>& pathOf);

  WarpState state_;
  Paths paths_;
  /// Before sm_70, a path keeps the warp until it waits.
  bool isLockstep_;
  Poll poll_;
  bool isSpinning_ = false;
  /// Whole turns for which its lanes have been apart.
  uint32_t longTurns_ = 0;
};

}  // namespace ptxvk::reference
