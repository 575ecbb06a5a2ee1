#include "tools/compare/reference/grid.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "runtime/core/error.h"
#include "tools/compare/reference/warp.h"

namespace ptxvk::reference {
namespace {

/// About what a large GPU holds at once.
constexpr uint32_t kResidentThreads = 1U << 18;
constexpr uint32_t kResidentBlocks = 2048;

class Block {
 public:
  Block(Launch& launch, uint64_t index) : state_(launch, index) {
    const uint32_t threads = launch.shape.threadsPerBlock();
    for (uint32_t first = 0; first < threads; first += kWarpSize) {
      const auto lanes = static_cast<uint32_t>(ir::lowBits(std::min(kWarpSize, threads - first)));
      warps_.emplace_back(state_, first / kWarpSize, lanes);
    }
    live_ = static_cast<uint32_t>(ir::lowBits(static_cast<uint32_t>(warps_.size())));
  }

  [[nodiscard]] bool hasFinished() const { return live_ == 0; }

  /// Gives each warp a turn.
  Progress run() {
    Progress progress = Progress::Waiting;
    for (uint32_t turn = 0; turn < warps_.size(); ++turn) {
      const auto index = static_cast<uint32_t>(state_.launch.device.inOrder(turn, warps_.size()));
      if (!hasLane(live_ & ~held_, index)) continue;
      Warp& warp = warps_[index];
      progress = std::max(progress, warp.run());
      if (warp.hasFinished()) {
        live_ &= ~(1U << index);
        for (auto& [id, barrier] : barriers_) openIfFull(barrier);
      } else if (const std::optional<Arrival> arrival = warp.arrival()) {
        arrive(index, *arrival);
        progress = Progress::Running;
      }
    }
    if (progress == Progress::Waiting) warps_[firstLane(live_)].failInDeadlock();
    return progress;
  }

 private:
  struct Barrier {
    Arrival total{};
    uint32_t arrivals = 0;
    /// The warps that wait there, a bit for each.
    uint32_t held = 0;
    RaceDetector::Clock clock{};
  };

  void arrive(uint32_t index, const Arrival& arrival) {
    Barrier& barrier = barriers_[arrival.barrier];
    barrier.total.threadCount = arrival.threadCount;
    barrier.total.ayes += arrival.ayes;
    barrier.total.noes += arrival.noes;
    ++barrier.arrivals;
    state_.races.release(index, UINT32_MAX, barrier.clock);
    if (arrival.waits) {
      barrier.held |= 1U << index;
      held_ |= 1U << index;
    } else {
      warps_[index].leaveBarrier(arrival);
    }
    openIfFull(barrier);
  }

  void openIfFull(Barrier& barrier) {
    const uint32_t counted = barrier.total.threadCount / kWarpSize;
    const uint32_t needed = counted != 0 ? counted : std::popcount(live_);
    if (barrier.arrivals == 0 || barrier.arrivals < needed) return;
    // To a barrier of the whole block, a warp that has exited has arrived.
    for (uint32_t index = 0; counted == 0 && index < warps_.size(); ++index) {
      if (!hasLane(live_, index)) state_.races.release(index, UINT32_MAX, barrier.clock);
    }
    forEachLane(barrier.held, [&](uint32_t index) {
      state_.races.acquire(index, UINT32_MAX, barrier.clock);
      warps_[index].leaveBarrier(barrier.total);
    });
    held_ &= ~barrier.held;
    barrier = {};
  }

  BlockState state_;
  std::deque<Warp> warps_;
  std::map<uint32_t, Barrier> barriers_;
  /// A bit for each warp that has not finished, and for each that a barrier holds.
  uint32_t live_ = 0;
  uint32_t held_ = 0;
};

}  // namespace

void runGrid(Launch& launch) {
  const auto [width, height, depth] = launch.shape.grid;
  const uint64_t count = uint64_t{width} * height * depth;
  const size_t capacity =
      std::min(kResidentBlocks, kResidentThreads / launch.shape.threadsPerBlock());
  ++launch.device.launchCount;
  if (launch.shape.isCooperative) {
    if (count > capacity)
      throw runtime::KernelError(fmt::format(
          "a cooperative launch of {} blocks is too large; {} can run at once", count, capacity));
    launch.workspace = launch.device.memory.allocateBuffer(runtime::kGridWorkspaceBytes);
  }
  std::list<Block> resident;
  uint64_t started = 0;
  while (started < count || !resident.empty()) {
    Progress progress = Progress::Waiting;
    for (Block& block : resident) progress = std::max(progress, block.run());
    if (resident.remove_if([](const Block& block) { return block.hasFinished(); }) != 0)
      launch.stepsAtLastFinish = launch.steps;
    if (progress != Progress::Running && started < count && resident.size() < capacity)
      resident.emplace_back(launch, launch.device.inOrder(started++, count));
  }
  launch.device.memory.release(launch.workspace);
}

}  // namespace ptxvk::reference
