#pragma once

#include <set>

#include "runtime/core/module.h"
#include "runtime/cuda/driver/call.h"
#include "runtime/images/textures.h"

namespace ptxvk::cuda {

struct Module;

/// A named part of a module, which goes with it.
struct Part : Object {
  Module* module = nullptr;
  std::string name;
};

struct Function : Part {
  /// Translates it on first use. Throws if it is refused.
  runtime::Kernel& kernel(Call& call);

  /// Null before that.
  runtime::Kernel* translated = nullptr;
  /// Kept so that a program which goes on launching it does not have it translated each time.
  std::optional<Failure> refusal;
  /// Past the usual limit, a program must ask for dynamic shared memory.
  std::optional<int> dynamicSharedBytes;
  int sharedCarveout = -1;
  /// For `cuLaunchGrid`.
  runtime::LaunchShape shape;
  runtime::Bytes arguments;
};

/// Its settings arrive one by one, so its texture is made at the next launch.
struct TextureReference : Part {
  std::optional<Resource> resource;
  Texel texel{kF32, 1};
  Sampler sampler{.addressModes = {1, 1, 1}};
  std::unique_ptr<runtime::Texture> texture;
};

struct SurfaceReference : Part {
  Handle array{};
};

struct Module : Object {
  explicit Module(std::unique_ptr<runtime::Module> loaded) : code(std::move(loaded)) {}

  /// The handle of a part, which is made when first asked for.
  template <typename T>
  Handle partNamed(Call& call, const char* name) {
    if (const auto known = parts.find(name); known != parts.end()) return known->second;
    auto part = std::make_unique<T>();
    part->module = this;
    part->name = name;
    const Handle handle = call.add(std::move(part));
    call.find<T>(handle).owner = owner;
    return parts[name] = handle;
  }

  std::unique_ptr<runtime::Module> code;
  std::map<std::string, Handle, std::less<>> parts;
  std::set<Handle> changedTextures;
  /// Its variables have blocks, so that they can be copied to and from.
  bool hasBlocks = false;
};

/// Into the current context. These may wait.
Handle loadModule(Call& call, SourceFile source);
void unloadModule(Call& call, Handle module);

/// The handle is a function's, or that of a library's kernel. Defined in libraries.cpp.
Function& findFunction(Call& call, Handle handle);

/// Brings a module's texture references up to date. Defined in references.cpp.
void bindTextures(Call& call, Module& module);

}  // namespace ptxvk::cuda
