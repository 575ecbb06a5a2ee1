#include "tools/compare/replay.h"

#include <algorithm>
#include <chrono>

#include "runtime/core/error.h"
#include "runtime/suite/case_run.h"
#include "tools/compare/stored_types.h"
#include "tools/compare/sums.h"

namespace ptxvk::compare {
namespace {

namespace suite = runtime::suite;
using ir::Type;

/// Well within the time after which a case fails as endless.
constexpr std::chrono::seconds kPatience(30);

void setField(std::vector<Type>& types, uint64_t offset, uint32_t size, Type type) {
  // What is left of a wider field is only bytes.
  for (uint64_t at = offset - std::min<uint64_t>(offset, 7); at < offset; ++at) {
    if (types[at] != Type::None && at + ir::sizeOf(types[at]) > offset) types[at] = Type::None;
  }
  for (uint32_t i = 0; i < size; ++i)
    types[offset + i] = i % ir::sizeOf(type) == 0 ? type : Type::None;
}

class Observer {
 public:
  Observer(const Replay& replay, const std::vector<runtime::Bytes>& found)
      : replay_(replay), found_(found), fields_(found.size()) {
    for (size_t i = 0; i < found.size(); ++i) {
      if (isUntyped(replay.testCase, replay.resources[i])) fields_[i].types.resize(found[i].size());
    }
  }

  void start(suite::CaseRun& run) {
    for (size_t i = 0; i < replay_.resources.size(); ++i) {
      const suite::Expectation& resource = replay_.resources[i];
      if (resource.isImage) continue;
      starts_[resource.isVariable ? run.executor().addressOf(resource.name)
                                  : run.pointerTo(resource.name)] = i;
    }
  }

  void observe(const reference::Access& access) {
    if (++accessCount_ % 65536 == 0 && std::chrono::steady_clock::now() > deadline_)
      throw runtime::KernelError("the replay takes too long");
    if (starts_.empty()) return;
    sums_.observe(access);
    if (access.use == reference::Use::Read) return;
    const auto [fields, offset] = find(access.address, access.size);
    if (fields != nullptr && !fields->types.empty())
      setField(fields->types, offset, access.size, types_.of(access));
  }

  /// Words that no store has reached must not change, unless the replay has stopped early.
  std::vector<Fields> finish(bool isComplete) && {
    sums_.forEachBound([&](uint64_t address, double bound) {
      if (const auto [fields, offset] = find(address, 1); fields != nullptr)
        fields->roundingBounds[offset] = bound;
    });
    for (Fields& fields : fields_) {
      std::vector<Type>& types = fields.types;
      for (size_t at = 0; at + 4 <= types.size(); at += ir::sizeOf(fields.typeAt(at, Type::U8))) {
        if (at % 4 == 0 && std::count(&types[at], &types[at] + 4, Type::None) == 4)
          types[at] = isComplete ? Type::U32 : Type::B32;
      }
    }
    return std::move(fields_);
  }

 private:
  std::pair<Fields*, uint64_t> find(uint64_t address, uint64_t size) {
    const auto after = starts_.upper_bound(address);
    if (after == starts_.begin()) return {};
    const auto [start, index] = *std::prev(after);
    if (address - start + size > found_[index].size()) return {};
    return {&fields_[index], address - start};
  }

  const Replay& replay_;
  const std::vector<runtime::Bytes>& found_;
  const std::chrono::steady_clock::time_point deadline_ =
      std::chrono::steady_clock::now() + kPatience;
  uint64_t accessCount_ = 0;
  /// Each resource's index, by its address.
  std::map<uint64_t, size_t> starts_;
  std::vector<Fields> fields_;
  StoredTypes types_;
  AtomicSums sums_;
};

}  // namespace

bool isUntyped(const suite::Case& testCase, const suite::Expectation& resource) {
  const bool isCapture = std::ranges::any_of(
      testCase.buffers, [](const auto& entry) { return entry.second.address.has_value(); });
  constexpr ir::TypeSet kGuesses{Type::F32, Type::U32, Type::U8};
  return !resource.isImage && !resource.hasWideReference &&
         (ir::kindOf(resource.type) == ir::TypeKind::Bits ||
          (isCapture && kGuesses.has(resource.type)));
}

Replay::Result Replay::run(reference::Order order, const std::vector<runtime::Bytes>& found) const {
  // What kernels print has been shown once already.
  static std::FILE* const kNowhere = std::fopen("/dev/null", "w");
  Observer observer(*this, found);
  std::unique_ptr<suite::Executor> executor = reference::makeExecutor(
      {.order = order,
       .observe = [&](const reference::Access& access) { observer.observe(access); },
       .output = kNowhere});
  executor->announce = announce;
  std::vector<runtime::Bytes> after;
  const auto work = [&](suite::CaseRun& run) {
    if (before == nullptr) run.launch({testCase.launches.data(), launches.data()});
    for (size_t i = 0; before != nullptr && i < resources.size(); ++i)
      run.write(resources[i], (*before)[i]);
    observer.start(run);
    run.launch(launches);
    for (const suite::Expectation& resource : resources) after.push_back(run.read(resource));
  };
  const bool isComplete = suite::Runner(std::move(executor)).with(testCase, work, &source).empty();
  if (!isComplete) after.clear();
  return {std::move(observer).finish(isComplete), std::move(after)};
}

}  // namespace ptxvk::compare
