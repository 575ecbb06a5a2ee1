#pragma once

#include <atomic>
#include <functional>
#include <utility>

#include "vulkan/device.h"

namespace ptxvk::test {

/// Shows `observe` the arguments of each call of one Vulkan function, for as long as it lives.
template <auto Member, typename = decltype(Member)>
class Hook;

template <auto Member, typename Result, typename... Arguments>
class Hook<Member, Result (*VolkDeviceTable::*)(Arguments...)> {
 public:
  explicit Hook(const vulkan::Device& device, std::function<void(Arguments...)> observe = {})
      : table_(const_cast<VolkDeviceTable&>(device.table())), observe_(std::move(observe)) {
    current_ = this;
    real_ = std::exchange(table_.*Member, [](Arguments... arguments) {
      ++current_->count;
      if (current_->observe_) current_->observe_(arguments...);
      return current_->real_(arguments...);
    });
  }
  Hook(const Hook&) = delete;
  Hook& operator=(const Hook&) = delete;
  ~Hook() { table_.*Member = real_; }

  std::atomic<size_t> count = 0;

 private:
  static inline Hook* current_ = nullptr;
  VolkDeviceTable& table_;
  std::function<void(Arguments...)> observe_;
  Result (*real_)(Arguments...) = nullptr;
};

}  // namespace ptxvk::test
