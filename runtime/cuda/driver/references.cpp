// Texture and surface references, which are variables of a module that hold a handle.
#include <algorithm>
#include <cstring>

#include "runtime/cuda/driver/memory.h"
#include "runtime/cuda/driver/modules.h"
#include "runtime/cuda/driver/textures.h"

namespace ptxvk::cuda {
namespace {

template <typename T>
Handle referenceNamed(Call& call, Handle module, const char* name, ir::Type type) {
  auto& loaded = call.find<Module>(module);
  // nvcc of CUDA 6 registers a reference under its name in C++.
  if (std::string_view(&at(name)).starts_with("::")) name += 2;
  const ir::Variable* variable = loaded.code->findVariable(name);
  require(variable != nullptr && variable->type == type, "the module has no such reference",
          Result::NotFound);
  return loaded.partNamed<T>(call, name);
}

void store(const Part& reference, uint64_t handle) {
  reference.module->code->variables().write(reference.storage->offset,
                                            runtime::bytesOf<uint64_t>({&handle, 1}));
}

TextureReference& change(Call& call, Handle handle) {
  auto& reference = call.find<TextureReference>(handle);
  reference.isChanged = true;
  return reference;
}

bool isArray(const Resource& resource) {
  return resource.type == kArrayResource || resource.type == kMipmapResource;
}

/// Whether the memory or array behind a reference still exists. A program may free it while it is
/// bound, as long as no kernel reads it.
bool viewsAnything(Call& call, const Resource& resource) {
  return isArray(resource) ? call.gpu().objects.contains(resource.array)
                           : reachableBlockAt(call.gpu(), resource.memory.start) != nullptr;
}

Resource inMemory(ResourceType type, const Resource::Memory& memory) {
  Resource resource{type};
  resource.memory = memory;
  return resource;
}

bool isSame(const Resource& one, const Resource& other) {
  const auto linear = [](const Resource::Memory& memory) {
    return std::tie(memory.start, memory.texel.format, memory.texel.channels, memory.width,
                    memory.height, memory.pitch);
  };
  return one.type == other.type &&
         (isArray(one) ? one.array == other.array : linear(one.memory) == linear(other.memory));
}

const runtime::Texture& textureFor(Call& call, TextureReference& reference, Resource resource) {
  constexpr size_t kMostBindings = 4;
  uint64_t allocationId = 0;
  if (!isArray(resource)) {
    resource.memory.texel = reference.texel;
    allocationId = reachableBlockAt(call.gpu(), resource.memory.start)->id;
  }
  auto& bindings = reference.bindings;
  auto same = std::ranges::find_if(bindings, [&](const TextureReference::Binding& known) {
    return known.allocationId == allocationId && isSame(known.resource, resource) &&
           known.sampler == reference.sampler;
  });
  if (same == bindings.end()) {
    auto texture = makeTexture(call, resource, reference.sampler);
    if (bindings.size() == kMostBindings) bindings.pop_back();
    same = bindings.insert(bindings.end(),
                           {resource, reference.sampler, allocationId, std::move(texture)});
  }
  bindings.splice(bindings.begin(), bindings, same);
  return *bindings.front().texture;
}

}  // namespace

void bindTextures(Call& call, const Function& function) {
  for (TextureReference* const named : function.textures) {
    TextureReference& reference = *named;
    if (!reference.isChanged) continue;
    const runtime::Texture* texture = reference.resource && viewsAnything(call, *reference.resource)
                                          ? &textureFor(call, reference, *reference.resource)
                                          : nullptr;
    if (std::exchange(reference.texture, texture) != texture)
      store(reference, texture == nullptr ? 0 : texture->handle());
    // Drop the textures of arrays that have been destroyed, since they would keep the memory alive.
    std::erase_if(reference.bindings, [&](const TextureReference::Binding& binding) {
      return isArray(binding.resource) && !viewsAnything(call, binding.resource);
    });
    reference.isChanged = false;
  }
}

extern "C" {

Result CUDAAPI cuModuleGetTexRef(Handle* reference, Handle module, const char* name) {
  return serve([&](Call& call) {
    at(reference) = referenceNamed<TextureReference>(call, module, name, ir::Type::TexRef);
  });
}

Result CUDAAPI cuModuleGetSurfRef(Handle* reference, Handle module, const char* name) {
  return serve([&](Call& call) {
    at(reference) = referenceNamed<SurfaceReference>(call, module, name, ir::Type::SurfRef);
  });
}

Result CUDAAPI cuSurfRefSetArray(Handle reference, Handle array, unsigned flags) {
  return serve([&](Call& call) {
    require(flags == 0, "the flags must be 0");
    auto& surface = call.find<SurfaceReference>(reference);
    store(surface, call.find<Array>(array).surface());
    surface.array = array;
  });
}

Result CUDAAPI cuSurfRefGetArray(Handle* array, Handle reference) {
  return serve([&](Call& call) {
    at(array) = call.find<SurfaceReference>(reference).array;
    require(*array != Handle{}, "the reference has no array");
  });
}

Result CUDAAPI cuTexRefSetArray(Handle reference, Handle array, unsigned) {
  return serve([&](Call& call) {
    const Texel texel = call.find<Array>(array).description.texel;
    TextureReference& texture = change(call, reference);
    texture.texel = texel;
    texture.resource.emplace(Resource{kArrayResource}).array = array;
  });
}

Result CUDAAPI cuTexRefSetMipmappedArray(Handle reference, Handle mipmap, unsigned) {
  return serve([&](Call& call) {
    const Texel texel = call.find<MipmappedArray>(mipmap).description.texel;
    TextureReference& texture = change(call, reference);
    texture.texel = texel;
    texture.resource.emplace(Resource{kMipmapResource}).array = mipmap;
  });
}

Result CUDAAPI cuTexRefSetAddress_v2(size_t* offset, Handle reference, DevicePointer start,
                                     size_t bytes) {
  return serve([&](Call& call) {
    const size_t skipped = start % kTexelAlignment;
    require(skipped == 0 || offset != nullptr, "the texels are not aligned");
    require(start == 0 || reachableBlockAt(call.gpu(), start) != nullptr,
            "no allocation holds the texels");
    change(call, reference).resource =
        inMemory(kLinearResource, {start - skipped, {}, std::max(bytes, bytes + skipped)});
    if (offset != nullptr) *offset = skipped;
  });
}

Result CUDAAPI cuTexRefSetAddress2D_v3(Handle reference, const Array2D* layout, DevicePointer start,
                                       size_t pitch) {
  return serve([&](Call& call) {
    formatOf(at(layout).texel);
    require(start % kTexelAlignment == 0 && reachableBlockAt(call.gpu(), start) != nullptr,
            "the texels are not aligned, or no allocation holds them");
    TextureReference& texture = change(call, reference);
    texture.texel = layout->texel;
    texture.resource =
        inMemory(kPitchedResource, {start, {}, layout->width, layout->height, pitch});
  });
}

Result CUDAAPI cuTexRefSetFormat(Handle reference, ArrayFormat format, unsigned channels) {
  return serve([&](Call& call) {
    formatOf({format, channels});
    change(call, reference).texel = {format, channels};
  });
}

Result CUDAAPI cuTexRefSetAddressMode(Handle reference, unsigned axis, int mode) {
  return serve([&](Call& call) {
    require(axis < 3 && mode >= 0 && mode <= 3, "there is no such axis or mode");
    change(call, reference).sampler.addressModes[axis] = mode;
  });
}

Result CUDAAPI cuTexRefSetFilterMode(Handle reference, int mode) {
  return serve([&](Call& call) {
    require(mode == 0 || mode == 1, "there is no such filter");
    change(call, reference).sampler.filterMode = mode;
  });
}

Result CUDAAPI cuTexRefSetFlags(Handle reference, unsigned flags) {
  return serve([&](Call& call) { change(call, reference).sampler.flags = flags; });
}

Result CUDAAPI cuTexRefSetBorderColor(Handle reference, const float* color) {
  return serve([&](Call& call) {
    std::array<float, 4>& border = change(call, reference).sampler.border;
    std::memcpy(border.data(), &at(color), sizeof(border));
  });
}

// Filtering is never anisotropic.
Result CUDAAPI cuTexRefSetMaxAnisotropy(Handle reference, unsigned) {
  return serve([&](Call& call) { call.find<TextureReference>(reference); });
}

Result CUDAAPI cuTexRefSetMipmapFilterMode(Handle reference, int mode) {
  return serve([&](Call& call) {
    require(mode == 0 || mode == 1, "there is no such filter");
    change(call, reference).sampler.mipmapFilterMode = mode;
  });
}

Result CUDAAPI cuTexRefSetMipmapLevelBias(Handle reference, float bias) {
  return serve([&](Call& call) { change(call, reference).sampler.levelBias = bias; });
}

Result CUDAAPI cuTexRefSetMipmapLevelClamp(Handle reference, float lowest, float highest) {
  return serve([&](Call& call) {
    Sampler& sampler = change(call, reference).sampler;
    sampler.lowestLevel = lowest;
    sampler.highestLevel = highest;
  });
}

// A launch sees all of its module's references without being told of them.
Result CUDAAPI cuParamSetTexRef(Handle function, int, Handle reference) {
  return serve([&](Call& call) {
    call.find<Function>(function);
    call.find<TextureReference>(reference);
  });
}

}  // extern "C"

}  // namespace ptxvk::cuda
