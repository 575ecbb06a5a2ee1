// The driver's undocumented tables of functions, through which NVIDIA's own runtimes and PhysX load
// modules and keep state.
#include <fmt/ranges.h>

#include <algorithm>

#include "runtime/cuda/driver/call.h"
#include "runtime/cuda/log.h"

namespace ptxvk::cuda {
namespace {

/// Fills the slots whose purpose is unknown. Their arguments are unknown too, so on 32-bit Windows
/// this may leave the stack wrong and crash the caller.
Result CUDAAPI unknownSlot() {
  logProblem("the program has called a slot of an export table that is not supported");
  return Result::NotSupported;
}

Result CUDAAPI loadWrapper(Handle* module, const void* wrapper) {
  return cuModuleLoadData(module, wrapper);
}

Result CUDAAPI loadWrapperWithOptions(Handle* module, const void* wrapper, void*, void*, unsigned) {
  return cuModuleLoadData(module, wrapper);
}

Result CUDAAPI loadFatBinary(const void* image, Handle* module, void*, void*, unsigned) {
  return cuModuleLoadData(module, image);
}

// A runtime compares this with the current context, and retains it separately if it wants it.
Result CUDAAPI getPrimaryContext(Handle* context, int device) {
  return serve([&](Call& call) {
    call.checkDevice(device);
    at(context) = kPrimary;
  });
}

Result CUDAAPI forgetFatBinary(const void*) { return Result::Success; }

/// NVIDIA's profilers set flags in these. With zeros, a runtime reports nothing to them.
template <size_t Count>
Result CUDAAPI getCallbackFlags(void** flags, size_t* count) {
  static std::array<uint32_t, Count> zeros{};
  *flags = zeros.data();
  *count = Count;
  return Result::Success;
}

Result CUDAAPI putValue(Handle context, void* key, void* value,
                        decltype(ContextValue::destroy) destroy) {
  return serve([&](Call& call) { call.context(context).values[key] = {value, destroy}; });
}

Result CUDAAPI deleteValue(Handle context, void* key) {
  return serve([&](Call& call) { call.context(context).values.erase(key); });
}

// A runtime starts by asking for what is not there yet, so a failure is not logged.
Result CUDAAPI getValue(void** value, Handle context, void* key) {
  return serve([&](Call& call) {
    at(value) = nullptr;
    const auto& contexts = call.driver.contexts;
    const auto owner = contexts.find(context == Handle{} ? ContextStack::get().top() : context);
    if (owner == contexts.end()) throw Failure{Result::InvalidContext};
    const auto found = owner->second.values.find(key);
    if (found == owner->second.values.end()) throw Failure{Result::InvalidHandle};
    *value = found->second.value;
  });
}

Result CUDAAPI createRuntimesContext(Handle* context, unsigned flags, int device) {
  return cuCtxCreate_v2(context, flags, device);
}

Result CUDAAPI makeRecord(Handle* record, uintptr_t, uintptr_t data) {
  return serve(
      [&](Call& call) { call.driver.records[at(record) = call.driver.newHandle()] = data; });
}

Result CUDAAPI freeRecord(Handle record, uintptr_t* data) {
  return serve([&](Call& call) {
    const auto node = call.driver.records.extract(record);
    require(!node.empty(), "there is no such record", Result::InvalidHandle);
    if (data != nullptr) *data = node.mapped();
  });
}

struct Slot {
  template <typename Function>
  Slot(size_t position, Function* served)
      : index(position), function(reinterpret_cast<uintptr_t>(served)) {}

  size_t index;
  uintptr_t function;
};

using Table = std::vector<uintptr_t>;

/// Builds a table. Slot 0 holds the table's size in bytes, unless `slots` puts a function there.
Table tableOf(size_t length, std::initializer_list<Slot> slots) {
  Table table(length, reinterpret_cast<uintptr_t>(&unknownSlot));
  table[0] = length * sizeof(uintptr_t);
  for (const Slot& slot : slots) table[slot.index] = slot.function;
  return table;
}

/// The tables, keyed by their ids in hexadecimal. They are never destroyed, because NVIDIA's
/// runtimes still call them while the process is ending.
const std::map<std::string_view, Table>& tables() {
  static const auto& all = *new std::map<std::string_view, Table>{
      {"6BD5FB6C5BF4E74A8987D93912FD9DF9", tableOf(13, {{1, loadWrapper},
                                                        {2, getPrimaryContext},
                                                        {6, loadWrapperWithOptions},
                                                        {7, forgetFatBinary},
                                                        {8, loadFatBinary}})},
      {"A094798C2E742E7493F20800200C0A66",
       tableOf(7, {{2, getCallbackFlags<1024>}, {6, getCallbackFlags<14>}})},
      {"42D85A8123F6CB478298F6E78A3AECDC", tableOf(4, {})},
      {"C693336E1121DF11A8C368F355D89593",
       tableOf(4, {{0, putValue}, {1, deleteValue}, {2, getValue}})},
      {"0CA50B8C1004929A89A7D0DF10E77286", tableOf(2, {{1, createRuntimesContext}})},
      {"195BCBF4D67D024AACC51D29CEA631AE", tableOf(3, {{1, makeRecord}, {2, freeRecord}})}};
  return all;
}

/// NVIDIA's newer runtimes use the first of these tables to check that the driver is NVIDIA's. CUDA
/// 13's runtime gives up even earlier, when it does not get the second.
constexpr std::string_view kProofTables[] = {"D4082055BDE6704B8D34BA123C66E1F2",
                                             "263E88607CD2614392F6BBD5006DFA7E"};

#ifdef _WIN32
constexpr std::string_view kProofRemedy =
    "ptxvk has a stand-in for the runtime of CUDA 9.2, and none for later ones";
#else
constexpr std::string_view kProofRemedy =
    "Rebuild the program with 'nvcc -cudart shared' and no RPATH to NVIDIA's libcudart, so that "
    "it gets ptxvk's";
#endif

}  // namespace

extern "C" Result CUDAAPI cuGetExportTable(const void** table, const void* id) try {
  at(table) = nullptr;
  const std::span<const uint8_t, 16> bytes(&at(static_cast<const uint8_t*>(id)), 16);
  const std::string name = fmt::format("{:02X}", fmt::join(bytes, ""));
  if (const auto found = tables().find(name); found != tables().end()) {
    *table = found->second.data();
    return Result::Success;
  }
  if (std::ranges::count(kProofTables, name) != 0) {
    throw Failure{Result::NotSupported,
                  fmt::format("the program has a CUDA runtime of NVIDIA's that runs only on "
                              "NVIDIA's driver. {}",
                              kProofRemedy)};
  }
  throw Failure{Result::InvalidValue,
                fmt::format("there is no table {}; most callers go on without it", name)};
} catch (...) {
  return resultOfException("cuGetExportTable");
}

}  // namespace ptxvk::cuda
