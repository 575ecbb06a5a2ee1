#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/core/context.h"
#include "runtime/core/module.h"
#include "runtime/cuda/driver/host_functions.h"
#include "runtime/cuda/driver/host_writes.h"
#include "runtime/cuda/driver/mirrors.h"
#include "runtime/cuda/driver/recorder.h"
#include "runtime/cuda/driver/settings.h"
#include "runtime/cuda/driver_api.h"

namespace ptxvk::cuda {

/// Something that a program makes, and that goes with its context.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// The context.
  Handle owner{};
};

/// The one queue runs all work in order, which keeps every order that CUDA promises. So a stream
/// need only know how far its own work reaches.
struct Stream : Object {
  static constexpr unsigned kNonBlocking = 1;

  unsigned flags = 0;
  /// The queue's mark after its latest work.
  uint64_t mark = 0;
};

/// What one of NVIDIA's runtimes keeps in a context.
struct ContextValue {
  void* value;
  /// Called when the context goes. May be null.
  void(CUDAAPI* destroy)(Handle context, void* key, void* value);
};

inline constexpr Handle kPrimary{0x100};

/// Contexts share the device, its memory and its queue. One is an owner of objects, and of a fault.
struct Context {
  /// Unlike the primary context's handle, never used again.
  uint64_t id = 0;
  unsigned flags = 0;
  unsigned references = 1;
  /// Its mark covers the work of the streams that block, too.
  Stream defaultStream;
  /// Once a kernel has faulted, the context's calls all return this.
  Result fault = Result::Success;
  /// The queue's mark after its latest launch.
  uint64_t launchMark = 0;
  /// Hints, which a program may read back.
  int cachePreference = 0;
  int sharedBanks = 1;
  std::map<void*, ContextValue> values;
};

/// Memory that a program has a pointer to.
struct Block {
  /// `Mapped` is pinned memory again, under the pointer by which 32-bit kernels reach it, or
  /// the mirror of registered memory.
  enum class Kind : uint8_t { Device, Variable, Mapped, Pinned, Managed, Registered };

  Kind kind;
  Handle owner;
  uintptr_t start;
  size_t size;
  unsigned flags = 0;
  /// Null for registered memory, until the program asks where kernels see it.
  const runtime::Allocation* memory = nullptr;
  uint64_t offset = 0;
  /// Null for a variable or a mapping, whose memory has another owner.
  std::unique_ptr<runtime::Allocation> owned{};
  std::shared_ptr<Mirror> mirror{};
  /// Unlike its start, never used again. The driver's lock guards the count.
  uint64_t id = ++count;
  static inline uint64_t count = 0;
};

/// By start. Device and host have one each, since a 32-bit pointer could be either's.
using Blocks = std::map<uintptr_t, Block>;

/// All that exists only while some context does. Each member may depend on those before it.
struct Gpu {
  explicit Gpu(const runtime::Options& options) : runtime(options) {}

  /// Has another thread call it after the work so far, and holds later work back until it returns.
  void runOnHost(std::function<void()> function);

  runtime::Context runtime;
  Blocks deviceBlocks;
  Blocks hostBlocks;
  /// Oldest first. PhysX loads the same modules again at each change of scene.
  std::deque<std::unique_ptr<runtime::Module>> unloadedModules;
  std::map<Handle, std::unique_ptr<Object>> objects;
  /// Texture and surface objects, by the values that kernels know them by.
  std::multimap<uint64_t, std::unique_ptr<Object>> imageObjects;
  std::optional<HostFunctions> hostFunctions;
  /// The queue's mark after the latest of them.
  uint64_t hostFunctionMark = 0;
  HostWrites hostWrites;
  Mirrors mirrors;
  /// Kernels up to this mark are known not to have faulted.
  uint64_t checkedMark = 0;
};

/// The state of the process, which `mutex` guards.
struct Driver {
  /// Never destroyed: programs call CUDA from the destructors of their own statics.
  static Driver& get();

  /// No value is used twice, so a stale handle is an error and never another object.
  Handle newHandle() { return Handle{++handleCount_}; }

  /// Has the recorded commands submitted in a moment, unless a call does so first.
  void flushSoon();
  /// Sees to it that the device is idle before its driver is torn down.
  void watchForExit();
  /// A part of that, which Linux needs on the main thread.
  static void watchThreadForExit();
  [[nodiscard]] bool isExiting() const;
  /// These do nothing unless one was asked for. Games are often killed, and Windows runs nothing at
  /// exit, so it is also logged now and then.
  void logProfile();
  void logProfileIfDue();
  /// Call it once, when `settings` have been read.
  void start();
  /// The child of a fork has none of the threads that would do its work.
  [[nodiscard]] bool isForked() const { return isForked_; }

  std::mutex mutex;
  std::optional<Settings> settings;
  /// From `cuInit` on, if there is to be a capture.
  std::optional<Recorder> recorder;
  std::map<Handle, Context> contexts;
  /// Words that NVIDIA's runtimes leave with the driver, to fetch them again later.
  std::map<Handle, uintptr_t> records;
  std::unique_ptr<Gpu> gpu;
  /// The calls that have let go of the mutex to wait. `gpu` stays while there are any.
  unsigned waiterCount = 0;
  /// Those of them that are compiling. No module is unloaded while there are any.
  unsigned compilerCount = 0;
  std::condition_variable waiterLeft;

 private:
  void runFlusher();
  void finishAtExit() noexcept;

  /// Above the values that stand for default streams and the primary context.
  uintptr_t handleCount_ = 0x10000;
  std::condition_variable hasWork_;
  std::chrono::steady_clock::time_point profileLogged_ = std::chrono::steady_clock::now();
  bool hasFlusher_ = false;
  bool isFlushDue_ = false;
  std::atomic<bool> hasExited_ = false;
  bool isForked_ = false;
};

}  // namespace ptxvk::cuda
