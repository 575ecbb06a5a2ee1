// Streams, events and host functions.
#include <algorithm>

#include "runtime/cuda/driver/call.h"
#include "vulkan/timestamps.h"

namespace ptxvk::cuda {
namespace {

struct Event : Object {
  static constexpr unsigned kBlocks = 1;
  static constexpr unsigned kKeepsNoTime = 2;

  Event(vulkan::Queue& work, unsigned chosen) : queue(work), flags(chosen) {}
  ~Event() override {
    if (time) queue.keepAlive(std::move(time));
  }

  vulkan::Queue& queue;
  unsigned flags;
  uint64_t mark = 0;
  /// Null until it is recorded.
  std::shared_ptr<vulkan::Timestamps> time;
};

void addHostFunction(Call& call, Handle stream, std::function<void()> function) {
  call.workIn(stream);
  call.gpu().runOnHost(std::move(function));
}

}  // namespace

extern "C" {

// CUDA clamps a priority to the device's range, which here is only 0.
Result CUDAAPI cuStreamCreateWithPriority(Handle* stream, unsigned flags, int) {
  return serve([&](Call& call) {
    Handle& handle = at(stream);
    require(flags <= Stream::kNonBlocking, "a flag is unknown");
    handle = call.add(std::make_unique<Stream>());
    call.stream(handle).flags = flags;
  });
}

Result CUDAAPI cuStreamCreate(Handle* stream, unsigned flags) {
  return cuStreamCreateWithPriority(stream, flags, 0);
}

Result CUDAAPI cuStreamDestroy_v2(Handle stream) {
  return serve([&](Call& call) { call.destroy<Stream>(stream); });
}

Result CUDAAPI cuStreamQuery(Handle stream) {
  return serve([&](Call& call) { call.poll(call.stream(stream).mark); });
}

Result CUDAAPI cuStreamSynchronize(Handle stream) {
  return serve([&](Call& call) { call.waitFor(call.stream(stream).mark); });
}

Result CUDAAPI cuStreamWaitEvent(Handle stream, Handle event, unsigned flags) {
  return serve([&](Call& call) {
    require(flags == 0, "the flags must be 0");
    const uint64_t mark = call.find<Event>(event).mark;
    Stream& waiting = call.stream(stream);
    waiting.mark = std::max(waiting.mark, mark);
    uint64_t& defaultMark = call.context(waiting.owner).defaultStream.mark;
    if ((waiting.flags & Stream::kNonBlocking) == 0) defaultMark = std::max(defaultMark, mark);
  });
}

Result CUDAAPI cuStreamGetFlags(Handle stream, unsigned* flags) {
  return serve([&](Call& call) { at(flags) = call.stream(stream).flags; });
}

Result CUDAAPI cuStreamGetPriority(Handle stream, int* priority) {
  return serve([&](Call& call) {
    call.stream(stream);
    at(priority) = 0;
  });
}

Result CUDAAPI cuStreamGetCtx(Handle stream, Handle* context) {
  return serve([&](Call& call) { at(context) = call.stream(stream).owner; });
}

Result CUDAAPI cuStreamGetId(Handle stream, uint64_t* id) {
  return serve([&](Call& call) {
    const Stream& found = call.stream(stream);
    const Context& context = call.context(found.owner);
    at(id) = &found == &context.defaultStream ? context.id : static_cast<uint64_t>(stream);
  });
}

// Stream capture is not supported, so a stream is never being captured.
Result CUDAAPI cuStreamIsCapturing(Handle stream, int* status) {
  return serve([&](Call& call) {
    call.stream(stream);
    at(status) = 0;
  });
}

Result CUDAAPI cuStreamAddCallback(Handle stream, StreamCallback callback, void* data,
                                   unsigned flags) {
  return serve([&](Call& call) {
    require(callback != nullptr && flags == 0, "the callback is null, or the flags are not 0");
    addHostFunction(call, stream, [=, device = &call.runtime()] {
      callback(stream, device->fault() == Fault::None ? Result::Success : Result::LaunchFailed,
               data);
    });
  });
}

Result CUDAAPI cuLaunchHostFunc(Handle stream, HostFunction function, void* data) {
  return serve([&](Call& call) {
    require(function != nullptr, "the function is null");
    addHostFunction(call, stream, [=, device = &call.runtime()] {
      if (device->fault() == Fault::None) function(data);
    });
  });
}

Result CUDAAPI cuEventCreate(Handle* event, unsigned flags) {
  return serve([&](Call& call) {
    Handle& handle = at(event);
    require(flags < 8, "a flag is unknown");
    require(flags <= (Event::kBlocks | Event::kKeepsNoTime), "processes cannot share events",
            Result::NotSupported);
    handle = call.add(std::make_unique<Event>(call.queue(), flags));
  });
}

Result CUDAAPI cuEventDestroy_v2(Handle event) {
  return serve([&](Call& call) { call.destroy<Event>(event); });
}

Result CUDAAPI cuEventRecordWithFlags(Handle event, Handle stream, unsigned flags) {
  return serve([&](Call& call) {
    require(flags == 0, "the flags must be 0");
    auto& recorded = call.find<Event>(event);
    vulkan::Queue& queue = call.queue();
    call.workIn(stream);
    if ((recorded.flags & Event::kKeepsNoTime) == 0 && queue.device().info().timestampBits != 0) {
      if (!recorded.time) recorded.time = std::make_shared<vulkan::Timestamps>(queue, 1);
      recorded.time->record(0);
    }
    recorded.mark = queue.mark();
    // Otherwise later work could join the batch, and the event would wait for that too.
    queue.flush();
  });
}

Result CUDAAPI cuEventRecord(Handle event, Handle stream) {
  return cuEventRecordWithFlags(event, stream, 0);
}

Result CUDAAPI cuEventQuery(Handle event) {
  return serve([&](Call& call) { call.poll(call.find<Event>(event).mark); });
}

Result CUDAAPI cuEventSynchronize(Handle event) {
  return serve([&](Call& call) { call.waitFor(call.find<Event>(event).mark); });
}

Result CUDAAPI cuEventElapsedTime(float* milliseconds, Handle start, Handle end) {
  return serve([&](Call& call) {
    const auto& first = call.find<Event>(start);
    const auto& last = call.find<Event>(end);
    require(call.settings().device->timestampBits != 0, "the device keeps no time",
            Result::NotSupported);
    require(first.time && last.time, "an event has not been recorded, or keeps no time",
            Result::InvalidHandle);
    if (!call.poll(std::max(first.mark, last.mark))) return;
    at(milliseconds) = static_cast<float>(1e3 * (last.time->seconds(0) - first.time->seconds(0)));
  });
}

}  // extern "C"

}  // namespace ptxvk::cuda
