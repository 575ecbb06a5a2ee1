#pragma once

#include <algorithm>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

namespace ptxvk::runtime {

/// Values that are slow to make, each of which is made by the first thread that wants it. Past the
/// capacity, the one that was used longest ago is forgotten.
template <typename Key, typename Value>
class OnceMap {
 public:
  explicit OnceMap(size_t capacity) : capacity_(capacity) {}

  /// Null unless it has been made. This never waits for that.
  std::shared_ptr<Value> find(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(key);
    if (found == entries_.end()) return nullptr;
    found->second.lastUse = ++useCount_;
    return found->second.value;
  }

  /// If `make` throws, the next thread that wants the value tries again.
  template <typename Make>
  std::shared_ptr<Value> get(const Key& key, const Make& make) {
    std::unique_lock lock(mutex_);
    for (; !entries_.try_emplace(key).second; changed_.wait(lock)) {
      if (const std::shared_ptr<Value>& value = entries_.at(key).value) return value;
    }
    lock.unlock();
    std::shared_ptr<Value> value;
    try {
      value = make();
    } catch (...) {
      settle(key, nullptr);
      throw;
    }
    settle(key, value);
    return value;
  }

 private:
  struct Entry {
    /// Null while it is being made.
    std::shared_ptr<Value> value;
    uint64_t lastUse = 0;
  };

  void settle(const Key& key, std::shared_ptr<Value> value) {
    const std::lock_guard lock(mutex_);
    changed_.notify_all();
    if (value == nullptr) {
      entries_.erase(key);
      return;
    }
    entries_[key] = {std::move(value), ++useCount_};
    if (entries_.size() <= capacity_) return;
    entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) {
      return entry.second.value == nullptr ? UINT64_MAX : entry.second.lastUse;
    }));
  }

  const size_t capacity_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<Key, Entry> entries_;
  uint64_t useCount_ = 0;
};

}  // namespace ptxvk::runtime
