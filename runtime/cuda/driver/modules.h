#pragma once

#include "runtime/core/module.h"
#include "runtime/cuda/driver/call.h"
#include "runtime/images/textures.h"

namespace ptxvk::cuda {

struct Module;
struct TextureReference;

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
  /// Those that it names.
  std::vector<TextureReference*> textures;
  /// Kept so that a program which goes on launching it does not have it translated each time.
  std::optional<Failure> refusal;
  /// Past the usual limit, a program must ask for dynamic shared memory.
  std::optional<int> dynamicSharedBytes;
  int sharedCarveout = -1;
  /// For `cuLaunchGrid`.
  runtime::LaunchShape shape;
  runtime::Bytes arguments;
};

/// Its settings arrive one by one, so its texture is made at the next launch that reads it.
struct TextureReference : Part {
  struct Binding {
    Resource resource;
    Sampler sampler;
    /// Of linear texels, whose pointer may since have been given to another allocation.
    uint64_t allocationId;
    std::unique_ptr<runtime::Texture> texture;
  };

  std::optional<Resource> resource;
  Texel texel{kF32, 1};
  Sampler sampler{.addressModes = {1, 1, 1}};
  bool isChanged = false;
  /// PhysX binds a reference before each launch, mostly to one of the same few buffers. The latest
  /// comes first.
  std::vector<Binding> bindings;
  /// What the module's variable holds. It is null, or that of the first binding.
  const runtime::Texture* texture = nullptr;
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
  /// Its variables have blocks, so that they can be copied to and from.
  bool hasBlocks = false;
};

/// Into the current context. These may wait.
Handle loadModule(Call& call, SourceFile source);
void unloadModule(Call& call, Handle module);

/// The handle is a function's, or that of a library's kernel. Defined in libraries.cpp.
Function& findFunction(Call& call, Handle handle);

/// Brings a kernel's texture references up to date. Defined in references.cpp.
void bindTextures(Call& call, const Function& function);

}  // namespace ptxvk::cuda
