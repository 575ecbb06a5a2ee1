#include "tools/compare/reference/paths.h"

#include <algorithm>

namespace ptxvk::reference {
namespace {

using State = Path::State;

bool isHeadingFor(const Path& path, const Join* join) {
  const Join* own = path.join.get();
  if (own == join) return path.state != State::AtJoin;
  while (own != nullptr && own != join) own = own->outer.get();
  return own == join;
}

bool cameTheSameWay(const Frame* a, const Frame* b) {
  for (; a != b; a = a->caller.get(), b = b->caller.get()) {
    if (a->depth != b->depth || a->call != b->call || &a->routine != &b->routine) return false;
  }
  return true;
}

std::shared_ptr<const Join> commonJoin(std::shared_ptr<const Join> a,
                                       std::shared_ptr<const Join> b) {
  while (a != b) {
    if (a == nullptr || b == nullptr) return nullptr;
    std::shared_ptr<const Join>& inner = a->nesting > b->nesting ? a : b;
    inner = std::shared_ptr(inner->outer);
  }
  return a;
}

/// Makes one path of all that wait where `path` does, and sends it on.
void leaveJoin(std::list<Path>& paths, Path& path) {
  paths.remove_if([&](const Path& other) {
    if (&other == &path || other.state != State::AtJoin || other.join != path.join) return false;
    path.lanes |= other.lanes;
    return true;
  });
  path.join = std::shared_ptr(path.join->outer);
  path.state = State::Running;
}

}  // namespace

uint32_t Paths::liveLanes() const {
  uint32_t lanes = 0;
  for (const Path& path : all) lanes |= path.lanes;
  return lanes;
}

Path* Paths::firstRunning() {
  const auto found = std::ranges::find(all, State::Running, &Path::state);
  return found == all.end() ? nullptr : &*found;
}

Path& Paths::split(Path& path, uint32_t lanes, StepIndex join) {
  const uint32_t depth = path.frame->depth;
  // Each turn of a loop may lose lanes to the same join.
  bool isKnown = join == kNoStep;
  if (path.join != nullptr) isKnown |= path.join->step == join && path.join->callDepth == depth;
  if (!isKnown) {
    const uint32_t nesting = path.join == nullptr ? 0 : path.join->nesting + 1;
    path.join = std::make_shared<const Join>(Join{join, depth, nesting, path.join});
  }
  path.lanes &= ~lanes;
  Path& other = all.emplace_back(path);
  other.lanes = lanes;
  return other;
}

void Paths::completeJoins() {
  for (Path& path : all) {
    const auto isAwaited = [&](const Path& other) { return isHeadingFor(other, path.join.get()); };
    if (path.state == State::AtJoin && std::ranges::none_of(all, isAwaited)) leaveJoin(all, path);
  }
}

void Paths::uniteTwins() {
  for (Path& path : all) {
    if (path.state != State::Running) continue;
    all.remove_if([&](const Path& other) {
      if (&other == &path || other.state != State::Running || other.next != path.next ||
          !cameTheSameWay(path.frame.get(), other.frame.get()))
        return false;
      path.lanes |= other.lanes;
      path.join = commonJoin(path.join, other.join);
      return true;
    });
  }
}

bool Paths::giveUpConvergence() {
  Path* innermost = nullptr;
  for (Path& path : all) {
    if (path.waiting != 0 && path.waiting != path.lanes) {
      split(path, path.lanes & ~path.waiting, path.next + 1).letThrough(UINT32_MAX);
      return true;
    }
    if (path.state == State::AtJoin &&
        (innermost == nullptr || path.join->nesting > innermost->join->nesting))
      innermost = &path;
  }
  if (innermost != nullptr) leaveJoin(all, *innermost);
  return innermost != nullptr;
}

void Paths::rotate() {
  const auto first = std::ranges::find(all, State::Running, &Path::state);
  if (first != all.end()) all.splice(all.end(), all, first);
}

}  // namespace ptxvk::reference
