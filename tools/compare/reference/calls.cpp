#include "tools/compare/reference/calls.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "runtime/core/device_printf.h"
#include "translator/limits.h"
#include "translator/ptx/ir/system_calls.h"

namespace ptxvk::reference {
namespace {

using ir::Space;

bool isVariable(const Slot& slot) { return slot.source.bytes != 0; }

Place placeOf(const Thread& thread, const Slot& slot, Use use) {
  return thread.locate(Space::Param, thread.read(slot.source), slot.source.bytes, 1, use);
}

uint64_t readSlot(const Thread& thread, const Slot& slot) {
  if (!isVariable(slot)) return thread.read(slot.source);
  uint64_t bits = 0;
  std::memcpy(&bits, placeOf(thread, slot, Use::Read).bytes(), std::min(slot.source.bytes, 8U));
  return bits;
}

void writeSlot(const Thread& thread, const Slot& slot, uint64_t bits) {
  if (isVariable(slot)) {
    thread.store(placeOf(thread, slot, Use::Write), 0, std::min(slot.source.bytes, 8U), bits);
  } else {
    thread.write(slot.result, bits);
  }
}

void pass(const Thread& giver, const std::vector<Slot>& given, const Thread& taker,
          const std::vector<Slot>& taken) {
  for (size_t i = 0; i < given.size(); ++i) {
    if (!isVariable(given[i]) || !isVariable(taken[i])) {
      writeSlot(taker, taken[i], readSlot(giver, given[i]));
      continue;
    }
    const Place from = placeOf(giver, given[i], Use::Read);
    const Place to = placeOf(taker, taken[i], Use::Write);
    const uint32_t size = std::min(given[i].source.bytes, taken[i].source.bytes);
    std::memcpy(to.bytes(), from.bytes(), size);
    if (from.isTracked()) std::memcpy(to.isWritten(), from.isWritten(), size);
  }
}

/// From a generic pointer to the end of what it points into.
std::span<const uint8_t> bytesFrom(const Thread& thread, uint64_t pointer) {
  const auto [space, address] = thread.resolve(Space::Generic, pointer);
  const Place place = thread.find(space, address, 1);
  if (place.region == nullptr) return {};
  return std::span(place.region->bytes).subspan(place.offset);
}

std::string stringAt(const Thread& thread, uint64_t pointer) {
  if (pointer == 0) return "(null)";
  const std::span<const uint8_t> bytes = bytesFrom(thread, pointer);
  const auto end = std::ranges::find(bytes, 0);
  if (end == bytes.end()) thread.fail(fmt::format("the string at {:#x} is out of range", pointer));
  return {bytes.begin(), end};
}

/// `vprintf` returns how many arguments its format names.
uint64_t countArguments(std::string_view format) {
  uint64_t count = 0;
  for (size_t at = format.find('%'); at != std::string_view::npos && at + 1 < format.size();
       at = format.find('%', at + 2)) {
    if (format[at + 1] != '%') ++count;
  }
  return count;
}

void callRuntime(const Thread& thread, const ir::Function& function) {
  const auto argument = [&](size_t index) {
    return readSlot(thread, thread.step.arguments[index]);
  };
  const ir::SystemCall call = ir::systemCallOf(function);
  if (call == ir::SystemCall::Allocate)
    return writeSlot(
        thread, thread.step.returned[0],
        thread.device().memory.allocateOnHeap(argument(0), thread.device().settings.heapBytes));
  if (call == ir::SystemCall::Free) {
    if (argument(0) == 0 || thread.device().memory.freeFromHeap(argument(0))) return;
    thread.fail(fmt::format("'free' was given {:#x}, which is no block of the heap", argument(0)));
  }
  const std::string text = stringAt(thread, argument(0));
  if (call == ir::SystemCall::FailAssertion) {
    thread.fail(fmt::format("{}:{}: {}: Assertion `{}` failed.", stringAt(thread, argument(1)),
                            argument(2), stringAt(thread, argument(3)), text));
  }
  const Device& device = thread.device();
  const std::string message =
      runtime::formatLikePrintf(text, bytesFrom(thread, argument(1)), device.module.addressSize,
                                [&](uint64_t pointer) { return stringAt(thread, pointer); });
  std::fwrite(message.data(), 1, message.size(), device.settings.output);
  writeSlot(thread, thread.step.returned[0], countArguments(text));
}

const Routine& calleeOf(const Thread& thread) {
  const Step& step = thread.step;
  const uint64_t pointer = thread.read(step.sources[0]);
  const auto& routines = thread.launch().program.routines;
  const auto found = routines.find(pointer);
  if (found == routines.end() || found->second.function->isKernel ||
      found->second.parameters.size() != step.arguments.size() ||
      found->second.results.size() != step.returned.size()) {
    thread.fail(fmt::format("{:#x} is no function of the module with those parameters", pointer));
  }
  return found->second;
}

void reserve(WarpState& warp, const Frame& frame, uint32_t lanes) {
  const bool isTracked = warp.block.launch.device.warns();
  warp.registers.resize(std::max<size_t>(warp.registers.size(), frame.registerEnd() * kWarpSize));
  forEachLane(lanes, [&](uint32_t lane) {
    // What an earlier call left there is not initialised for this one.
    warp.locals[lane].resize(frame.localStart, isTracked);
    warp.locals[lane].resize(frame.localEnd(), isTracked);
  });
}

}  // namespace

std::shared_ptr<const Frame> enterKernel(WarpState& warp, uint32_t lanes) {
  const Program& program = warp.block.launch.program;
  const uint64_t start = ir::alignUp(program.moduleLocalBytes, program.entry->frameAlignment);
  auto frame = std::make_shared<const Frame>(Frame{*program.entry, nullptr, kNoStep, 0, 0, start});
  reserve(warp, *frame, lanes);
  return frame;
}

std::shared_ptr<const Frame> enterCall(WarpState& warp, const std::shared_ptr<const Frame>& caller,
                                       StepIndex step, uint32_t lanes) {
  const Step& call = caller->routine.steps[step];
  const Thread first{warp, *caller, call, firstLane(lanes)};
  const Routine& callee = calleeOf(first);
  if (callee.steps.empty()) {
    forEachLane(lanes, [&](uint32_t lane) {
      callRuntime({warp, *caller, call, lane}, *callee.function);
    });
    return nullptr;
  }
  auto frame = std::make_shared<const Frame>(
      Frame{callee, caller, step, caller->depth + 1, caller->registerEnd(),
            ir::alignUp(caller->localEnd(), callee.frameAlignment)});
  // A real stack holds saved registers and return addresses too.
  constexpr uint64_t kBytesPerCall = 64;
  if (frame->localEnd() + frame->firstRegister + frame->depth * kBytesPerCall >
      limits::kLocalBytesPerThread)
    first.fail(fmt::format("the stack overflows, {} calls deep", frame->depth));
  reserve(warp, *frame, lanes);
  forEachLane(lanes, [&](uint32_t lane) {
    pass({warp, *caller, call, lane}, call.arguments, {warp, *frame, call, lane},
         callee.parameters);
  });
  return frame;
}

void leaveCall(WarpState& warp, const Frame& frame, uint32_t lanes) {
  const Step& call = frame.caller->routine.steps[frame.call];
  forEachLane(lanes, [&](uint32_t lane) {
    const Thread caller{warp, *frame.caller, call, lane};
    warp.stacks[lane].leave(frame.depth);
    pass({warp, frame, call, lane}, frame.routine.results, caller, call.returned);
  });
}

}  // namespace ptxvk::reference
