#pragma once

#include "runtime/cuda/driver/state.h"

namespace ptxvk::cuda {

/// The calling thread's contexts. It has no destructor, because MinGW's 32-bit runtime mishandles
/// those of thread-local objects.
struct ContextStack {
  static ContextStack& get();

  [[nodiscard]] Handle top() const { return size == 0 ? Handle{} : handles[size - 1]; }
  void push(Handle context);

  std::array<Handle, 256> handles;
  size_t size;
};

/// One call of the driver, which holds its lock except while it waits. Other threads may destroy
/// anything during a wait, so what was looked up before one must not be used after it.
class Call {
 public:
  Call();

  /// Throws unless `cuInit` has succeeded.
  [[nodiscard]] const Settings& settings() const;
  /// Throws unless it is the one device.
  void checkDevice(int device) const;

  /// That context, or the current one for a null handle.
  Context& context(Handle handle = {});
  /// The current context, which must not have faulted.
  Context& healthyContext();
  /// Needs the same.
  Gpu& gpu();
  runtime::Context& runtime() { return gpu().runtime; }
  vulkan::Queue& queue() { return runtime().queue(); }

  /// Gives an object to the current context.
  Handle add(std::unique_ptr<Object> object);
  template <typename T>
  T& find(Handle handle) {
    T* object = dynamic_cast<T*>(findObject(handle));
    require(object != nullptr, "a handle is stale, or of another kind", Result::InvalidHandle);
    return *object;
  }
  template <typename T>
  void destroy(Handle handle) {
    find<T>(handle);
    driver.gpu->objects.erase(handle);
  }

  Stream& stream(Handle handle);
  /// Makes the commands that this call records part of a stream.
  void workIn(Handle handle);

  /// Waits for the device, and prints what kernels have printed. Throws if one has faulted.
  void waitFor(uint64_t mark);
  void waitForAll() { waitFor(queue().mark()); }
  /// The same as `waitFor` if that would not wait. Otherwise the call's result is `NotReady`.
  bool poll(uint64_t mark);
  /// Waits until the device is idle and no other call is waiting, whatever has faulted.
  void waitForQuiet();
  /// For a function of the program's that may itself call the driver.
  void runUnlocked(const std::function<void()>& function);
  /// Compiles a kernel while other threads go on with their calls. Contexts and modules stay
  /// meanwhile, but nothing else need.
  void compile(const std::string& kernel, const std::function<void()>& work);
  void waitForCompiles();

  /// Runs `body(call)`, and turns what it throws into a result.
  static Result run(const char* function, void (*body)(const void*, Call&),
                    const void* closure) noexcept;

  Driver& driver;

 private:
  class Unlocked;

  Object* findObject(Handle handle);
  void waitUnlocked(uint64_t mark);
  void collectNews();
  void markStream();

  std::unique_lock<std::mutex> lock_;
  Stream* stream_ = nullptr;
  /// It has queued work, or seen some finish.
  bool touchesMemory_ = false;
  Result result_ = Result::Success;
};

/// The body of every function of the driver.
template <typename Body>
Result serve(const Body& body, const char* function = __builtin_FUNCTION()) {
  return Call::run(
      function, [](const void* closure, Call& call) { (*static_cast<const Body*>(closure))(call); },
      &body);
}

}  // namespace ptxvk::cuda
