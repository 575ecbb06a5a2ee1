#include "translator/shader/build/families.h"

namespace ptxvk::shader {
namespace {

using ir::Modifier;
using ir::Opcode;

Value ballot(Value condition) { return condition.builder->add(Op::Ballot, kU32, {condition}); }

/// Those of some lanes that the instruction's member mask names.
Value members(const Operands& in, Value lanes) {
  return in.has(Modifier::Sync) ? lanes & in.bits(in.count() - 1) : lanes;
}

Value activeLanes(const Operands& in) {
  const Value lanes = ballot(in.out.boolean(true));
  lanes->label = "active_lanes";
  return lanes;
}

Value vote(const Operands& in) {
  const Value yes = members(in, ballot(in.value(1)));
  if (in.has(Modifier::Ballot)) return yes;
  if (in.has(Modifier::Any)) return notEqual(yes, 0);
  const Value all = equal(members(in, ballot(~in.value(1))), 0);
  return in.has(Modifier::All) ? all : all | equal(yes, 0);
}

void buildShuffle(const Operands& in) {
  const uint32_t last = in.kernel.warpSize - 1;
  const Value own = in.special(ir::Special::LaneId);
  const Value amount = in.bits(2) & last;
  // The control has a mask that cuts the warp into segments in bits 8 to 12, and a clamp below
  // that.
  const Value control = in.bits(3);
  const Value segment = control >> 8 & last;
  const Value start = own & segment;
  const Value bound = start | (control & ~segment & last);
  const Value wanted = in.has(Modifier::Up)     ? own - amount
                       : in.has(Modifier::Down) ? own + amount
                       : in.has(Modifier::Bfly) ? own ^ amount
                                                : start | (amount & ~segment);
  const Value isInRange =
      in.has(Modifier::Up) ? binary(Op::Ge, own, bound + amount) : binary(Op::Le, wanted, bound);
  const Value lane = select(isInRange, wanted, own);
  lane->label = "source_lane";

  const Value offered = in.read(in.operand(1), in.cheapestType(in.operand(1)));
  const Value sources = members(in, activeLanes(in));

  const std::span<const ir::Operand> results = in.operand(0).members();
  // The ISA does not say what a lane that takes no part gives. NVIDIA's own samples need 0.
  in.write(results[0], in.out.add(Op::ShuffleAmong, offered.type(), {lane, offered, sources}));
  if (results.size() > 1) in.write(results[1], isInRange);
}

void buildMatch(const Operands& in) {
  const Value lanes = members(in, activeLanes(in));
  const Value peers = in.out.add(Op::Match, kU32, {in.bits(1), lanes});
  if (in.has(Modifier::Any)) return in.result(peers);
  const std::span<const ir::Operand> results = in.operand(0).members();
  const Value allAgree = equal(peers, lanes);
  in.write(results[0], select(allAgree, peers, 0));
  if (results.size() > 1) in.write(results[1], allAgree);
}

void buildElection(const Operands& in) {
  const Value leader = in.out.intrinsic("findLSB", kS32, {members(in, activeLanes(in))}).as(kU32);
  const std::span<const ir::Operand> results = in.operand(0).members();
  in.write(results[0], leader);
  if (results.size() > 1) in.write(results[1], equal(leader, in.special(ir::Special::LaneId)));
}

Value reduceAcrossWarp(const Operands& in) {
  const Op op = in.has(Modifier::Add)   ? Op::Add
                : in.has(Modifier::Min) ? Op::Min
                : in.has(Modifier::Max) ? Op::Max
                : in.has(Modifier::And) ? Op::And
                : in.has(Modifier::Or)  ? Op::Or
                                        : Op::Xor;
  return in.out.add(Op::Reduce, naturalTypeOf(in.type()), {in.value(1), in.bits(2)}, {},
                    static_cast<uint64_t>(op));
}

Value reduceAcrossBlock(const Operands& in) {
  // All are true when none is false.
  const bool countsFalse = in.has(Modifier::And);
  const Value count =
      in.out.add(Op::BarrierCount, kU32, {negatedIf(countsFalse, in.value(in.count() - 1))});
  return in.has(Modifier::Popc) ? count : binary(countsFalse ? Op::Eq : Op::Ne, count, 0);
}

}  // namespace

void buildCollective(const Operands& in) {
  switch (in.instruction.opcode()) {
    case Opcode::Shfl: return buildShuffle(in);
    case Opcode::Vote: return in.result(vote(in));
    case Opcode::Match: return buildMatch(in);
    case Opcode::Elect: return buildElection(in);
    case Opcode::Redux: return in.result(reduceAcrossWarp(in));
    case Opcode::BarRed: return in.result(reduceAcrossBlock(in));
    case Opcode::BarSync: in.out.add(Op::Barrier, kVoid, {}); return;
    case Opcode::BarWarp:
      in.out.add(Op::WarpBarrier, kVoid, {},
                 in.instruction.ordersOnlyShared ? Flags{Flag::Shared} : Flags{});
      return;
    default: return in.result(activeLanes(in));
  }
}

}  // namespace ptxvk::shader
