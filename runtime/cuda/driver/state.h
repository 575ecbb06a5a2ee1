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

/// An object that a program has created. It is destroyed together with the context that owns it.
struct Object {
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  /// The handle of that context.
  Handle owner{};
};

/// A single queue runs the work of all streams in order, which satisfies every ordering that CUDA
/// promises. A stream therefore only has to remember where in the queue its latest work is. Such a
/// position in the queue is called a mark.
struct Stream : Object {
  static constexpr unsigned kNonBlocking = 1;

  unsigned flags = 0;
  /// The queue's mark after its latest work.
  uint64_t mark = 0;
};

/// A value that one of NVIDIA's runtimes has stored in a context, through an export table.
struct ContextValue {
  void* value;
  /// Called when the context is destroyed. May be null.
  void(CUDAAPI* destroy)(Handle context, void* key, void* value);
};

inline constexpr Handle kPrimary{0x100};

/// A CUDA context. All contexts share the device, its memory and its queue, so a context only owns
/// objects and records whether one of its kernels has faulted.
struct Context {
  /// A unique number. The handle is not enough, because the primary context keeps its handle when
  /// it is reset.
  uint64_t id = 0;
  unsigned flags = 0;
  unsigned references = 1;
  /// The mark of this stream also covers the work of all streams that were not created as
  /// non-blocking.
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
  /// A `Mapped` block is a second entry for host memory, under the pointer through which kernels
  /// reach it. It stands for pinned memory in a 32-bit program, or for the copy of registered
  /// memory.
  enum class Kind : uint8_t { Device, Variable, Mapped, Pinned, Managed, Registered };

  Kind kind;
  Handle owner;
  uintptr_t start;
  size_t size;
  unsigned flags = 0;
  /// For registered memory, this is null until the program asks for a device pointer to it.
  const runtime::Allocation* memory = nullptr;
  uint64_t offset = 0;
  /// Null for a variable or a mapping, whose memory has another owner.
  std::unique_ptr<runtime::Allocation> owned{};
  std::shared_ptr<Mirror> mirror{};
  /// A unique number, since a later block may get the same address. The driver's lock guards
  /// `count`.
  uint64_t id = ++count;
  static inline uint64_t count = 0;
};

/// Blocks, keyed by their start address. The device and the host have separate maps, because in a
/// 32-bit program the same value can be both a device pointer and a host pointer.
using Blocks = std::map<uintptr_t, Block>;

/// The open device and everything on it. It exists only while there is at least one context. Each
/// member may depend on those declared before it.
struct Gpu {
  explicit Gpu(const runtime::Options& options) : runtime(options) {}

  /// Has another thread call `function` when the work so far has finished. Later work waits until
  /// it returns.
  void runOnHost(std::function<void()> function);

  runtime::Context runtime;
  Blocks deviceBlocks;
  Blocks hostBlocks;
  /// Unloaded modules, the oldest first. They are kept because PhysX loads the same modules again
  /// at each change of scene.
  std::deque<std::unique_ptr<runtime::Module>> unloadedModules;
  std::map<Handle, std::unique_ptr<Object>> objects;
  /// Texture and surface objects, keyed by the handles that kernels use for them.
  std::multimap<uint64_t, std::unique_ptr<Object>> imageObjects;
  std::optional<HostFunctions> hostFunctions;
  /// The queue's mark after the latest host function.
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

  /// Has a background thread submit the recorded commands shortly, unless a call submits them
  /// first.
  void flushSoon();
  /// Arranges for the device to be idle at exit, before the Vulkan driver is shut down.
  void watchForExit();
  /// The part of `watchForExit` that must also be done on the main thread, on Linux.
  static void watchThreadForExit();
  [[nodiscard]] bool isExiting() const;
  /// These log the kernels' timings if `PTXVK_PROFILE` is set. The timings are logged periodically
  /// too, because games are often killed, and on Windows we cannot do any work at exit.
  void logProfile();
  void logProfileIfDue();
  /// Call it once, when `settings` have been read.
  void start();
  /// Whether this is the child of a fork. It cannot use CUDA, because it lacks our background
  /// threads.
  [[nodiscard]] bool isForked() const { return isForked_; }

  std::mutex mutex;
  std::optional<Settings> settings;
  /// Created by `cuInit` if launches are to be captured.
  std::optional<Recorder> recorder;
  std::map<Handle, Context> contexts;
  /// Words that NVIDIA's runtimes leave with the driver, to fetch them again later.
  std::map<Handle, uintptr_t> records;
  std::unique_ptr<Gpu> gpu;
  /// The number of calls that have released the mutex in order to wait. `gpu` is not destroyed
  /// while there are any.
  unsigned waiterCount = 0;
  /// How many of those calls are compiling. No module is unloaded while there are any.
  unsigned compilerCount = 0;
  std::condition_variable waiterLeft;

 private:
  void runFlusher();
  void finishAtExit() noexcept;

  /// Handles start above the special values for the default streams and the primary context.
  uintptr_t handleCount_ = 0x10000;
  std::condition_variable hasWork_;
  std::chrono::steady_clock::time_point profileLogged_ = std::chrono::steady_clock::now();
  bool hasFlusher_ = false;
  bool isFlushDue_ = false;
  std::atomic<bool> hasExited_ = false;
  bool isForked_ = false;
};

}  // namespace ptxvk::cuda
