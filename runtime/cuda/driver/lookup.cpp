// The functions that look up names: of results, and of other functions.
#include <string>

#include "runtime/cuda/driver_api.h"

#ifdef _WIN32
#include "runtime/windows/modules.h"
#else
#include <dlfcn.h>
#endif

namespace ptxvk::cuda {
namespace {

/// A function that has got a new interface since CUDA 4, and the version that brought it.
struct Revision {
  std::string_view name;
  int since;
  const char* suffix;
  /// For a caller of an earlier version.
  const char* earlierSuffix;
};

/// A function's latest revision comes first.
constexpr Revision kRevisions[] = {
    {"cuCtxCreate", 12050, "_v4", "_v3"},        {"cuCtxCreate", 11040, "_v3", "_v2"},
    {"cuCtxGetDevice", 13000, "_v2", ""},        {"cuCtxSynchronize", 13000, "_v2", ""},
    {"cuGetProcAddress", 12000, "_v2", ""},      {"cuMemAdvise", 12020, "_v2", ""},
    {"cuMemPrefetchAsync", 12020, "_v2", ""},    {"cuStreamGetCtx", 12050, "_v2", ""},
    {"cuTexRefSetAddress2D", 4010, "_v3", "_v2"}};

enum LookupStatus : int { kFound, kNoSuchSymbol };

void* exported(const std::string& name) {
#ifdef _WIN32
  return windows::exportOf(windows::ownModule(), name.c_str());
#else
  static void* const kSelf = [] {
    Dl_info self{};
    dladdr(&kRevisions, &self);
    return dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  }();
  // The search would go on into the libraries that this one needs.
  const bool isCudaName = name.size() > 2 && name.starts_with("cu") && name[2] <= 'Z';
  return isCudaName ? dlsym(kSelf, name.c_str()) : nullptr;
#endif
}

void* functionFor(const std::string& name, int version) {
  const char* suffix = nullptr;
  for (const Revision& revision : kRevisions) {
    if (revision.name != name) continue;
    if (version >= revision.since) return exported(name + revision.suffix);
    suffix = revision.earlierSuffix;
  }
  if (suffix != nullptr) return exported(name + suffix);
  void* second = exported(name + "_v2");
  return second != nullptr ? second : exported(name);
}

Result describe(Result result, const char* ResultInfo::*field, const char** text) {
  if (text == nullptr) return Result::InvalidValue;
  const ResultInfo* info = infoOf(result);
  *text = info != nullptr && info->driverName != nullptr ? info->*field : nullptr;
  return *text == nullptr ? Result::InvalidValue : Result::Success;
}

}  // namespace

extern "C" {

Result CUDAAPI cuGetErrorName(Result result, const char** name) {
  return describe(result, &ResultInfo::driverName, name);
}

Result CUDAAPI cuGetErrorString(Result result, const char** meaning) {
  return describe(result, &ResultInfo::meaning, meaning);
}

// The flags choose between kinds of default stream, which are all the same here.
Result CUDAAPI cuGetProcAddress_v2(const char* name, void** function, int version, uint64_t,
                                   int* status) try {
  require(version <= kDriverVersion, "the version is newer than the driver");
  at(function) = functionFor(&at(name), version);
  if (status != nullptr) *status = *function == nullptr ? kNoSuchSymbol : kFound;
  return Result::Success;
} catch (...) {
  return resultOfException("cuGetProcAddress");
}

Result CUDAAPI cuGetProcAddress(const char* name, void** function, int version, uint64_t flags) {
  const Result result = cuGetProcAddress_v2(name, function, version, flags, nullptr);
  return result == Result::Success && *function == nullptr ? Result::NotFound : result;
}

}  // extern "C"

}  // namespace ptxvk::cuda
