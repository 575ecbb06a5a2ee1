#pragma once

#include <cstdint>
#include <functional>
#include <memory>

namespace ptxvk::runtime {

/// Threads that do work which may be wanted later. Nothing depends on its being done, so what a
/// task throws is dropped.
class Workers {
 public:
  /// How likely a task's result is to be wanted. Only the first kind may take every core.
  enum class Need : uint8_t { Known, Likely, Possible };

  Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  void add(Need need, std::function<void()> task);
  /// Waits for those that have begun, and drops all others, now and later.
  void stop();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace ptxvk::runtime
