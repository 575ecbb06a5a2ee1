#include "tools/development/figures/cost.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>

namespace {

thread_local int64_t heldBytes = 0;
thread_local int64_t mostHeldBytes = 0;

double now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

double secondsOf(timeval time) {
  return static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
}

}  // namespace

void* operator new(size_t size) {
  void* memory = std::malloc(size);
  if (memory == nullptr) throw std::bad_alloc();
  heldBytes += static_cast<int64_t>(malloc_usable_size(memory));
  mostHeldBytes = std::max(mostHeldBytes, heldBytes);
  return memory;
}

// Inlined, its `free` would look like a mismatch to GCC.
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  heldBytes -= static_cast<int64_t>(malloc_usable_size(memory));
  std::free(memory);
}

void operator delete(void* memory, size_t) noexcept { operator delete(memory); }

namespace ptxvk::figures {

Cost costOf(const std::function<void()>& work) {
  heldBytes = mostHeldBytes = 0;
  const double wall = now(CLOCK_MONOTONIC);
  const double cpu = now(CLOCK_THREAD_CPUTIME_ID);
  work();
  return {now(CLOCK_MONOTONIC) - wall, now(CLOCK_THREAD_CPUTIME_ID) - cpu,
          static_cast<uint64_t>(mostHeldBytes)};
}

std::optional<Cost> costOfCommand(std::vector<std::string> words) {
  std::vector<char*> arguments(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_WRONLY, 0);
  const double start = now(CLOCK_MONOTONIC);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return std::nullopt;
  int status = 0;
  rusage usage{};
  if (wait4(child, &status, 0, &usage) != child || status != 0)
    throw std::runtime_error(fmt::format("this failed: {}", fmt::join(words, " ")));
  return Cost{now(CLOCK_MONOTONIC) - start, secondsOf(usage.ru_utime) + secondsOf(usage.ru_stime),
              static_cast<uint64_t>(usage.ru_maxrss) << 10};
}

}  // namespace ptxvk::figures
