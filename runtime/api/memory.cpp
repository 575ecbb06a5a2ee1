// Allocations in the pool, and copies.

#include <fmt/format.h>

#include "runtime/api/objects.h"
#include "runtime/core/error.h"

namespace ptxvk::api {

Place placeOf(ptxvk_context& context, ptxvk_pointer pointer, uint64_t size) {
  const auto fits = [&](ptxvk_pointer start, uint64_t length) {
    return size <= length && pointer - start <= length - size;
  };
  if (const auto next = context.allocations.upper_bound(pointer);
      next != context.allocations.begin()) {
    const auto& [start, memory] = *std::prev(next);
    if (fits(start, memory->size())) return {*memory, pointer - start};
  }
  for (const ptxvk_module& module : context.modules) {
    const auto next = module.variables.upper_bound(pointer);
    if (next == module.variables.begin()) continue;
    const auto [block, length] = std::prev(next)->second;
    if (fits(std::prev(next)->first, length)) return {*block, pointer - block->pointer(32)};
  }
  throw runtime::InputError(
      fmt::format("the {} bytes at {} are not within one allocation or variable", size, pointer));
}

}  // namespace ptxvk::api

using namespace ptxvk;
using namespace ptxvk::api;

ptxvk_result ptxvk_allocate(ptxvk_context* context, size_t size, ptxvk_pointer* pointer) {
  return guarded([&] {
    given(pointer, "pointer") = 0;
    auto memory =
        std::make_unique<runtime::Allocation>(given(context, "context").runtime.pool(), size);
    memory->clear();
    const auto start = static_cast<ptxvk_pointer>(memory->pointer(32));
    context->allocations.emplace(start, std::move(memory));
    *pointer = start;
  });
}

ptxvk_result ptxvk_free(ptxvk_context* context, ptxvk_pointer pointer) {
  return guarded([&] {
    if (given(context, "context").allocations.erase(pointer) == 0 && pointer != 0)
      throw runtime::InputError(fmt::format("{} is not the start of an allocation", pointer));
  });
}

uint64_t ptxvk_device_address(ptxvk_context* context, ptxvk_pointer pointer) {
  return context == nullptr || pointer == 0 ? 0 : context->runtime.pool().address() + pointer;
}

ptxvk_result ptxvk_write(ptxvk_context* context, ptxvk_pointer to, const void* data, size_t size) {
  return guarded([&] {
    const Place place = placeOf(given(context, "context"), to, size);
    place.memory.write(place.offset, bytesAt(data, size));
  });
}

ptxvk_result ptxvk_read(ptxvk_context* context, ptxvk_pointer from, void* data, size_t size) {
  return guarded([&] {
    const Place place = placeOf(given(context, "context"), from, size);
    if (size != 0) require(data, "data");
    context->runtime.queue().read(place.memory.region() + place.offset,
                                  {static_cast<uint8_t*>(data), size});
    context->runtime.synchronize();
  });
}
