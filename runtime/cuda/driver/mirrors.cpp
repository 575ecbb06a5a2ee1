#include "runtime/cuda/driver/mirrors.h"

#include <algorithm>
#include <cstring>

namespace ptxvk::cuda {
namespace {

constexpr size_t kChunkBytes = 4096;

void carryChanges(const uint8_t* from, uint8_t* agreed, uint8_t* to, size_t size) {
  if (std::memcmp(from, agreed, size) == 0) return;
  for (size_t i = 0; i < size; ++i) {
    const uint8_t now = from[i];
    if (now != agreed[i]) to[i] = agreed[i] = now;
  }
}

}  // namespace

Mirror::Mirror(std::span<uint8_t> original, uint8_t* copy)
    : original_(original), copy_(copy), agreed_(original.begin(), original.end()) {
  std::ranges::copy(agreed_, copy_);
}

void Mirror::reconcile() {
  const std::lock_guard lock(mutex_);
  for (size_t at = 0; at < agreed_.size(); at += kChunkBytes) {
    const size_t size = std::min(kChunkBytes, agreed_.size() - at);
    carryChanges(copy_ + at, &agreed_[at], &original_[at], size);
    carryChanges(&original_[at], &agreed_[at], copy_ + at, size);
  }
}

bool Mirrors::reconcile() {
  std::erase_if(all, [](const std::weak_ptr<Mirror>& entry) {
    const std::shared_ptr<Mirror> mirror = entry.lock();
    if (mirror) mirror->reconcile();
    return !mirror;
  });
  return !all.empty();
}

}  // namespace ptxvk::cuda
