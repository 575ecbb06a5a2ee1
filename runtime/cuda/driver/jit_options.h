#pragma once

#include <algorithm>
#include <bit>

#include "runtime/cuda/driver/call.h"

namespace ptxvk::cuda {

/// Handles the options for loading or linking PTX. Only those that ask for logs matter here,
/// because the others tune NVIDIA's compiler.
class JitOptions {
 public:
  JitOptions(unsigned count, const int* keys, void** values) {
    require(count == 0 || (keys != nullptr && values != nullptr), "the options are null");
    const auto find = [&](int key) {
      const int* found = std::find(keys, keys + count, key);
      return found == keys + count ? nullptr : &values[found - keys];
    };
    Log(find(kInfoLog), find(kInfoLogSize)).write("");
    errors_ = Log(find(kErrorLog), find(kErrorLogSize));
    errors_.write("");
    // Report a compile time of 0, because loading compiles nothing.
    if (void** time = find(kWallTime)) *time = nullptr;
  }

  /// Runs `work`. If that fails, the reason is written to the caller's error log.
  template <typename Work>
  void logging(const Work& work) const {
    try {
      work();
    } catch (const Failure& failure) {
      errors_.write(failure.reason);
      throw;
    }
  }

 private:
  enum Key : int { kWallTime = 2, kInfoLog, kInfoLogSize, kErrorLog, kErrorLogSize };

  class Log {
   public:
    Log() = default;
    Log(void** buffer, void** size) : size_(size) {
      if (buffer == nullptr || size == nullptr || *buffer == nullptr) return;
      text_ = static_cast<char*>(*buffer);
      room_ = static_cast<unsigned>(reinterpret_cast<uintptr_t>(*size));
    }

    void write(std::string_view text) const {
      if (room_ == 0) return;
      const size_t length = text.copy(text_, room_ - 1);
      text_[length] = '\0';
      *size_ = std::bit_cast<void*>(length);
    }

   private:
    char* text_ = nullptr;
    unsigned room_ = 0;
    void** size_ = nullptr;
  };

  Log errors_;
};

}  // namespace ptxvk::cuda
