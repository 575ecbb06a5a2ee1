#include "runtime/cuda/cudart/registry.h"

#include <list>
#include <mutex>
#include <unordered_map>
#include <vector>

namespace ptxvk::cuda::cudart {
namespace {

struct Loaded {
  Handle context;
  uint64_t contextId;
  Handle module;
};

struct Binary {
  /// A program's handle points here, as it does with NVIDIA's runtime.
  const void* image;
  std::vector<Loaded> loaded{};
  /// Where the program keeps the address of each `__managed__` variable.
  std::vector<std::pair<DevicePointer*, const char*>> managed{};
};

struct Name {
  Binary* binary;
  const char* text;
  bool readsNormalized = false;
};

using Names = std::unordered_map<const void*, Name>;

struct Registry {
  /// Never destroyed: programs unregister from the destructors of their own statics.
  static Registry& get() {
    static Registry& registry = *new Registry;
    return registry;
  }

  Handle moduleOf(Binary& binary) {
    uint64_t id = 0;
    check(cuCtxGetId({}, &id));
    for (const Loaded& known : binary.loaded) {
      if (known.contextId == id) return known.module;
    }
    for (const Handle module : abandoned) cuModuleUnload(module);
    abandoned.clear();
    std::erase_if(binary.loaded, [](const Loaded& known) {
      uint64_t now = 0;
      return cuCtxGetId(known.context, &now) != Result::Success || now != known.contextId;
    });

    Loaded fresh{.contextId = id};
    check(cuCtxGetCurrent(&fresh.context));
    check(cuModuleLoadData(&fresh.module, binary.image));
    binary.loaded.push_back(fresh);
    for (const auto& [address, name] : binary.managed)
      check(cuModuleGetGlobal_v2(address, nullptr, fresh.module, name));
    return fresh.module;
  }

  std::mutex mutex;
  std::list<Binary> binaries;
  Names kernels;
  Names variables;
  Names textures;
  Names surfaces;
  /// A program unregisters its binaries while libraries are being shut down, when it is not safe to
  /// call the driver. Their modules are therefore unloaded later, when the next module is loaded.
  std::vector<Handle> abandoned;
};

template <typename Change>
Error changeRegistry(const Change& change, const char* function = __builtin_FUNCTION()) {
  return serve<Needs::Nothing>(
      [&] {
        Registry& registry = Registry::get();
        const std::lock_guard lock(registry.mutex);
        change(registry);
      },
      function);
}

}  // namespace

Handle functionOf(const void* stub) {
  Registry& registry = Registry::get();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.kernels.find(stub);
  require(found != registry.kernels.end(), "that is no kernel", Result::InvalidFunction);
  const Name& name = found->second;
  Handle function{};
  const Result result = cuModuleGetFunction(&function, registry.moduleOf(*name.binary), name.text);
  check(result == Result::NotFound ? Result::InvalidFunction : result);
  return function;
}

Symbol symbolOf(const void* shadow) {
  Registry& registry = Registry::get();
  const std::lock_guard lock(registry.mutex);
  auto found = registry.variables.find(shadow);
  // A managed variable is named by its own address.
  for (const Binary& binary : registry.binaries) {
    for (const auto& [address, name] : binary.managed) {
      if (*address == addressOf(shadow)) found = registry.variables.find(address);
    }
  }
  require(found != registry.variables.end(), "that is no device variable", Result::InvalidSymbol);
  const Name& name = found->second;
  Symbol symbol{};
  const Result result =
      cuModuleGetGlobal_v2(&symbol.start, &symbol.size, registry.moduleOf(*name.binary), name.text);
  check(result == Result::NotFound ? Result::InvalidSymbol : result);
  return symbol;
}

TextureSymbol textureOf(const void* shadow) {
  Registry& registry = Registry::get();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.textures.find(shadow);
  require(found != registry.textures.end(), "that is no texture reference", Result::InvalidSymbol);
  const Name& name = found->second;
  TextureSymbol symbol{.readsNormalized = name.readsNormalized};
  check(cuModuleGetTexRef(&symbol.reference, registry.moduleOf(*name.binary), name.text));
  return symbol;
}

Handle surfaceOf(const void* shadow) {
  Registry& registry = Registry::get();
  const std::lock_guard lock(registry.mutex);
  const auto found = registry.surfaces.find(shadow);
  require(found != registry.surfaces.end(), "that is no surface reference", Result::InvalidSymbol);
  Handle reference{};
  check(
      cuModuleGetSurfRef(&reference, registry.moduleOf(*found->second.binary), found->second.text));
  return reference;
}

extern "C" {

void* CUDAAPI __cudaRegisterFatBinary(const void* image) {
  void* binary = nullptr;
  changeRegistry(
      [&](Registry& registry) { binary = &registry.binaries.emplace_back(Binary{image}); });
  return binary;
}

// Nothing is loaded before it is needed.
void CUDAAPI __cudaRegisterFatBinaryEnd(void*) {}

void CUDAAPI __cudaUnregisterFatBinary(void* binary) {
  changeRegistry([&](Registry& registry) {
    for (const Loaded& loaded : at(static_cast<Binary*>(binary)).loaded)
      registry.abandoned.push_back(loaded.module);
    for (Names* names :
         {&registry.kernels, &registry.variables, &registry.textures, &registry.surfaces})
      std::erase_if(*names, [&](const auto& entry) { return entry.second.binary == binary; });
    registry.binaries.remove_if([&](const Binary& known) { return &known == binary; });
  });
}

void CUDAAPI __cudaRegisterFunction(void* binary, const void* stub, const char*, const char* name,
                                    int, void*, void*, void*, void*, void*) {
  changeRegistry([&](Registry& registry) {
    registry.kernels.try_emplace(stub, Name{&at(static_cast<Binary*>(binary)), name});
  });
}

void CUDAAPI __cudaRegisterVar(void* binary, const void* shadow, const char*, const char* name, int,
                               size_t, int, int) {
  changeRegistry([&](Registry& registry) {
    registry.variables.try_emplace(shadow, Name{&at(static_cast<Binary*>(binary)), name});
  });
}

void CUDAAPI __cudaRegisterTexture(void* binary, const void* shadow, const void*, const char* name,
                                   int, int readsNormalized, int) {
  changeRegistry([&](Registry& registry) {
    registry.textures.try_emplace(
        shadow, Name{&at(static_cast<Binary*>(binary)), name, readsNormalized != 0});
  });
}

void CUDAAPI __cudaRegisterSurface(void* binary, const void* shadow, const void*, const char* name,
                                   int, int) {
  changeRegistry([&](Registry& registry) {
    registry.surfaces.try_emplace(shadow, Name{&at(static_cast<Binary*>(binary)), name});
  });
}

void CUDAAPI __cudaRegisterManagedVar(void* binary, DevicePointer* address, const char*,
                                      const char* name, int, size_t, int, int) {
  changeRegistry([&](Registry& registry) {
    Binary& owner = at(static_cast<Binary*>(binary));
    owner.managed.emplace_back(address, name);
    registry.variables.try_emplace(address, Name{&owner, name});
  });
}

/// Called before the host first touches a managed variable.
char CUDAAPI __cudaInitModule(void* binary) {
  const Error error = changeRegistry([&](Registry& registry) {
    useContext();
    registry.moduleOf(at(static_cast<Binary*>(binary)));
  });
  return error == 0 ? 1 : 0;
}

// A kernel's handle is the address of its stub, so every function accepts both.
Error CUDAAPI cudaGetKernel(const void** kernel, const void* stub) {
  return changeRegistry([&](Registry& registry) {
    require(registry.kernels.contains(stub), "that is no kernel", Result::InvalidFunction);
    at(kernel) = stub;
  });
}

Error CUDAAPI cudaGetFuncBySymbol(Handle* function, const void* stub) {
  return serve([&] { at(function) = functionOf(stub); });
}

Error CUDAAPI cudaGetSymbolAddress(DevicePointer* address, const void* shadow) {
  return serve([&] { at(address) = symbolOf(shadow).start; });
}

Error CUDAAPI cudaGetSymbolSize(size_t* size, const void* shadow) {
  return serve([&] { at(size) = symbolOf(shadow).size; });
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
