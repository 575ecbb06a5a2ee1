#include "tools/compare/verdict.h"

#include <algorithm>

#include "tools/compare/records.h"
#include "tools/compare/replay.h"

namespace ptxvk::compare {
namespace {

namespace suite = runtime::suite;
using runtime::Bytes;

/// What a device holds and should hold, for each of a replay's resources.
struct Sides {
  const std::vector<Bytes>& found;
  std::vector<Bytes> expected;
};

/// The replay is slow, so it is made only if some bits differ whose type is not known.
std::vector<Fields> typesOf(const Replay& replay, const Sides& sides) {
  for (size_t i = 0; i < sides.found.size(); ++i) {
    if (!isUntyped(replay.testCase, replay.resources[i]) || sides.found[i] == sides.expected[i])
      continue;
    std::vector<Fields> all = replay.run(reference::Order::Forward, sides.found).fields;
    for (Fields& fields : all) fields.roundingBounds.clear();
    return all;
  }
  return std::vector<Fields>(sides.found.size());
}

bool mayUseAtomics(const runtime::Program& program, const std::string& kernel) {
  bool uses = false;
  for (const ir::Function& function : program.module().functions) {
    if (function.isKernel && function.name != kernel) continue;
    ir::forEachInstruction(function, [&](const ir::Instruction& i) {
      uses |= i.form->family == ir::Family::Atomic || i.is(ir::Opcode::Sured);
    });
  }
  return uses;
}

/// Runs the launch backwards. `forward` is what the reference gave the first time.
void weighOrder(const Replay& replay, const Sides& sides, const std::vector<Bytes>& forward,
                std::vector<Fields> fields, std::vector<Difference>& differences) {
  Replay::Result reversed = replay.run(reference::Order::Reversed, sides.found);
  if (reversed.after.empty()) return;
  std::vector<Reordered> reordered;
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i].roundingBounds = std::move(reversed.fields[i].roundingBounds);
    if (reversed.after[i] == forward[i]) continue;
    reordered.push_back({replay.resources[i], fields[i], forward[i], reversed.after[i],
                         sides.expected[i], sides.found[i]});
  }
  alignRecords(reordered);
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!differences[i].fails()) continue;
    const suite::Expectation& resource = replay.resources[i];
    const auto moved = std::ranges::find(reordered, &resource,
                                         [](const Reordered& buffer) { return &buffer.resource; });
    const bool dependsOnOrder = moved != reordered.end();
    const Bytes& found = dependsOnOrder ? moved->found : sides.found[i];
    if (findDifference(resource, found, sides.expected[i], fields[i]).wrong == 0) {
      differences[i].order = Order::Explains;
    } else if (dependsOnOrder) {
      differences[i].order = Order::LeavesUndecided;
    }
  }
}

std::vector<Difference> findDifferences(const Replay& replay, const Sides& sides,
                                        const std::vector<Fields>& fields) {
  std::vector<Difference> all;
  for (size_t i = 0; i < fields.size(); ++i) {
    const suite::Expectation& resource = replay.resources[i];
    all.push_back(findDifference(resource, sides.found[i], sides.expected[i], fields[i]));
  }
  return all;
}

}  // namespace

std::vector<Difference> judgeResults(const suite::Case& testCase, suite::CaseRun& run) {
  std::vector<Bytes> results = run.results();
  std::vector<suite::Expectation> resources;
  std::vector<Bytes> found;
  Sides sides{found};
  for (size_t i = 0; i < results.size(); ++i) {
    if (!testCase.expectations[i].reference) continue;
    sides.expected.push_back(resources.emplace_back(testCase.expectations[i]).reference->load());
    found.push_back(std::move(results[i]));
  }
  const Replay replay{testCase,  run.executor().program().source(),
                      resources, testCase.launches,
                      nullptr,   run.executor().announce};
  return findDifferences(replay, sides, typesOf(replay, sides));
}

std::vector<Difference> judgeLaunch(const Lockstep& lockstep, const Lockstep::Side* reference) {
  const Lockstep::Side& replayed = reference == nullptr ? lockstep.own() : *reference;
  const suite::Executor& executor = replayed.run.executor();
  const suite::Launch& launch = replayed.testCase.launches[lockstep.latest()];
  const Replay replay{replayed.testCase,
                      executor.program().source(),
                      lockstep.resources(),
                      {&launch, 1},
                      reference == nullptr ? nullptr : &reference->before,
                      executor.announce};
  Sides sides{lockstep.own().after};
  for (size_t i = 0; i < sides.found.size(); ++i) sides.expected.push_back(lockstep.expectedOf(i));
  std::vector<Fields> fields = typesOf(replay, sides);
  std::vector<Difference> all = findDifferences(replay, sides, fields);
  if (reference != nullptr && std::ranges::any_of(all, &Difference::fails) &&
      mayUseAtomics(executor.program(), launch.kernel))
    weighOrder(replay, sides, reference->after, std::move(fields), all);

  std::vector<Difference> changed;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!lockstep.hasChanged(i)) continue;
    all[i].kernel = lockstep.own().testCase.launches[lockstep.latest()].kernel;
    all[i].launch = lockstep.latest() + 1;
    changed.push_back(std::move(all[i]));
  }
  return changed;
}

}  // namespace ptxvk::compare
