#include "tools/compare/reference/races.h"

#include <algorithm>

#include "tools/compare/reference/lanes.h"

namespace ptxvk::reference {
namespace {

void absorb(RaceDetector::Clock& clock, const RaceDetector::Clock& other) {
  clock.resize(std::max(clock.size(), other.size()));
  for (size_t i = 0; i < other.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

}  // namespace

RaceDetector::RaceDetector(uint64_t bytes, uint32_t threads) : bytes_(bytes) {
  const uint32_t padded = (threads + kWarpSize - 1) / kWarpSize * kWarpSize;
  if (bytes != 0) clocks_.assign(padded, std::make_shared<const Clock>(padded));
}

bool RaceDetector::isOrdered(const Access& earlier, uint32_t thread) const {
  if (earlier.thread == thread || earlier.time <= (*clocks_[thread])[earlier.thread]) return true;
  return earlier.time < now_ && earlier.thread / kWarpSize == thread / kWarpSize &&
         hasLane(lockstep_, earlier.thread % kWarpSize);
}

std::optional<RaceDetector::Access> RaceDetector::record(uint64_t offset, uint32_t thread,
                                                         Location location, bool isWrite,
                                                         bool changesValue) {
  auto& [write, reads] = bytes_[offset];
  const Access access{now_, location, static_cast<uint16_t>(thread), isWrite};
  std::optional<Access> rival;
  // Threads that all store the same value leave it there in any order.
  if (!isOrdered(write, thread) && (!isWrite || changesValue)) rival = write;
  if (isWrite) {
    for (const Access& read : reads) {
      if (!isOrdered(read, thread)) rival = read;
    }
    write = access;
    return rival;
  }
  // A reader from another warp is the likelier to race with this warp's next write.
  const bool keepsOther = reads[1].thread / kWarpSize != thread / kWarpSize &&
                          reads[0].thread / kWarpSize == thread / kWarpSize &&
                          !isOrdered(reads[1], thread);
  if (!keepsOther && !isOrdered(reads[0], thread)) reads[1] = reads[0];
  reads[0] = access;
  return rival;
}

void RaceDetector::release(uint32_t warp, uint32_t lanes, Clock& clock) const {
  if (bytes_.empty()) return;
  const Clock* previous = nullptr;
  forEachLane(lanes, [&](uint32_t lane) {
    const uint32_t thread = warp * kWarpSize + lane;
    if (clocks_[thread].get() != previous) absorb(clock, *clocks_[thread]);
    previous = clocks_[thread].get();
    clock[thread] = now_;
  });
}

void RaceDetector::acquire(uint32_t warp, uint32_t lanes, const Clock& clock) {
  if (bytes_.empty()) return;
  const auto common = std::make_shared<const Clock>(clock);
  forEachLane(lanes, [&](uint32_t lane) { clocks_[warp * kWarpSize + lane] = common; });
}

void RaceDetector::synchronize(uint32_t warp, uint32_t lanes) {
  Clock clock;
  release(warp, lanes, clock);
  acquire(warp, lanes, clock);
}

void RaceDetector::fence(uint32_t warp, uint32_t lanes) {
  release(warp, lanes, fenced_);
  acquire(warp, lanes, fenced_);
}

}  // namespace ptxvk::reference
