#include "tools/compare/reference/thread.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "runtime/core/error.h"
#include "tools/compare/reference/cuda_lines.h"
#include "tools/compare/reference/place_names.h"

namespace ptxvk::reference {
namespace {

using ir::Space;
using runtime::coordinatesOf;
using Triple = std::array<uint32_t, 3>;

static_assert(std::endian::native == std::endian::little,
              "values are copied to memory as they are");

std::string spellCoordinates(uint64_t index, const Triple& extent) {
  return fmt::format("({})", fmt::join(coordinatesOf(index, extent), ","));
}

uint64_t sharedBytesOf(const Launch& launch) {
  const uint32_t dynamic = launch.shape.dynamicSharedBytes;
  return dynamic == 0 ? launch.program.sharedBytes : launch.program.dynamicSharedStart + dynamic;
}

std::string inBrackets(const std::string& remark) {
  return remark.empty() ? "" : " (" + remark + ')';
}

}  // namespace

BlockState::BlockState(Launch& owner, uint64_t blockIndex)
    : launch(owner),
      index(blockIndex),
      races(owner.device.warns() ? sharedBytesOf(owner) : 0, owner.shape.threadsPerBlock()) {
  shared.resize(sharedBytesOf(owner), owner.device.warns());
}

bool isStrong(const Step& step) {
  using enum ir::Modifier;
  constexpr ir::ModifierSet kStrong{Volatile, Relaxed, Acquire, Release};
  return step.family == ir::Family::Atomic || step.family == ir::Family::MemoryBarrier ||
         step.modifiers.hasAny(kStrong);
}

uint64_t Thread::readSpecial(const Source& source) const {
  using enum ir::Special;
  const runtime::LaunchShape& shape = launch().shape;
  const uint32_t own = 1U << lane;
  switch (static_cast<ir::Special>(source.id)) {
    case Tid: return coordinatesOf(index(), shape.block)[source.value];
    case Ntid: return shape.block[source.value];
    case Ctaid: return coordinatesOf(warp.block.index, shape.grid)[source.value];
    case Nctaid: return shape.grid[source.value];
    case LaneId: return lane;
    case WarpId: return warp.index;
    case NWarpId: return 64;
    case LaneMaskEq: return own;
    case LaneMaskLe: return own | (own - 1);
    case LaneMaskLt: return own - 1;
    case LaneMaskGe: return ~(own - 1);
    case LaneMaskGt: return ~(own | (own - 1));
    case DynamicSharedSize: return shape.dynamicSharedBytes;
    case TotalSharedSize: return warp.block.shared.bytes.size();
    case MatrixBytes:
    case SmId: return 0;
    case NSmId: return 1;
    case GridId: return device().launchCount;
    case GridWorkspaceHi: return launch().workspace >> 32;
    case GridWorkspaceLo: return launch().workspace & UINT32_MAX;
    case Clock:
    case GlobalTimerLo: return launch().steps & UINT32_MAX;
    case ClockHi:
    case GlobalTimerHi: return launch().steps >> 32;
    case Clock64:
    case GlobalTimer: break;
  }
  return launch().steps;
}

std::string Thread::describe(std::string_view cause) const {
  const PlacedDiagnostic where = place(device().source, {{step.location, ""}})[0];
  return fmt::format("{}:{}{}: thread {} of block {}: {}", where.file, where.line,
                     cudaLineOf(step.location), spellCoordinates(index(), launch().shape.block),
                     spellCoordinates(warp.block.index, launch().shape.grid), cause);
}

std::string Thread::cudaLineOf(Location location) const {
  return inBrackets(spell(cudaLinesAt(device().module, device().source, location)));
}

void Thread::fail(std::string_view cause) const { throw runtime::KernelError(describe(cause)); }

bool Thread::isFirstWarning(Warning kind) const {
  return device().warned.insert({step.location.offset, kind}).second;
}

std::pair<Space, uint64_t> Thread::resolve(Space space, uint64_t address) const {
  if (space != Space::Generic) return {space, address};
  for (const Space windowed : {Space::Shared, Space::Local}) {
    const uint64_t offset = address - windowOf(windowed, device().module.addressSize);
    if (offset < kWindowBytes) return {windowed, offset};
  }
  return {Space::Global, address};
}

Place Thread::find(Space space, uint64_t address, uint64_t size) const {
  const auto within = [&](Region& region, uint64_t offset, uint64_t end) {
    return offset <= end && size <= end - offset ? Place{&region, offset} : Place{};
  };
  if (space == Space::Global || space == Space::Const) return device().memory.find(address, size);
  if (space == Space::Shared)
    return within(warp.block.shared, address, warp.block.shared.bytes.size());
  if (address < kDynamicStack) return within(warp.locals[lane], address, frame.localEnd());
  if (Region& stack = warp.stacks[lane].region; address < kKernelParameters)
    return within(stack, address - kDynamicStack, stack.bytes.size());
  return within(launch().parameters, address - kKernelParameters, launch().parameters.bytes.size());
}

Place Thread::locate(Space space, uint64_t address, uint32_t size, uint32_t alignment,
                     Use use) const {
  const auto [actual, offset] = resolve(space, address);
  const Place place = find(actual, offset, size);
  const std::string_view problem = place.region == nullptr   ? "out of range"
                                   : offset % alignment != 0 ? "misaligned"
                                   : use != Use::Read && place.region->isConstant
                                       ? "to read-only memory"
                                       : "";
  if (problem.empty()) return place;
  constexpr std::string_view kUses[] = {"load", "store", "update"};
  fail(fmt::format("the {} of {} bytes at {} address {:#x} is {}{}",
                   kUses[static_cast<size_t>(use)], size, ir::nameOf(actual), offset, problem,
                   inBrackets(nameOfPlace(launch(), actual, offset))));
}

void Thread::checkRaces(Place place, uint32_t size, const uint64_t* stored) const {
  if (place.region != &warp.block.shared || !place.isTracked() || isStrong(step)) return;
  const bool isWrite = stored != nullptr;
  for (uint32_t i = 0; i < size; ++i) {
    const bool changesValue = isWrite && fieldOf(*stored, i, 8) != place.bytes()[i];
    const auto rival =
        warp.block.races.record(place.offset + i, index(), step.location, isWrite, changesValue);
    if (!rival) continue;
    const Settings& settings = device().settings;
    const bool isReported = settings.reportRace && rival->thread / kWarpSize != warp.index;
    if (!isFirstWarning(isReported ? Warning::RaceBetweenWarps : Warning::Race)) continue;
    (isReported ? settings.reportRace : settings.warn)(describe(fmt::format(
        "the {} at shared address {:#x}{} races with the {} by thread {} on line {}{}",
        isWrite ? "store" : "load", place.offset + i,
        inBrackets(nameOfPlace(launch(), Space::Shared, place.offset + i)),
        rival->isWrite ? "store" : "load", spellCoordinates(rival->thread, launch().shape.block),
        ptxvk::place(device().source, {{rival->location, ""}})[0].line,
        cudaLineOf(rival->location))));
  }
}

uint64_t Thread::load(Place place, uint32_t offset, uint32_t size) const {
  place.offset += offset;
  checkRaces(place, size, nullptr);
  // Compilers copy parameters whole, padding included, and programs initialise with an exchange.
  constexpr ir::ModifierSet kBlind{ir::Modifier::Param, ir::Modifier::Exch};
  if (place.isTracked() && std::memchr(place.isWritten(), 0, size) != nullptr &&
      !step.modifiers.hasAny(kBlind) && isFirstWarning(Warning::Uninitialised)) {
    const Space space = place.region == &warp.block.shared ? Space::Shared : Space::Local;
    device().settings.warn(describe(fmt::format(
        "the load of {} bytes at {} address {:#x} reads uninitialised memory{}", size,
        ir::nameOf(space), place.offset, inBrackets(nameOfPlace(launch(), space, place.offset)))));
  }
  uint64_t bits = 0;
  std::memcpy(&bits, place.bytes(), size);
  return bits;
}

void Thread::store(Place place, uint32_t offset, uint32_t size, uint64_t bits) const {
  place.offset += offset;
  checkRaces(place, size, &bits);
  if (place.region != &warp.locals[lane] && place.region != &warp.stacks[lane].region &&
      std::memcmp(place.bytes(), &bits, size) != 0)
    ++launch().changes;
  std::memcpy(place.bytes(), &bits, size);
  if (place.isTracked()) std::memset(place.isWritten(), 1, size);
}

}  // namespace ptxvk::reference
