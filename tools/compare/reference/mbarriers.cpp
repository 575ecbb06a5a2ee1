// An `mbarrier` has three fields of 21 bits here: the arrivals that the phase lacks, those that
// each phase expects, and the number of the phase. An arrival's state is a copy of all three.

#include <fmt/format.h>

#include "tools/compare/reference/thread.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;

constexpr uint32_t kFieldBits = 21;
constexpr uint64_t kMostArrivals = (1U << 20) - 1;

struct Barrier {
  uint64_t pending;
  uint64_t expected;
  uint64_t phase;

  static Barrier of(uint64_t bits) {
    return {fieldOf(bits, 0, kFieldBits), fieldOf(bits, 1, kFieldBits),
            fieldOf(bits, 2, kFieldBits)};
  }
  [[nodiscard]] uint64_t bits() const {
    return pending | expected << kFieldBits | phase << 2 * kFieldBits;
  }
};

Barrier afterArrival(const Thread& thread, Barrier barrier, uint64_t count) {
  if (count == 0 || count > barrier.pending)
    thread.fail(fmt::format("{} arrive at an mbarrier that waits for {}", count, barrier.pending));
  if (thread.step.has(Modifier::ArriveDrop)) barrier.expected -= count;
  barrier.pending -= count;
  if (barrier.pending != 0) return barrier;
  return {barrier.expected, barrier.expected, (barrier.phase + 1) & ir::lowBits(kFieldBits)};
}

}  // namespace

void executeMemoryBarrier(const Thread& thread, const Values& in, Values& out) {
  const Step& step = thread.step;
  if (step.is(Opcode::BarrierPending)) {
    out[0] = Barrier::of(in[0]).pending;
    return;
  }
  const Place place =
      thread.locate(step.addresses[0].space, thread.addressOf(in), 8, 8, Use::Update);
  if (place.region != &thread.warp.block.shared)
    thread.fail("an mbarrier must be in shared memory");
  if (step.is(Opcode::BarrierInit)) {
    if (in[1] == 0 || in[1] > kMostArrivals)
      thread.fail(fmt::format("an mbarrier cannot wait for {} arrivals", in[1]));
    return thread.store(place, 0, 8, Barrier{in[1], in[1], 0}.bits());
  }
  const Barrier barrier = Barrier::of(thread.load(place, 0, 8));
  if (step.is(Opcode::BarrierTest)) {
    out[0] = (barrier.phase ^ (step.has(Modifier::Parity) ? in[1] : Barrier::of(in[1]).phase)) & 1;
  } else if (step.resultCount != 0 || step.has(Modifier::NoIncrement)) {
    out[0] = barrier.bits();
    thread.store(place, 0, 8,
                 afterArrival(thread, barrier, step.sourceCount == 2 ? in[1] : 1).bits());
  }
}

}  // namespace ptxvk::reference
