// Arrays, and texture and surface objects.
#include "runtime/cuda/driver/textures.h"

#include <algorithm>

#include "runtime/cuda/driver/device.h"
#include "runtime/cuda/driver/memory.h"

namespace ptxvk::cuda {
namespace {

enum ArrayFlags : unsigned { kHasSurface = 2, kGathers = 8 };

/// Its value is its array's own handle, so several may have the same.
struct SurfaceObject : Object {};

runtime::Extent extentOf(size_t width, size_t height, size_t depth) {
  const auto side = [](size_t size) { return static_cast<uint32_t>(std::max<size_t>(size, 1)); };
  return {{side(width), side(height), side(depth)}, depth != 0 ? 3U : height != 0 ? 2U : 1U};
}

runtime::Sampling samplingOf(const Sampler& sampler) {
  using enum runtime::AddressMode;
  constexpr std::array kModes{Wrap, Clamp, Mirror, Border};
  require(sampler.filterMode == 0 || sampler.filterMode == 1, "there is no such filter");
  require((sampler.flags & kSrgb) == 0, "sRGB is not supported", Result::NotSupported);
  runtime::Sampling sampling{
      .filtersLinearly = sampler.filterMode == 1,
      .hasNormalizedCoordinates = (sampler.flags & kNormalizedCoordinates) != 0,
      .readsNormalized = (sampler.flags & kReadsIntegers) == 0};
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto mode = static_cast<size_t>(sampler.addressModes[axis]);
    require(mode < kModes.size(), "there is no such address mode");
    sampling.addressModes[axis] = kModes[mode];
    require(kModes[mode] != Border || sampler.border == std::array<float, 4>{},
            "a border can only be 0", Result::NotSupported);
  }
  return sampling;
}

template <typename T>
void destroyImageObject(Call& call, uint64_t value) {
  auto& objects = call.gpu().imageObjects;
  if (value == 0) return;
  // A surface may outlive its array, whose value a texture then gets.
  const auto [first, last] = objects.equal_range(value);
  const auto found = std::find_if(first, last, [](const auto& entry) {
    return dynamic_cast<T*>(entry.second.get()) != nullptr;
  });
  require(found != last, "there is no such object");
  objects.erase(found);
}

uint64_t addImageObject(Call& call, uint64_t value, std::unique_ptr<Object> object) {
  object->owner = ContextStack::get().top();
  call.gpu().imageObjects.emplace(value, std::move(object));
  return value;
}

Handle addArray(Call& call, const Array3D& wanted) {
  const vulkan::DeviceInfo& device = call.runtime().device().info();
  require((wanted.flags & ~(kHasSurface | kGathers)) == 0,
          "layered, cube and sparse arrays are not supported", Result::NotSupported);
  const int most = valueOf(wanted.depth == 0 ? Attribute::Texture2D : Attribute::Texture3D, device);
  require(wanted.width != 0 && (wanted.height != 0 || wanted.depth == 0), "the array is empty");
  require(std::max({wanted.width, wanted.height, wanted.depth}) <= static_cast<size_t>(most),
          "the array is larger than the device's images can be");
  return call.add(std::make_unique<Array>(call.runtime().images(), wanted));
}

}  // namespace

Array::Array(runtime::ImageTable& table, const Array3D& wanted)
    : description(wanted),
      image(table, formatOf(wanted.texel), extentOf(wanted.width, wanted.height, wanted.depth)) {}

runtime::TexelFormat formatOf(Texel texel) {
  using ir::Type;
  constexpr std::pair<ArrayFormat, Type> kTypes[] = {
      {kU8, Type::U8},   {kU16, Type::U16}, {kU32, Type::U32}, {kS8, Type::S8},
      {kS16, Type::S16}, {kS32, Type::S32}, {kF16, Type::F16}, {kF32, Type::F32}};
  require(texel.channels == 1 || texel.channels == 2 || texel.channels == 4,
          "a texel must have 1, 2 or 4 channels");
  for (const auto& [format, type] : kTypes) {
    if (format == texel.format) return {type, texel.channels};
  }
  require(texel.format > kF32, "there is no such format");
  throw Failure{Result::NotSupported, "packed and compressed formats are not supported"};
}

std::unique_ptr<runtime::Texture> makeTexture(Call& call, const Resource& resource,
                                              const Sampler& sampler) {
  runtime::ImageTable& table = call.runtime().images();
  runtime::Sampling sampling = samplingOf(sampler);
  if (resource.type == kArrayResource)
    return std::make_unique<runtime::Texture>(table, call.find<Array>(resource.array).image,
                                              sampling);
  require(resource.type == kLinearResource || resource.type == kPitchedResource,
          "the resource must be an array, or linear or pitched memory");

  const Resource::Memory& memory = resource.memory;
  const Block* block = reachableBlockAt(call.gpu(), memory.start);
  require(block != nullptr, "no allocation holds the texels");
  const size_t offset = memory.start - block->start;
  runtime::LinearTexels texels{*block->memory, block->offset + offset, formatOf(memory.texel)};
  if (resource.type == kLinearResource) {
    // Old programs bind "all the rest" by giving a huge size.
    const size_t bytes = std::min(memory.width, block->size - offset);
    texels.extent.size[0] = static_cast<uint32_t>(bytes / texels.format.bytes());
    sampling = {.readsNormalized = sampling.readsNormalized};
  } else {
    require(memory.width != 0 && memory.height != 0 &&
                std::max({memory.width, memory.height, memory.pitch}) <= INT32_MAX,
            "the texture is empty or too large");
    texels.extent = extentOf(memory.width, memory.height, 0);
    texels.pitch = static_cast<uint32_t>(memory.pitch);
  }
  return std::make_unique<runtime::Texture>(table, texels, sampling);
}

extern "C" {

Result CUDAAPI cuArray3DCreate_v2(Handle* array, const Array3D* description) {
  return serve([&](Call& call) {
    Handle& handle = at(array);
    handle = addArray(call, at(description));
  });
}

Result CUDAAPI cuArrayCreate_v2(Handle* array, const Array2D* description) {
  return serve([&](Call& call) {
    Handle& handle = at(array);
    const Array2D& wanted = at(description);
    handle = addArray(call, {wanted.width, wanted.height, 0, wanted.texel, 0});
  });
}

Result CUDAAPI cuArray3DGetDescriptor_v2(Array3D* description, Handle array) {
  return serve([&](Call& call) { at(description) = call.find<Array>(array).description; });
}

Result CUDAAPI cuArrayGetDescriptor_v2(Array2D* description, Handle array) {
  return serve([&](Call& call) {
    const Array3D& known = call.find<Array>(array).description;
    at(description) = {known.width, known.height, known.texel};
  });
}

Result CUDAAPI cuArrayDestroy(Handle array) {
  return serve([&](Call& call) { call.destroy<Array>(array); });
}

Result CUDAAPI cuTexObjectCreate(uint64_t* texture, const Resource* resource,
                                 const Sampler* sampler, const void* view) {
  return serve([&](Call& call) {
    uint64_t& value = at(texture);
    require(view == nullptr, "resource views are not supported", Result::NotSupported);
    auto object = std::make_unique<TextureObject>();
    object->texture = makeTexture(call, at(resource), at(sampler));
    const uint64_t handle = object->texture->handle();
    value = addImageObject(call, handle, std::move(object));
  });
}

Result CUDAAPI cuTexObjectDestroy(uint64_t texture) {
  return serve([&](Call& call) { destroyImageObject<TextureObject>(call, texture); });
}

Result CUDAAPI cuSurfObjectCreate(uint64_t* surface, const Resource* resource) {
  return serve([&](Call& call) {
    uint64_t& value = at(surface);
    require(at(resource).type == kArrayResource, "a surface needs an array");
    value = addImageObject(call, call.find<Array>(resource->array).image.handle(),
                           std::make_unique<SurfaceObject>());
  });
}

Result CUDAAPI cuSurfObjectDestroy(uint64_t surface) {
  return serve([&](Call& call) { destroyImageObject<SurfaceObject>(call, surface); });
}

}  // extern "C"

}  // namespace ptxvk::cuda
