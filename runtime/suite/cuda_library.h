#pragma once

#include <dlfcn.h>
#include <fmt/format.h>

#include <unordered_map>

#include "runtime/core/error.h"

namespace ptxvk::runtime::suite {

/// NVIDIA's driver, whose functions are called by name. A failure is an `InputError`.
class CudaLibrary {
 public:
  // It is never closed, since it runs threads of its own.
  CudaLibrary() : library_(dlopen("libcuda.so.1", RTLD_NOW)) {
    if (library_ == nullptr)
      throw InputError(fmt::format("the device 'cuda' needs NVIDIA's driver: {}", dlerror()));
  }

  /// Null if the driver has no such function.
  void* addressOf(const char* name) {
    void*& function = functions_[name];
    if (function == nullptr) function = dlsym(library_, name);
    return function;
  }

  /// Each argument must have its parameter's width. Returns CUDA's result, or `kNotFound`.
  template <typename... Arguments>
  int attempt(const char* name, Arguments... arguments) {
    void* const function = addressOf(name);
    if (function == nullptr) return kNotFound;
    return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  template <typename... Arguments>
  void operator()(const char* name, Arguments... arguments) {
    const int result = attempt(name, arguments...);
    if (result == 0) return;
    const char* meaning = nullptr;
    attempt("cuGetErrorString", result, &meaning);
    throw InputError(fmt::format("{} failed: {} ({})", name,
                                 meaning == nullptr ? "unknown error" : meaning, result));
  }

  /// For a function whose first parameter receives its result.
  template <typename Result, typename... Arguments>
  Result get(const char* name, Arguments... arguments) {
    Result result{};
    (*this)(name, &result, arguments...);
    return result;
  }

 private:
  /// CUDA's number for a name that it lacks.
  static constexpr int kNotFound = 500;

  void* library_;
  std::unordered_map<std::string_view, void*> functions_;
};

}  // namespace ptxvk::runtime::suite
