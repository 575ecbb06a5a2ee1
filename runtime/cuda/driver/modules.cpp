#include "runtime/cuda/driver/modules.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/core/error.h"
#include "runtime/cuda/driver/images.h"
#include "runtime/cuda/driver/jit_options.h"
#include "runtime/cuda/log.h"

namespace ptxvk::cuda {
namespace {

/// Reuses an unloaded module with the same text if there is one, because that still has its
/// translated kernels and pipelines.
std::unique_ptr<runtime::Module> codeFor(Gpu& gpu, SourceFile source) {
  auto& unloaded = gpu.unloadedModules;
  const auto same = std::ranges::find_if(unloaded, [&](const auto& module) {
    const SourceFile& known = module->program().source();
    return known.name == source.name && known.text == source.text;
  });
  if (same != unloaded.end()) {
    std::unique_ptr<runtime::Module> code = std::move(*same);
    unloaded.erase(same);
    return code;
  }
  try {
    auto code = std::make_unique<runtime::Module>(gpu.runtime, runtime::Program(std::move(source)));
    code->pipelines()->compileAhead(gpu.runtime.translation);
    return code;
  } catch (const runtime::InputError& error) {
    throw Failure{Result::InvalidPtx, error.what()};
  }
}

void keepUnloaded(Gpu& gpu, std::unique_ptr<runtime::Module> code) {
  // One PhysX library has up to 19 modules, and a game may also load those of APEX.
  constexpr size_t kMostModules = 64;
  code->resetVariables();
  gpu.unloadedModules.push_back(std::move(code));
  if (gpu.unloadedModules.size() > kMostModules) gpu.unloadedModules.pop_front();
}

/// Gives each variable a block, and returns the address of the module's memory.
DevicePointer addBlocks(Gpu& gpu, Module& module) {
  const runtime::Allocation& memory = module.code->variables();
  const auto base = static_cast<DevicePointer>(memory.pointer(kAddressSize));
  if (std::exchange(module.hasBlocks, true)) return base;
  const bool isManaged = memory.pool().isPinned();
  for (const ir::Variable& variable : module.code->program().module().variables) {
    if (!variable.isInModuleBlock() || variable.size() == 0) continue;
    const auto start = static_cast<DevicePointer>(base + variable.offset);
    (isManaged ? gpu.hostBlocks : gpu.deviceBlocks)
        .emplace(start,
                 Block{isManaged ? Block::Kind::Managed : Block::Kind::Variable, module.owner,
                       start, static_cast<size_t>(variable.size()), 0, &memory, variable.offset});
  }
  return base;
}

/// Whether the kernel's pointers are as wide as this process's. If the module has no
/// `.address_size` and the kernel uses no pointers, its width is only a guess, so any is accepted.
bool fitsProcess(const runtime::Module& module, const Manifest& manifest) {
  return manifest.addressSize == kAddressSize ||
         (!manifest.needs(HostValue::Pool) &&
          module.program().source().text.find(".address_size") == std::string::npos);
}

}  // namespace

Handle loadModule(Call& call, SourceFile source) {
  Gpu& gpu = call.gpu();
  const bool isManaged = kAddressSize == 64 && source.text.find("(.managed)") != std::string::npos;
  auto module = std::make_unique<Module>(codeFor(gpu, std::move(source)));
  if (isManaged) {
    module->code->pinVariables();
    // Allocate the managed variables now, because the host may read them before any launch.
    module->code->variables();
  }
  const Handle handle = call.add(std::move(module));
  if (isManaged) call.waitForAll();
  return handle;
}

void unloadModule(Call& call, Handle module) {
  call.waitForCompiles();
  auto& unloaded = call.find<Module>(module);
  Gpu& gpu = *call.driver.gpu;
  for (const auto& entry : unloaded.parts) gpu.objects.erase(entry.second);
  if (unloaded.hasBlocks) {
    const auto isItsOwn = [memory = &unloaded.code->variables()](const auto& entry) {
      return entry.second.memory == memory;
    };
    std::erase_if(gpu.deviceBlocks, isItsOwn);
    std::erase_if(gpu.hostBlocks, isItsOwn);
  }
  // Pinned variables must not be handed out again while kernels still use them.
  std::unique_ptr<runtime::Module> code = std::move(unloaded.code);
  gpu.objects.erase(module);
  call.waitFor(gpu.runtime.queue().mark());
  keepUnloaded(gpu, std::move(code));
}

runtime::Kernel& Function::kernel(Call& call) {
  if (translated != nullptr) return *translated;
  if (refusal) throw Failure(*refusal);
  try {
    while (!module->code->hasTranslated(name)) {
      call.compile(name, [&, options = call.runtime().translation] {
        module->code->pipelines()->shader(name, options);
      });
    }
    runtime::Kernel& made = module->code->kernel(name);
    if (fitsProcess(*module->code, made.manifest())) {
      logDetail(fmt::format("loaded '{}' from {}", name, module->code->program().source().name));
      for (const Manifest::Variable& variable : made.manifest().variables) {
        if (variable.type != "texref") continue;
        const Handle reference = module->partNamed<TextureReference>(call, variable.name.c_str());
        textures.push_back(&call.find<TextureReference>(reference));
      }
      return *(translated = &made);
    }
    refusal = {Result::InvalidPtx, fmt::format("'{}' has {}-bit pointers, and this process {}-bit",
                                               name, made.manifest().addressSize, kAddressSize)};
  } catch (const runtime::KernelError& error) {
    refusal = {Result::InvalidPtx, error.what()};
  }
  throw Failure(*refusal);
}

extern "C" {

Result CUDAAPI cuModuleLoadData(Handle* module, const void* image) {
  return serve([&](Call& call) {
    Handle& handle = at(module);
    handle = loadModule(call, sourceAt(image));
  });
}

Result CUDAAPI cuModuleLoadDataEx(Handle* module, const void* image, unsigned optionCount,
                                  const int* keys, void** values) {
  return serve([&](Call& call) {
    Handle& handle = at(module);
    JitOptions(optionCount, keys, values).logging([&] {
      handle = loadModule(call, sourceAt(image));
    });
  });
}

Result CUDAAPI cuModuleLoad(Handle* module, const char* path) {
  return serve([&](Call& call) {
    Handle& handle = at(module);
    handle = loadModule(call, {&at(path), ptxIn(readImage(path))});
  });
}

Result CUDAAPI cuModuleUnload(Handle module) {
  return serve([&](Call& call) { unloadModule(call, module); });
}

Result CUDAAPI cuModuleGetFunction(Handle* function, Handle module, const char* name) {
  return serve([&](Call& call) {
    auto& loaded = call.find<Module>(module);
    if (!loaded.code->program().hasKernel(&at(name)))
      throw Failure{Result::NotFound, fmt::format("the module has no kernel '{}'", name)};
    if (!loaded.parts.contains(name))
      loaded.code->pipelines()->expect(name, call.runtime().translation);
    at(function) = loaded.partNamed<Function>(call, name);
  });
}

Result CUDAAPI cuModuleGetGlobal_v2(DevicePointer* pointer, size_t* bytes, Handle module,
                                    const char* name) {
  return serve([&](Call& call) {
    auto& loaded = call.find<Module>(module);
    const ir::Variable* variable = loaded.code->findVariable(&at(name));
    if (variable == nullptr || ir::isOpaque(variable->type))
      throw Failure{Result::NotFound, fmt::format("the module has no variable '{}'", name)};
    const DevicePointer base = addBlocks(call.gpu(), loaded);
    if (pointer != nullptr) *pointer = static_cast<DevicePointer>(base + variable->offset);
    if (bytes != nullptr) *bytes = static_cast<size_t>(variable->size());
  });
}

Result CUDAAPI cuModuleGetLoadingMode(int* mode) {
  constexpr int kLazy = 2;
  return serve([&](Call&) { at(mode) = kLazy; });
}

}  // extern "C"

}  // namespace ptxvk::cuda
