#pragma once

#include <sys/types.h>

#include <functional>
#include <vector>

#include "tools/compare/isolation/channel.h"

namespace ptxvk::isolation {

/// Runs cases in a child process, so that one which crashes the driver, loses the device or never
/// ends fails alone. The next case gets a new process.
///
/// The child is forked, so this process must have no other thread, and must not have used Vulkan.
class Worker {
 public:
  /// Says what is about to happen, as in "running 'k'". Each such step has its own time limit.
  using Announce = std::function<void(const std::string&)>;
  struct Service {
    /// The names of the devices that it has opened.
    std::vector<std::string> devices;
    /// Returns the encoded result of the case with that index.
    std::function<std::string(size_t)> serve;
  };
  /// Each new child calls this.
  using Open = std::function<Service(const Announce&)>;

  struct Reply {
    std::string bytes;
    /// Why there are none, or empty.
    std::string failure{};
  };

  /// Throws `InputError` with what `open` threw. A limit of 0 is none.
  Worker(Open open, double secondsPerStep);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { kill(); }

  [[nodiscard]] const std::vector<std::string>& devices() const { return devices_; }
  Reply ask(size_t index);
  /// Lets the child close its devices. Returns what went wrong outside any case, or nothing.
  std::string finish();

 private:
  Reply start();
  Reply await(std::string step, std::chrono::milliseconds patience);
  /// Returns its wait status.
  int kill();

  Open open_;
  std::chrono::milliseconds patience_;
  std::vector<std::string> devices_;
  pid_t child_ = 0;
  std::optional<Channel> channel_;
};

}  // namespace ptxvk::isolation
