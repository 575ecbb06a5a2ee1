#pragma once

#include <list>

#include "tools/compare/reference/thread.h"

namespace ptxvk::reference {

/// Where lanes that have parted wait for each other.
struct Join {
  StepIndex step;
  /// Of calls, and of the joins around this one.
  uint32_t callDepth;
  uint32_t nesting;
  std::shared_ptr<const Join> outer;
};

/// Lanes of a warp that execute together.
struct Path {
  enum class State : uint8_t { Running, AtJoin, AtMeeting, AtBarrier };

  uint32_t lanes = 0;
  std::shared_ptr<const Frame> frame{};
  StepIndex next = 0;
  std::shared_ptr<const Join> join{};
  State state = State::Running;
  /// Its lanes that a meeting or a barrier has yet to let through.
  uint32_t waiting = 0;

  [[nodiscard]] const Step& step() const { return frame->routine.steps[next]; }
  [[nodiscard]] bool hasReachedJoin() const {
    return join != nullptr && join->step == next && join->callDepth == frame->depth;
  }
  void letThrough(uint32_t released) {
    waiting &= ~released;
    if (waiting != 0) return;
    state = State::Running;
    ++next;
  }
};

/// How the lanes of one warp have parted. Paths that are earlier in the list run first.
struct Paths {
  std::list<Path> all;

  [[nodiscard]] uint32_t liveLanes() const;
  /// Null if every path waits.
  [[nodiscard]] Path* firstRunning();

  /// Moves some lanes to a path of their own, which meets the rest again at `join`.
  Path& split(Path& path, uint32_t lanes, StepIndex join);
  /// Unites the paths at each join that no other path is heading for.
  void completeJoins();
  /// Unites running paths that are at the same place, as after a barrier.
  void uniteTwins();
  /// Lets lanes go on that wait only to stay together, since others may be waiting for them.
  /// Returns whether there were any.
  bool giveUpConvergence();
  /// Gives the other paths their turn.
  void rotate();
};

}  // namespace ptxvk::reference
