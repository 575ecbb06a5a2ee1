#pragma once

#include <list>

#include "runtime/core/module.h"
#include "runtime/cuda/driver/call.h"
#include "runtime/images/textures.h"

namespace ptxvk::cuda {

struct Module;
struct TextureReference;

/// A kernel, texture reference or surface reference of a module. It is destroyed with the module.
struct Part : Object {
  Module* module = nullptr;
  std::string name;
  /// For a reference, the module's variable that holds its handle.
  const ir::Variable* storage = nullptr;
};

struct Function : Part {
  /// Returns the kernel, and translates it on first use. Throws if it is refused.
  runtime::Kernel& kernel(Call& call);

  /// Null until the kernel has been translated.
  runtime::Kernel* translated = nullptr;
  /// The texture references that the kernel uses.
  std::vector<TextureReference*> textures;
  /// Why the kernel was refused. This is kept so that a program which keeps launching it does not
  /// cause a new translation each time.
  std::optional<Failure> refusal;
  /// The limit on dynamic shared memory, if the program has set one. CUDA requires that for more
  /// than the default 48 KiB of shared memory.
  std::optional<int> dynamicSharedBytes;
  int sharedCarveout = -1;
  /// The shape and the arguments that earlier calls have set for `cuLaunchGrid`.
  runtime::LaunchShape shape;
  runtime::Bytes arguments;
};

/// A program sets a texture reference up in several calls, so the texture itself is not created
/// until the next launch that uses it.
struct TextureReference : Part {
  struct Binding {
    Resource resource;
    Sampler sampler;
    /// For a texture in linear memory, the id of its allocation. The pointer alone is not enough,
    /// because another allocation may have been given the same address since.
    uint64_t allocationId;
    std::unique_ptr<runtime::Texture> texture;
  };

  std::optional<Resource> resource;
  Texel texel{kF32, 1};
  Sampler sampler{.addressModes = {1, 1, 1}};
  bool isChanged = false;
  /// The most recently used textures, the latest first. They are kept because PhysX binds a
  /// reference before every launch, usually to one of the same few buffers.
  std::list<Binding> bindings;
  /// The texture whose handle the module's variable currently holds. It is either null or that of
  /// the first binding.
  const runtime::Texture* texture = nullptr;
};

struct SurfaceReference : Part {
  Handle array{};
};

struct Module : Object {
  explicit Module(std::unique_ptr<runtime::Module> loaded) : code(std::move(loaded)) {}

  /// Returns the handle of the part with that name, and creates the part on first use.
  template <typename T>
  Handle partNamed(Call& call, const char* name) {
    if (const auto known = parts.find(name); known != parts.end()) return known->second;
    auto part = std::make_unique<T>();
    part->module = this;
    part->name = name;
    part->storage = code->findVariable(name);
    const Handle handle = call.add(std::move(part));
    call.find<T>(handle).owner = owner;
    return parts[name] = handle;
  }

  std::unique_ptr<runtime::Module> code;
  std::map<std::string, Handle, std::less<>> parts;
  /// Whether each variable has been given a `Block`, which copies to and from it need.
  bool hasBlocks = false;
};

/// `loadModule` loads into the current context. Both functions may wait, and so release the lock.
Handle loadModule(Call& call, SourceFile source);
void unloadModule(Call& call, Handle module);

/// Accepts the handle of a module's function or of a library's kernel. Defined in libraries.cpp.
Function& findFunction(Call& call, Handle handle);

/// Brings a kernel's texture references up to date. Defined in references.cpp.
void bindTextures(Call& call, const Function& function);

}  // namespace ptxvk::cuda
