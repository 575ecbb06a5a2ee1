#pragma once

#include <functional>
#include <span>

#include "ptxvk.h"
#include "runtime/compile/program.h"
#include "runtime/core/options.h"

// What the functions of the C API share: errors, and the reading of their arguments.
namespace ptxvk::api {

/// Turns what `work` throws into a result and this thread's last error.
ptxvk_result guarded(const std::function<void()>& work) noexcept;

/// Throws `InputError` if the pointer is null.
void require(const void* pointer, std::string_view name);

template <typename T>
T& given(T* pointer, std::string_view name) {
  require(pointer, name);
  return *pointer;
}

std::string_view textOf(const char* text, std::string_view name);
std::span<const uint8_t> bytesAt(const void* data, size_t size);

runtime::Options optionsFrom(const ptxvk_options* options);

/// One for each module that the source holds.
std::vector<runtime::Program> programsIn(const ptxvk_source* sources, size_t count, bool links);

}  // namespace ptxvk::api
