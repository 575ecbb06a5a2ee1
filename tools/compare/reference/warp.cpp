#include "tools/compare/reference/warp.h"

#include <fmt/format.h>

#include "tools/compare/reference/calls.h"
#include "tools/compare/reference/collectives.h"

namespace ptxvk::reference {
namespace {

using ir::Family;
using ir::Modifier;
using ir::Opcode;
using State = Path::State;

constexpr uint32_t kStepsPerTurn = 1024;
/// After so many, a loop may be a wait that also writes memory.
constexpr uint32_t kPatienceInTurns = 256;
constexpr uint32_t kBarriers = 16;

/// The lanes that a thread expects at a collective instruction, or nothing if it takes any.
std::optional<uint32_t> membersOf(const Thread& thread) {
  const Step& step = thread.step;
  if (step.family == Family::Matrix) return UINT32_MAX;
  if (!step.has(Modifier::Sync)) return std::nullopt;
  return static_cast<uint32_t>(thread.read(step.sources.back()));
}

bool canMeet(const Step& a, const Step& b) {
  if (&a == &b) return true;
  return a.family == Family::Warp && a.has(Modifier::Sync) && a.opcode == b.opcode &&
         a.modifiers == b.modifiers && a.types == b.types;
}

}  // namespace

Warp::Warp(BlockState& block, uint32_t index, uint32_t lanes)
    : state_{block, index}, isLockstep_(block.launch.device.module.architecture < 70) {
  paths_.all.push_back({lanes, enterKernel(state_, lanes)});
}

Progress Warp::run() {
  poll_ = {};
  isSpinning_ = false;
  uint32_t steps = 0;
  while (steps < kStepsPerTurn && !isSpinning_) {
    Path* path = paths_.firstRunning();
    if (path == nullptr) {
      if (paths_.giveUpConvergence()) continue;
      return steps == 0 ? Progress::Waiting : Progress::Running;
    }
    bool goesOn = true;
    for (; goesOn && steps < kStepsPerTurn && !isSpinning_; ++steps) goesOn = advance(*path);
    if (goesOn) continue;
    holdMeetings();
    paths_.completeJoins();
  }
  if (!isLockstep_) {
    longTurns_ = paths_.all.size() > 1 ? longTurns_ + 1 : 0;
    paths_.rotate();
    if (isSpinning_ || longTurns_ > kPatienceInTurns) {
      paths_.giveUpConvergence();
      longTurns_ = 0;
    }
  }
  return isSpinning_ ? Progress::Spinning : Progress::Running;
}

bool Warp::advance(Path& path) {
  if (path.hasReachedJoin()) {
    path.state = State::AtJoin;
    return false;
  }
  Launch& launch = state_.block.launch;
  if (++launch.steps - launch.stepsAtLastFinish > launch.device.settings.stepLimit) {
    threadOf(path, firstLane(path.lanes))
        .fail(fmt::format("no block has finished in {} steps; the kernel may never end",
                          launch.device.settings.stepLimit));
  }
  const Step& step = path.step();
  switch (step.kind) {
    case Step::Kind::Instruction: break;
    case Step::Kind::Jump: path.next = step.targets[0]; return true;
    case Step::Kind::Branch:
    case Step::Kind::Table: branch(path); return true;
    case Step::Kind::Return:
      leaveCall(state_, *path.frame, path.lanes);
      path.next = path.frame->call + 1;
      path.frame = std::shared_ptr(path.frame->caller);
      return true;
    case Step::Kind::Exit:
      paths_.all.remove_if([&](const Path& other) { return &other == &path; });
      return false;
  }

  const auto passesGuard = [&](uint32_t lane) {
    return threadOf(path, lane).read(*step.guard) != 0;
  };
  const uint32_t lanes = step.guard ? lanesWhere(path.lanes, passesGuard) : path.lanes;
  if (lanes == 0) {
    ++path.next;
  } else if (step.is(Opcode::Call)) {
    call(path, lanes);
  } else if (step.family == Family::Barrier || step.family == Family::Warp ||
             step.family == Family::Matrix) {
    path.state = step.family == Family::Barrier ? State::AtBarrier : State::AtMeeting;
    path.waiting = lanes;
    return false;
  } else {
    execute(path, lanes);
    ++path.next;
  }
  return true;
}

Path& Warp::split(Path& path, uint32_t lanes) {
  if (isLockstep_) state_.block.races.synchronize(state_.index, path.lanes);
  return paths_.split(path, lanes, path.step().join);
}

void Warp::branch(Path& path) {
  const Step& step = path.step();
  std::array<StepIndex, kWarpSize> targets;
  forEachLane(path.lanes, [&](uint32_t lane) {
    const Thread thread = threadOf(path, lane);
    const uint64_t selector = thread.read(step.sources[0]);
    const uint64_t index = step.kind == Step::Kind::Table ? selector : 1 - selector;
    if (index >= step.targets.size())
      thread.fail(fmt::format("the index {} is past the last of the branch's targets", index));
    targets[lane] = step.targets[index];
  });
  while (true) {
    const StepIndex target = targets[lastLane(path.lanes)];
    const uint32_t lanes =
        lanesWhere(path.lanes, [&](uint32_t lane) { return targets[lane] == target; });
    const bool isLast = lanes == path.lanes;
    (isLast ? path : split(path, lanes)).next = target;
    if (isLast) return;
  }
}

void Warp::call(Path& path, uint32_t lanes) {
  if (lanes != path.lanes) ++split(path, path.lanes & ~lanes).next;
  const auto calleeOf = [&](uint32_t lane) {
    return threadOf(path, lane).read(path.step().sources[0]);
  };
  const uint64_t callee = calleeOf(firstLane(lanes));
  const uint32_t others =
      lanesWhere(lanes, [&](uint32_t lane) { return calleeOf(lane) != callee; });
  if (others != 0) split(path, others);
  if (std::shared_ptr<const Frame> frame = enterCall(state_, path.frame, path.next, path.lanes)) {
    path.frame = std::move(frame);
    path.next = 0;
  } else {
    ++path.next;
  }
}

void Warp::notePoll(const Thread& thread) {
  const Poll poll{&thread.step, thread.read(thread.step.sources[0]), thread.launch().changes};
  if (poll_.step == nullptr || poll_.changes != poll.changes) {
    poll_ = poll;
  } else if (poll_.step == poll.step && poll_.address == poll.address) {
    isSpinning_ = true;
  }
}

void Warp::execute(const Path& path, uint32_t lanes) {
  const Step& step = path.step();
  const auto forEachThread = [&](auto perform) {
    Values in;
    Values out;
    // Some instructions look at these before they know whether they have so many sources.
    in[1] = in[2] = 0;
    const auto visit = [&](uint32_t lane) {
      const Thread thread{state_, *path.frame, step, lane};
      thread.readSources(in);
      perform(thread, in, out);
      thread.writeResults(out);
    };
    const bool isAtomic = step.family == Family::Atomic || step.is(Opcode::Sured);
    isAtomic&& state_.block.launch.device.settings.order == Order::Reversed
        ? forEachLaneDownward(lanes, visit)
        : forEachLane(lanes, visit);
  };
  if (step.evaluate != nullptr)
    return forEachThread(
        [&](const Thread&, const Values& in, Values& out) { step.evaluate(step, in, out); });
  if (step.family == Family::Carry) {
    return forEachThread([&](const Thread& thread, const Values& in, Values& out) {
      evaluateCarry(step, in, out, state_.carries[thread.lane]);
    });
  }
  if (step.family == Family::Image) return forEachThread(executeImage);
  const Thread first = threadOf(path, firstLane(lanes));
  if (step.is(Opcode::Trap)) first.fail("executed 'trap'");

  RaceDetector& races = state_.block.races;
  constexpr ir::ModifierSet kFencing{Modifier::Acquire, Modifier::Release, Modifier::AcqRel};
  const bool isMemoryBarrier = step.family == Family::MemoryBarrier;
  if (step.is(Opcode::Fence) || isMemoryBarrier || step.modifiers.hasAny(kFencing))
    races.fence(state_.index, lanes);
  races.beginInstruction(isLockstep_ ? path.lanes : 0);
  if (step.resultCount != 0 && (isStrong(step) || step.has(Modifier::Cv))) notePoll(first);
  forEachThread(isMemoryBarrier ? executeMemoryBarrier : executeAccess);
}

void Warp::holdMeetings() {
  std::array<Path*, kWarpSize> pathOf{};
  std::array<std::optional<uint32_t>, kWarpSize> members;
  uint32_t waiting = 0;
  for (Path& path : paths_.all) {
    if (path.state != State::AtMeeting) continue;
    waiting |= path.waiting;
    forEachLane(path.waiting, [&](uint32_t lane) {
      pathOf[lane] = &path;
      members[lane] = membersOf(threadOf(path, lane));
    });
  }
  bool haveMet = false;
  while (waiting != 0) {
    const uint32_t first = firstLane(waiting);
    const bool takesAny = isLockstep_ || !members[first];
    const uint32_t lanes = lanesWhere(waiting, [&](uint32_t lane) {
      return members[lane] == members[first] &&
             (takesAny ? pathOf[lane] == pathOf[first]
                       : canMeet(pathOf[lane]->step(), pathOf[first]->step()));
    });
    waiting &= ~lanes;
    const uint32_t expected = members[first].value_or(lanes);
    if (const uint32_t strangers = lanes & ~expected; strangers != 0) {
      threadOf(*pathOf[firstLane(strangers)], firstLane(strangers))
          .fail(fmt::format("its lane is not in its member mask {:#x}", expected));
    }
    if (!takesAny && lanes != (expected & paths_.liveLanes())) continue;
    meet(lanes, pathOf);
    haveMet = true;
  }
  if (haveMet && !isLockstep_) paths_.uniteTwins();
}

void Warp::meet(uint32_t lanes, const std::array<Path*, kWarpSize>& pathOf) {
  Meeting meeting;
  meeting.lanes = lanes;
  forEachLane(lanes, [&](uint32_t lane) {
    meeting.threads[lane].emplace(threadOf(*pathOf[lane], lane)).readSources(meeting.in[lane]);
  });
  meeting.first().step.family == Family::Matrix ? executeMatrix(meeting)
                                                : executeWarpOperation(meeting);
  forEachLane(lanes, [&](uint32_t lane) {
    meeting.threads[lane]->writeResults(meeting.out[lane]);
    pathOf[lane]->letThrough(1U << lane);
  });
}

std::optional<Arrival> Warp::arrival() {
  std::optional<Arrival> result;
  bool agree = true;
  for (const Path& path : paths_.all) {
    if (path.state != State::AtBarrier || path.waiting != path.lanes) return std::nullopt;
    const Step& step = path.step();
    const bool hasCount = step.instruction->threadCount() != nullptr;
    forEachLane(path.lanes, [&](uint32_t lane) {
      const Thread thread = threadOf(path, lane);
      const auto barrier = static_cast<uint32_t>(thread.read(step.sources[0]));
      const auto count = static_cast<uint32_t>(hasCount ? thread.read(step.sources[1]) : 0);
      if (barrier >= kBarriers) thread.fail(fmt::format("there is no barrier {}", barrier));
      if (count % kWarpSize != 0)
        thread.fail(
            fmt::format("a barrier's thread count must be a multiple of 32, not {}", count));
      if (!result) result = Arrival{barrier, count, !step.is(Opcode::BarArrive)};
      agree &= barrier == result->barrier;
      if (step.is(Opcode::BarRed))
        ++(thread.read(step.sources.back()) != 0 ? result->ayes : result->noes);
    });
  }
  return agree ? result : std::nullopt;
}

void Warp::leaveBarrier(const Arrival& total) {
  for (Path& path : paths_.all) {
    const Step& step = path.step();
    const bool outcome = step.has(Modifier::And) ? total.noes == 0 : total.ayes != 0;
    forEachLane(step.is(Opcode::BarRed) ? path.lanes : 0, [&](uint32_t lane) {
      Values out;
      out[0] = step.has(Modifier::Popc) ? total.ayes : outcome ? 1 : 0;
      threadOf(path, lane).writeResults(out);
    });
    path.letThrough(path.lanes);
  }
  paths_.uniteTwins();
}

void Warp::failInDeadlock() {
  for (const Path& path : paths_.all) {
    if (path.state != State::AtMeeting) continue;
    const Thread thread = threadOf(path, firstLane(path.waiting));
    thread.fail(fmt::format("deadlock: not all the lanes of the mask {:#x} can reach a '{}'",
                            membersOf(thread).value_or(0), ir::spell(*thread.step.instruction)));
  }
  const Path& path = paths_.all.front();
  const Thread thread = threadOf(path, firstLane(path.lanes));
  thread.fail(
      fmt::format("deadlock: barrier {} can never fill", thread.read(thread.step.sources[0])));
}

}  // namespace ptxvk::reference
