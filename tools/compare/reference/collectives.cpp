#include "tools/compare/reference/collectives.h"

namespace ptxvk::reference {
namespace {

using ir::Modifier;
using ir::Opcode;

void shuffle(Meeting& meeting, const Step& step, uint32_t lane) {
  const Values& in = meeting.in[lane];
  const auto own = static_cast<int32_t>(lane);
  const auto operand = static_cast<int32_t>(in[1] & 31);
  const auto segment = static_cast<int32_t>(in[2] >> 8 & 31);
  const int32_t bound = (own & segment) | (static_cast<int32_t>(in[2] & 31) & ~segment);
  const int32_t source = step.has(Modifier::Up)     ? own - operand
                         : step.has(Modifier::Down) ? own + operand
                         : step.has(Modifier::Bfly) ? own ^ operand
                                                    : (own & segment) | (operand & ~segment);
  const bool isInRange = step.has(Modifier::Up) ? source >= bound : source <= bound;
  // The ISA does not say what a lane that takes no part gives. NVIDIA's own samples need 0.
  const int32_t read = isInRange ? source : own;
  meeting.out[lane][0] = hasLane(meeting.lanes, read) ? meeting.in[read][0] : 0;
  meeting.out[lane][1] = isInRange ? 1 : 0;
}

uint64_t vote(const Meeting& meeting, const Step& step) {
  const uint32_t ayes =
      lanesWhere(meeting.lanes, [&](uint32_t lane) { return meeting.in[lane][0] != 0; });
  if (step.has(Modifier::Ballot)) return ayes;
  const bool outcome = step.has(Modifier::Any)
                           ? ayes != 0
                           : ayes == meeting.lanes || (ayes == 0 && step.has(Modifier::Uni));
  return outcome ? 1 : 0;
}

void match(Meeting& meeting, const Step& step, uint32_t lane) {
  const uint32_t equal = lanesWhere(
      meeting.lanes, [&](uint32_t other) { return meeting.in[other][0] == meeting.in[lane][0]; });
  meeting.out[lane][0] = step.has(Modifier::Any) || equal == meeting.lanes ? equal : 0;
  meeting.out[lane][1] = equal == meeting.lanes ? 1 : 0;
}

uint64_t reduce(const Meeting& meeting, const Step& step) {
  uint64_t result = meeting.in[firstLane(meeting.lanes)][0];
  forEachLane(meeting.lanes & (meeting.lanes - 1), [&](uint32_t lane) {
    result = combineIntegers(step, step.isSigned, result, meeting.in[lane][0]);
  });
  return result;
}

}  // namespace

void executeWarpOperation(Meeting& meeting) {
  const Step& step = meeting.first().step;
  WarpState& warp = meeting.first().warp;
  const auto giveAll = [&](uint64_t value) {
    forEachLane(meeting.lanes, [&](uint32_t lane) { meeting.out[lane][0] = value; });
  };
  switch (step.opcode) {
    case Opcode::Shfl:
      return forEachLane(meeting.lanes, [&](uint32_t lane) { shuffle(meeting, step, lane); });
    case Opcode::Match:
      return forEachLane(meeting.lanes, [&](uint32_t lane) { match(meeting, step, lane); });
    case Opcode::Vote: return giveAll(vote(meeting, step));
    case Opcode::Redux: return giveAll(reduce(meeting, step));
    case Opcode::Elect:
      giveAll(firstLane(meeting.lanes));
      return forEachLane(meeting.lanes, [&](uint32_t lane) {
        meeting.out[lane][1] = lane == meeting.out[lane][0] ? 1 : 0;
      });
    case Opcode::ActiveMask: return giveAll(meeting.lanes);
    default: return warp.block.races.synchronize(warp.index, meeting.lanes);
  }
}

}  // namespace ptxvk::reference
