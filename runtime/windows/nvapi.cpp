// Our nvapi.dll, which implements just enough for PhysX to choose a GPU. Every other caller is
// passed on to the real library.
#include <algorithm>
#include <cstring>

#include "runtime/cuda/attributes.h"
#include "runtime/cuda/log.h"
#include "runtime/windows/modules.h"

namespace ptxvk::windows {
namespace {

enum Status : int { kOk = 0, kInvalidArgument = -5, kIncompatibleVersion = -9 };

constexpr uintptr_t kGpu = cuda::kNvapiHandle;
/// The first driver for CUDA 13.0, which is the version that ours reports.
constexpr uint32_t kDriverVersion = 58000;
constexpr char kBranch[] = "r580_00";
constexpr char kAdapter[] = "ptxvk";

/// Every nvapi structure starts with a word that has its size in the low 16 bits, and its revision
/// in the high 16.
template <typename Structure>
constexpr uint32_t versionWord(uint32_t revision) {
  return sizeof(Structure) | revision << 16;
}

Status succeed() { return kOk; }

struct DriverVersion {
  uint32_t version, driver, changelist;
  char branch[64], adapter[64];
};

Status getDisplayDriverVersion(const void*, DriverVersion* result) {
  if (result == nullptr) return kInvalidArgument;
  if (result->version != versionWord<DriverVersion>(1)) return kIncompatibleVersion;
  *result = {result->version, kDriverVersion};
  std::ranges::copy(kBranch, result->branch);
  std::ranges::copy(kAdapter, result->adapter);
  return kOk;
}

Status getDriverAndBranchVersion(uint32_t* driver, char* branch) {
  if (driver == nullptr || branch == nullptr) return kInvalidArgument;
  *driver = kDriverVersion;
  std::ranges::copy(kBranch, branch);
  return kOk;
}

enum GpuFlags : uint32_t {
  kPhysicsCapable = 1,
  kPhysicsEnabled = 2,
  kPhysicsRecommended = 8,
  kCudaAvailable = 16,
  kCudaCapable = 1 << 16,
  kPhysicsAvailable = 1 << 21,
};

struct ComputeGpu {
  uintptr_t handle;
  uint32_t flags;
};

struct InlineTopology {
  uint32_t version, count;
  ComputeGpu gpus[8];
};

/// The caller asks for the count with no array, and then again with one.
struct IndirectTopology {
  uint32_t version, count;
  ComputeGpu* gpus;
};

Status listComputeGpus(uint32_t* topology) {
  constexpr ComputeGpu kOnlyGpu{kGpu, kPhysicsCapable | kPhysicsEnabled | kPhysicsRecommended |
                                          kCudaAvailable | kCudaCapable | kPhysicsAvailable};
  if (topology == nullptr) return kInvalidArgument;
  if (*topology == versionWord<InlineTopology>(1)) {
    *reinterpret_cast<InlineTopology*>(topology) = {*topology, 1, {kOnlyGpu}};
  } else if (*topology == versionWord<IndirectTopology>(2)) {
    auto& indirect = *reinterpret_cast<IndirectTopology*>(topology);
    if (indirect.gpus != nullptr && indirect.count != 0) indirect.gpus[0] = kOnlyGpu;
    indirect.count = 1;
  } else {
    cuda::logProblem("PhysX gets no GPU: it has asked nvapi for a list of an unknown version, " +
                     std::to_string(*topology));
    return kIncompatibleVersion;
  }
  cuda::logDetail("PhysX has asked nvapi for a GPU, and is offered device 0");
  return kOk;
}

/// PhysXDevice 18 checks that this function exists by calling it with an `IndirectTopology` whose
/// pointer is garbage, so that pointer must not be used.
Status listComputeGpusInline(uint32_t* topology) {
  const bool isIndirect = topology != nullptr && *topology == versionWord<IndirectTopology>(2);
  return isIndirect ? kIncompatibleVersion : listComputeGpus(topology);
}

Status getGpuFromId(uint32_t id, uintptr_t* handle) {
  if (id != kGpu || handle == nullptr) return kInvalidArgument;
  *handle = kGpu;
  return kOk;
}

Status getIdFromGpu(uintptr_t handle, uint32_t* id) {
  if (handle != kGpu || id == nullptr) return kInvalidArgument;
  *id = kGpu;
  return kOk;
}

void* ownFunction(uint32_t id) {
  const auto address = [](auto* function) { return reinterpret_cast<void*>(function); };
  switch (id) {
    case 0x0150E828:  // Initialize
    case 0xD22BDD7E:  // Unload
      return address(succeed);
    case 0xF951A4D1: return address(getDisplayDriverVersion);
    case 0x2926AAAD: return address(getDriverAndBranchVersion);
    case 0x5786CC6E: return address(listComputeGpusInline);
    case 0x36E39E6B: return address(listComputeGpus);
    case 0x5380AD1A: return address(getGpuFromId);
    case 0x6533EA3E: return address(getIdFromGpu);
    default: return nullptr;
  }
}

/// Whether the caller is a physics library that uses nvapi to choose a GPU. FleX's Direct3D library
/// does not count, because it uses nvapi for its shaders.
bool choosesPhysicsGpu(HMODULE caller) {
  if (caller == nullptr || caller == GetModuleHandleW(nullptr)) return false;
  const std::string name = nameOf(caller);
  return std::ranges::any_of(std::array{"physx", "apex", "nvflexdevice", "flexdevice"},
                             [&](const char* start) { return name.starts_with(start); });
}

/// Returns the real nvapi library, which is NVIDIA's or DXVK-NVAPI, or null if there is neither.
HMODULE realLibrary() {
  static const HMODULE kLibrary = [] {
    HMODULE library = loadReplacedLibrary();
    if (library == nullptr) library = loadSystemLibrary(kOwnArchitecture.nvapi);
    return library == ownModule() ? nullptr : library;
  }();
  return kLibrary;
}

void* realFunction(const char* query, uint32_t id) {
  auto* const ask = exportOf<void*(uint32_t)>(realLibrary(), query);
  return ask == nullptr ? nullptr : ask(id);
}

}  // namespace

extern "C" {

__declspec(dllexport) void* nvapi_QueryInterface(uint32_t id) {
  if (choosesPhysicsGpu(moduleAt(__builtin_return_address(0)))) return ownFunction(id);
  if (realLibrary() != nullptr) return realFunction("nvapi_QueryInterface", id);
  // If the loader is active, the game did not ask for this library, and must not conclude from it
  // that its GPU is NVIDIA's.
  return isProcessClaimed() ? nullptr : ownFunction(id);
}

__declspec(dllexport) void* nvapi_Direct_GetMethod(uint32_t id) {
  return realFunction("nvapi_Direct_GetMethod", id);
}

}  // extern "C"

}  // namespace ptxvk::windows
