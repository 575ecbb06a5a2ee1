#pragma once

#include <map>
#include <set>

#include "tools/compare/reference/executor.h"
#include "tools/compare/reference/lanes.h"
#include "tools/compare/reference/memory.h"
#include "tools/compare/reference/program.h"
#include "tools/compare/reference/races.h"

// The state that instructions work on, from the device down to one thread.
namespace ptxvk::reference {

/// An image or a texture.
struct View {
  runtime::TexelFormat format;
  runtime::Extent extent;
  runtime::Sampling sampling;
  Place texels;
  uint64_t pitch = 0;
  bool isSurface = false;
};

enum class Warning : uint8_t { Uninitialised, Race, RaceBetweenWarps };

struct Device {
  const ir::Module& module;
  const SourceFile& source;
  const Settings& settings;
  GlobalMemory memory;
  /// By handle. None is 0, which an unbound reference holds.
  std::map<uint64_t, View> views{};
  /// The places that have had a warning of each kind.
  std::set<std::pair<uint32_t, Warning>> warned{};
  uint64_t launchCount = 0;

  [[nodiscard]] bool warns() const { return settings.warn != nullptr; }
  /// The index that takes turn number `turn`, of `count`.
  [[nodiscard]] uint64_t inOrder(uint64_t turn, uint64_t count) const {
    return settings.order == Order::Forward ? turn : count - 1 - turn;
  }
};

struct Launch {
  Device& device;
  const Program& program;
  runtime::LaunchShape shape;
  Region parameters;
  /// Warp instructions so far, and when a block last finished.
  uint64_t steps = 0;
  uint64_t stepsAtLastFinish = 0;
  /// Counts the writes that changed global or shared memory.
  uint64_t changes = 0;
  /// Where the blocks of a cooperative launch meet. Otherwise 0.
  uint64_t workspace = 0;
};

struct BlockState {
  BlockState(Launch& owner, uint64_t blockIndex);

  Launch& launch;
  uint64_t index;
  Region shared;
  RaceDetector races;
};

struct WarpState {
  BlockState& block;
  uint32_t index;
  /// The lanes' copies of one register are adjacent.
  std::vector<uint64_t> registers{};
  std::array<Region, kWarpSize> locals{};
  std::array<DynamicStack, kWarpSize> stacks{};
  std::array<bool, kWarpSize> carries{};
};

/// One call. Lanes that came by the same calls have the same offsets into their own storage.
struct Frame {
  const Routine& routine;
  std::shared_ptr<const Frame> caller;
  /// The caller's step that made it.
  StepIndex call;
  uint32_t depth;
  uint64_t firstRegister;
  uint64_t localStart;

  [[nodiscard]] uint64_t localEnd() const { return localStart + routine.frameBytes; }
  [[nodiscard]] uint64_t registerEnd() const {
    return firstRegister + routine.function->registers.size();
  }
};

/// One thread at one step.
struct Thread {
  WarpState& warp;
  const Frame& frame;
  const Step& step;
  uint32_t lane;

  [[nodiscard]] Launch& launch() const { return warp.block.launch; }
  [[nodiscard]] Device& device() const { return launch().device; }
  [[nodiscard]] uint32_t index() const { return warp.index * kWarpSize + lane; }

  [[nodiscard]] uint64_t read(const Source& source) const {
    if (source.kind == Source::Kind::Register)
      return (registerAt(source.id) ^ source.value) & source.mask;
    if (source.kind == Source::Kind::Constant) return source.value & source.mask;
    if (source.kind == Source::Kind::InFrame) return frame.localStart + source.value;
    return readSpecial(source) & source.mask;
  }
  void write(const Result& result, uint64_t bits) const {
    if (result.width == 0) return;
    bits = result.extendsSign ? static_cast<uint64_t>(ir::signExtend(bits, result.width))
                              : bits & ir::lowBits(result.width);
    registerAt(result.id) = bits & result.registerMask;
  }
  void readSources(Values& in) const {
    for (uint32_t i = 0; i < step.sourceCount; ++i) in[i] = read(step.sources[i]);
  }
  void writeResults(const Values& out) const {
    for (uint32_t i = 0; i < step.resultCount; ++i) write(step.results[i], out[i]);
  }

  [[nodiscard]] uint64_t addressOf(const Values& in, size_t which = 0) const {
    const Address& address = step.addresses[which];
    return (in[address.source] + address.displacement) & address.mask;
  }
  /// Turns a generic address into the space that it points to, and the address within that.
  [[nodiscard]] std::pair<ir::Space, uint64_t> resolve(ir::Space space, uint64_t address) const;
  /// Has no region if the bytes are out of range.
  [[nodiscard]] Place find(ir::Space space, uint64_t address, uint64_t size) const;
  /// Fails unless the access is in range and allowed, and is aligned to `alignment`.
  [[nodiscard]] Place locate(ir::Space space, uint64_t address, uint32_t size, uint32_t alignment,
                             Use use) const;
  /// At most eight bytes, `offset` past a place. These give the warnings.
  [[nodiscard]] uint64_t load(Place place, uint32_t offset, uint32_t size) const;
  void store(Place place, uint32_t offset, uint32_t size, uint64_t bits) const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  [[nodiscard]] uint64_t& registerAt(uint32_t id) const {
    return warp.registers[(frame.firstRegister + id) * kWarpSize + lane];
  }
  [[nodiscard]] uint64_t readSpecial(const Source& source) const;
  [[nodiscard]] std::string describe(std::string_view cause) const;
  /// To follow a PTX line in a message. It may be empty.
  [[nodiscard]] std::string cudaLineOf(Location location) const;
  [[nodiscard]] bool isFirstWarning(Warning kind) const;
  void checkRaces(Place place, uint32_t size, const uint64_t* stored) const;
};

/// Whether an access is atomic, volatile or ordered, and so may meet others without a race.
bool isStrong(const Step& step);

/// Loads, stores, atomics, copies, and what converts or tests addresses.
void executeAccess(const Thread& thread, const Values& in, Values& out);
void executeMemoryBarrier(const Thread& thread, const Values& in, Values& out);
void executeImage(const Thread& thread, const Values& in, Values& out);

}  // namespace ptxvk::reference
