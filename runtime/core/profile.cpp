#include "runtime/core/profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "translator/demangle.h"

namespace ptxvk::runtime {
namespace {

constexpr uint32_t kSlots = 4096;

}  // namespace

Profile::Compilation::Compilation(Profile* profile, std::string_view kernel) : profile_(profile) {
  if (profile != nullptr) total_ = &profile->totalsOf(kernel).compiling;
}

Profile::Compilation::~Compilation() {
  if (profile_ == nullptr) return;
  const std::lock_guard lock(profile_->mutex_);
  *total_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

Profile::Profile(vulkan::Queue& queue) : queue_(queue), timestamps_(queue, kSlots) {}

Profile::Totals& Profile::totalsOf(std::string_view kernel) {
  const std::lock_guard lock(mutex_);
  return kernels_[std::string(kernel)];
}

void Profile::measure(std::string_view kernel, Cost cost, const std::function<void()>& record) {
  if (2 * pending_.size() == kSlots) queue_.finish();
  collect();
  const uint32_t slot = std::exchange(nextSlot_, (nextSlot_ + 2) % kSlots);
  timestamps_.record(slot);
  record();
  timestamps_.record(slot + 1);
  pending_.push_back({totalsOf(kernel), cost, slot, queue_.mark()});
}

void Profile::collect() {
  const uint64_t passed = queue_.progress();
  const std::lock_guard lock(mutex_);
  for (; !pending_.empty() && pending_.front().mark <= passed; pending_.pop_front()) {
    const auto& [totals, cost, slot, mark] = pending_.front();
    (cost == Cost::Running ? totals.running : totals.compiling) +=
        timestamps_.seconds(slot + 1) - timestamps_.seconds(slot);
    totals.launches += cost == Cost::Running ? 1 : 0;
  }
}

std::string Profile::report() {
  collect();
  const std::lock_guard lock(mutex_);
  std::vector<std::pair<std::string, Totals>> rows(kernels_.begin(), kernels_.end());
  std::ranges::stable_sort(rows, std::greater{}, [](const auto& row) {
    return std::pair(row.second.running, row.second.compiling);
  });
  std::string text = "launches  device ms  compile ms  kernel\n";
  for (const auto& [kernel, totals] : rows) {
    text += fmt::format("{:8} {:10.2f} {:11.1f}  {}\n", totals.launches, 1e3 * totals.running,
                        1e3 * totals.compiling, readableName(kernel));
  }
  return text;
}

}  // namespace ptxvk::runtime
