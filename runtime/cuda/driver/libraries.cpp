// `cuLibrary*` and `cuKernel*`. A library belongs to no context, and is loaded as a module into
// each one that uses it.

#include <fmt/format.h>

#include "runtime/cuda/driver/images.h"
#include "runtime/cuda/driver/jit_options.h"
#include "runtime/cuda/driver/modules.h"
#include "translator/ptx/parser/parser.h"

namespace ptxvk::cuda {
namespace {

struct Library {
  SourceFile source;
  std::map<std::string, Handle, std::less<>> kernels{};
  /// By the id of their context.
  std::map<uint64_t, Handle> modules{};
};

struct LibraryKernel {
  Handle library;
  const std::string& name;
};

/// The driver's mutex guards it.
struct Libraries {
  /// This is never destroyed, for the same reason as `Driver`.
  static Libraries& get() {
    static Libraries& libraries = *new Libraries;
    return libraries;
  }

  std::map<Handle, Library> all;
  std::map<Handle, LibraryKernel> kernels;
};

template <typename Entry>
Entry& findIn(std::map<Handle, Entry>& entries, Handle handle) {
  const auto found = entries.find(handle);
  require(found != entries.end(), "a handle is stale, or of another kind", Result::InvalidHandle);
  return found->second;
}

Library& libraryOf(Handle handle) { return findIn(Libraries::get().all, handle); }
LibraryKernel& kernelOf(Handle handle) { return findIn(Libraries::get().kernels, handle); }

Handle add(Call& call, SourceFile source) {
  call.checkDevice(0);
  if (const Diagnostics errors = parser::checkHeader(source.text); !errors.empty())
    throw Failure{Result::InvalidPtx, describe(source, errors)};
  const Handle handle = call.driver.newHandle();
  Library& library = Libraries::get().all[handle] = {std::move(source)};
  for (const std::string_view name : parser::scanKernelNames(library.source.text)) {
    const auto [entry, isNew] = library.kernels.emplace(name, call.driver.newHandle());
    if (isNew) Libraries::get().kernels.emplace(entry->second, LibraryKernel{handle, entry->first});
  }
  return handle;
}

Handle moduleOf(Call& call, Handle handle) {
  const uint64_t context = call.healthyContext().id;
  const Library& library = libraryOf(handle);
  if (const auto known = library.modules.find(context); known != library.modules.end())
    return known->second;
  const Handle module = loadModule(call, library.source);
  return libraryOf(handle).modules.emplace(context, module).first->second;
}

Handle functionOf(Call& call, Handle kernel) {
  auto& module = call.find<Module>(moduleOf(call, kernelOf(kernel).library));
  return module.partNamed<Function>(call, kernelOf(kernel).name.c_str());
}

}  // namespace

Function& findFunction(Call& call, Handle handle) {
  return call.find<Function>(Libraries::get().kernels.contains(handle) ? functionOf(call, handle)
                                                                       : handle);
}

extern "C" {

Result CUDAAPI cuLibraryLoadData(Handle* library, const void* image, const int* keys, void** values,
                                 unsigned optionCount, const int*, void**, unsigned) {
  return serve([&](Call& call) {
    Handle& handle = at(library);
    JitOptions(optionCount, keys, values).logging([&] { handle = add(call, sourceAt(image)); });
  });
}

Result CUDAAPI cuLibraryLoadFromFile(Handle* library, const char* path, const int* keys,
                                     void** values, unsigned optionCount, const int*, void**,
                                     unsigned) {
  return serve([&](Call& call) {
    Handle& handle = at(library);
    JitOptions(optionCount, keys, values).logging([&] {
      handle = add(call, {&at(path), ptxIn(readImage(path))});
    });
  });
}

Result CUDAAPI cuLibraryUnload(Handle library) {
  return serve([&](Call& call) {
    const std::map<uint64_t, Handle> modules = libraryOf(library).modules;
    std::erase_if(Libraries::get().kernels,
                  [&](const auto& entry) { return entry.second.library == library; });
    Libraries::get().all.erase(library);
    for (const auto& entry : modules) {
      // Its context may have gone.
      if (call.driver.gpu && call.driver.gpu->objects.contains(entry.second))
        unloadModule(call, entry.second);
    }
  });
}

Result CUDAAPI cuLibraryGetKernel(Handle* kernel, Handle library, const char* name) {
  return serve([&](Call&) {
    const auto& kernels = libraryOf(library).kernels;
    const auto found = kernels.find(&at(name));
    if (found == kernels.end())
      throw Failure{Result::NotFound, fmt::format("the library has no kernel '{}'", name)};
    at(kernel) = found->second;
  });
}

Result CUDAAPI cuLibraryGetKernelCount(unsigned* count, Handle library) {
  return serve(
      [&](Call&) { at(count) = static_cast<unsigned>(libraryOf(library).kernels.size()); });
}

Result CUDAAPI cuLibraryEnumerateKernels(Handle* kernels, unsigned room, Handle library) {
  return serve([&](Call&) {
    unsigned count = 0;
    for (const auto& entry : libraryOf(library).kernels) {
      if (count < room) (&at(kernels))[count++] = entry.second;
    }
  });
}

Result CUDAAPI cuLibraryGetModule(Handle* module, Handle library) {
  return serve([&](Call& call) { at(module) = moduleOf(call, library); });
}

Result CUDAAPI cuLibraryGetGlobal(DevicePointer* pointer, size_t* bytes, Handle library,
                                  const char* name) {
  Handle module{};
  const Result found = cuLibraryGetModule(&module, library);
  return found == Result::Success ? cuModuleGetGlobal_v2(pointer, bytes, module, name) : found;
}

Result CUDAAPI cuKernelGetFunction(Handle* function, Handle kernel) {
  return serve([&](Call& call) { at(function) = functionOf(call, kernel); });
}

Result CUDAAPI cuKernelGetLibrary(Handle* library, Handle kernel) {
  return serve([&](Call&) { at(library) = kernelOf(kernel).library; });
}

Result CUDAAPI cuKernelGetName(const char** name, Handle kernel) {
  return serve([&](Call&) { at(name) = kernelOf(kernel).name.c_str(); });
}

Result CUDAAPI cuKernelGetAttribute(int* value, KernelAttribute attribute, Handle kernel, int) {
  return cuFuncGetAttribute(value, attribute, kernel);
}

Result CUDAAPI cuKernelSetAttribute(KernelAttribute attribute, int value, Handle kernel, int) {
  return cuFuncSetAttribute(kernel, attribute, value);
}

Result CUDAAPI cuKernelSetCacheConfig(Handle kernel, int preference, int) {
  return cuFuncSetCacheConfig(kernel, preference);
}

}  // extern "C"

}  // namespace ptxvk::cuda
