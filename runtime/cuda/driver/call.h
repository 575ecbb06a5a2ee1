#pragma once

#include "runtime/cuda/driver/state.h"

namespace ptxvk::cuda {

/// The calling thread's stack of current contexts. It has no destructor, because MinGW's 32-bit
/// runtime mishandles the destructors of thread-local objects.
struct ContextStack {
  static ContextStack& get();

  [[nodiscard]] Handle top() const { return size == 0 ? Handle{} : handles[size - 1]; }
  void push(Handle context);

  std::array<Handle, 256> handles;
  size_t size;
};

/// One call of a driver function. It holds the driver's lock, except while it waits. Other threads
/// may destroy any object during a wait, so an object that was looked up before a wait must be
/// looked up again after it.
class Call {
 public:
  Call();

  /// Throws unless `cuInit` has succeeded.
  [[nodiscard]] const Settings& settings() const;
  /// Throws unless `device` is 0, the only device.
  void checkDevice(int device) const;

  /// Returns the context with that handle, or the current context if the handle is null.
  Context& context(Handle handle = {});
  /// Returns the current context. Throws if one of its kernels has faulted.
  Context& healthyContext();
  /// Returns the device. Like `healthyContext`, it throws if the current context has faulted.
  Gpu& gpu();
  runtime::Context& runtime() { return gpu().runtime; }
  vulkan::Queue& queue() { return runtime().queue(); }

  /// Makes the current context the owner of an object, and returns the object's new handle.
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
  /// Says which stream the commands that this call records belong to.
  void workIn(Handle handle);

  /// Waits until the queue has passed `mark`, and prints the kernels' `printf` output. Throws if a
  /// kernel has faulted.
  void waitFor(uint64_t mark);
  void waitForAll() { waitFor(queue().mark()); }
  /// If the queue has already passed `mark`, this acts like `waitFor`. Otherwise it returns false,
  /// and the call's result becomes `NotReady`.
  bool poll(uint64_t mark);
  /// Waits until the device is idle and no other call is waiting. It does not throw if a kernel has
  /// faulted.
  void waitForQuiet();
  /// Runs one of the program's callbacks without the lock, because it may call the driver itself.
  void runUnlocked(const std::function<void()>& function);
  /// Runs `work`, which compiles a kernel, without the lock, so that other threads can make calls.
  /// No context or module is destroyed meanwhile, but any other object may be.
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

  /// It is looked up once, because thread-local storage is slow in a DLL.
  const ContextStack& stack_ = ContextStack::get();
  std::unique_lock<std::mutex> lock_;
  Stream* stream_ = nullptr;
  /// Whether this call has queued work or seen work finish. If so, the copies of registered memory
  /// are brought up to date when it ends.
  bool touchesMemory_ = false;
  Result result_ = Result::Success;
};

/// Every driver function wraps its body in this, which takes the lock and turns exceptions into a
/// result.
template <typename Body>
Result serve(const Body& body, const char* function = __builtin_FUNCTION()) {
  return Call::run(
      function, [](const void* closure, Call& call) { (*static_cast<const Body*>(closure))(call); },
      &body);
}

}  // namespace ptxvk::cuda
