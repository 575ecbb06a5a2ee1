#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "vulkan/timestamps.h"

namespace ptxvk::runtime {

/// Adds up how long each kernel takes to run and to compile.
class Profile {
 public:
  enum class Cost : uint8_t { Running, Compiling };

  /// Adds the time for which this object lives to a kernel's compile time. It works on any thread,
  /// and does nothing if the profile is null.
  class Compilation {
   public:
    Compilation(Profile* profile, std::string_view kernel);
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;
    ~Compilation();

   private:
    Profile* profile_;
    double* total_ = nullptr;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  };

  explicit Profile(vulkan::Queue& queue);

  /// Calls `record`, and adds the device's time for the commands that it queues to the kernel's
  /// total.
  void measure(std::string_view kernel, Cost cost, const std::function<void()>& record);
  /// Returns a table of the work that has finished, with the slowest kernel first.
  std::string report();

 private:
  struct Totals {
    uint64_t launches = 0;
    double running = 0;
    double compiling = 0;
  };
  struct Span {
    Totals& totals;
    Cost cost;
    uint32_t slot;
    uint64_t mark;
  };

  Totals& totalsOf(std::string_view kernel);
  void collect();

  vulkan::Queue& queue_;
  vulkan::Timestamps timestamps_;
  uint32_t nextSlot_ = 0;
  std::deque<Span> pending_;
  /// Guards `kernels_`.
  std::mutex mutex_;
  std::map<std::string, Totals, std::less<>> kernels_;
};

}  // namespace ptxvk::runtime
