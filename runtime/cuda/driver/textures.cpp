// Arrays, and texture and surface objects.
#include "runtime/cuda/driver/textures.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "runtime/cuda/driver/device.h"
#include "runtime/cuda/driver/memory.h"

namespace ptxvk::cuda {
namespace {

/// A surface object's value is the handle of its array's only surface, so several objects can have
/// the same value.
struct SurfaceObject : Object {};

runtime::Extent extentOf(size_t width, size_t height, size_t depth) {
  const auto side = [](size_t size) { return static_cast<uint32_t>(std::max<size_t>(size, 1)); };
  return {{side(width), side(height), side(depth)}, depth != 0 ? 3U : height != 0 ? 2U : 1U};
}

runtime::Sampling samplingOf(const Sampler& sampler) {
  using enum runtime::AddressMode;
  constexpr std::array kModes{Wrap, Clamp, Mirror, Border};
  require(sampler.filterMode == 0 || sampler.filterMode == 1, "there is no such filter");
  runtime::Sampling sampling{
      .filtersLinearly = sampler.filterMode == 1,
      .hasNormalizedCoordinates = (sampler.flags & kNormalizedCoordinates) != 0,
      .readsNormalized = (sampler.flags & kReadsIntegers) == 0,
      .isSrgb = (sampler.flags & kSrgb) != 0,
      .isSeamless = (sampler.flags & kSeamless) != 0,
      .border = std::bit_cast<std::array<uint32_t, 4>>(sampler.border)};
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto mode = static_cast<size_t>(sampler.addressModes[axis]);
    require(mode < kModes.size(), "there is no such address mode");
    sampling.addressModes[axis] = kModes[mode];
  }
  return sampling;
}

void addLevelSettings(const Sampler& sampler, runtime::Sampling& sampling) {
  require(sampler.mipmapFilterMode == 0 || sampler.mipmapFilterMode == 1,
          "there is no such filter");
  const auto bounded = [](float level) {
    return std::isnan(level) ? 0
                             : std::clamp(level, -runtime::kPastAllLevels, runtime::kPastAllLevels);
  };
  sampling.blendsLevels = sampler.mipmapFilterMode == 1;
  sampling.levelBias = bounded(sampler.levelBias);
  sampling.lowestLevel = bounded(sampler.lowestLevel);
  sampling.highestLevel = bounded(sampler.highestLevel);
}

/// `levels` is how many the array has.
runtime::ImageView viewOf(const ResourceView& view, const Array3D& array, uint32_t levels) {
  constexpr int kFormatCount = 35;
  require(view.format >= 0 && view.format < kFormatCount, "there is no such format");
  const auto format = static_cast<size_t>(view.format);
  require(format <= 3 * kViewFormats.size(), "compressed formats are not supported",
          Result::NotSupported);
  const auto agrees = [](size_t given, size_t own) {
    return given == 0 || given == std::max<size_t>(own, 1);
  };
  require(agrees(view.width, array.width) && agrees(view.height, array.height) &&
              agrees(view.depth, array.depth),
          "a view must have the size of its array");
  const size_t layers =
      (array.flags & kLayered) == 0 ? 1 : array.depth / ((array.flags & kCube) == 0 ? 1 : 6);
  require(view.firstLevel <= view.lastLevel && view.lastLevel < levels &&
              view.firstLayer <= view.lastLayer && view.lastLayer < layers,
          "the view has levels or layers that its array lacks");
  runtime::ImageView seen{.firstLevel = view.firstLevel,
                          .levels = view.lastLevel - view.firstLevel + 1,
                          .firstLayer = view.firstLayer,
                          .layers = view.lastLayer - view.firstLayer + 1};
  if (format == 0) return seen;
  seen.format = formatOf({kViewFormats[(format - 1) / 3], 1U << (format - 1) % 3});
  require(seen.format->bytes() == formatOf(array.texel).bytes(),
          "a view must keep the size of a texel");
  return seen;
}

template <typename T>
void destroyImageObject(Call& call, uint64_t value) {
  auto& objects = call.gpu().imageObjects;
  if (value == 0) return;
  // A surface object may outlive its array, and a new texture can then get the same value. So look
  // for an object of the right kind.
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

runtime::Extent extentOf(const Array3D& wanted, const vulkan::DeviceInfo& device) {
  require((wanted.flags & ~(kLayered | kHasSurface | kCube | kGathers)) == 0,
          "sparse arrays and those for graphics or video are not supported", Result::NotSupported);
  const bool isLayered = (wanted.flags & kLayered) != 0;
  const bool isCube = (wanted.flags & kCube) != 0;
  const size_t depth = isLayered || isCube ? 0 : wanted.depth;
  const int most = valueOf(depth == 0 ? Attribute::Texture2D : Attribute::Texture3D, device);
  require(
      wanted.width != 0 && (wanted.height != 0 || depth == 0) && (wanted.depth != 0 || !isLayered),
      "the array is empty");
  require(std::max({wanted.width, wanted.height, depth}) <= static_cast<size_t>(most) &&
              wanted.depth - depth <= device.limits.maxImageArrayLayers,
          "the array is larger than the device's images can be");
  require(!isCube || (wanted.width == wanted.height &&
                      (isLayered ? wanted.depth % 6 == 0 : wanted.depth == 6)),
          "a cube must have six square faces in each layer");
  runtime::Extent extent = extentOf(wanted.width, wanted.height, depth);
  extent.isCube = isCube;
  if (isLayered) extent.layers = static_cast<uint32_t>(wanted.depth) / extent.facesPerLayer();
  return extent;
}

/// As in CUDA, the count of levels is clamped to what the size allows.
template <typename T>
Handle addArray(Call& call, const Array3D& wanted, unsigned levels = 1) {
  runtime::Extent extent = extentOf(wanted, call.runtime().device().info());
  extent.levels = std::clamp(levels, 1U, extent.mostLevels());
  auto array = std::make_unique<T>();
  array->description = wanted;
  array->image =
      std::make_shared<runtime::Image>(call.runtime().images(), formatOf(wanted.texel), extent);
  return call.add(std::move(array));
}

std::unique_ptr<runtime::Texture> textureOfArray(Call& call, const Resource& resource,
                                                 const Sampler& sampler, const ResourceView* view) {
  runtime::ImageTable& table = call.runtime().images();
  runtime::Sampling sampling = samplingOf(sampler);
  if (resource.type == kMipmapResource) {
    const auto& mipmap = call.find<MipmappedArray>(resource.array);
    addLevelSettings(sampler, sampling);
    if (view != nullptr)
      sampling.view = viewOf(*view, mipmap.description, mipmap.image->extent().levels);
    return std::make_unique<runtime::Texture>(table, *mipmap.image, sampling);
  }
  const auto& array = call.find<Array>(resource.array);
  if (view != nullptr) sampling.view = viewOf(*view, array.description, 1);
  if (array.level) {
    sampling.view.firstLevel = *array.level;
    sampling.view.levels = 1;
  }
  return std::make_unique<runtime::Texture>(table, *array.image, sampling);
}

std::unique_ptr<runtime::Texture> textureOfMemory(Call& call, const Resource& resource,
                                                  const Sampler& sampler) {
  runtime::ImageTable& table = call.runtime().images();
  runtime::Sampling sampling = samplingOf(sampler);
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
    sampling = {.readsNormalized = sampling.readsNormalized, .isSrgb = sampling.isSrgb};
  } else {
    require(memory.width != 0 && memory.height != 0 &&
                std::max({memory.width, memory.height, memory.pitch}) <= INT32_MAX,
            "the texture is empty or too large");
    texels.extent = extentOf(memory.width, memory.height, 0);
    texels.pitch = static_cast<uint32_t>(memory.pitch);
  }
  return std::make_unique<runtime::Texture>(table, texels, sampling);
}

}  // namespace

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
                                              const Sampler& sampler, const ResourceView* view) {
  const bool isArray = resource.type == kArrayResource || resource.type == kMipmapResource;
  require(isArray || view == nullptr, "only an array can have a view");
  auto texture = isArray ? textureOfArray(call, resource, sampler, view)
                         : textureOfMemory(call, resource, sampler);
  call.runtime().translation.hasFullTextures |= texture->needsFullReads();
  return texture;
}

extern "C" {

Result CUDAAPI cuArray3DCreate_v2(Handle* array, const Array3D* description) {
  return serve([&](Call& call) {
    Handle& handle = at(array);
    handle = addArray<Array>(call, at(description));
  });
}

Result CUDAAPI cuArrayCreate_v2(Handle* array, const Array2D* description) {
  return serve([&](Call& call) {
    Handle& handle = at(array);
    const Array2D& wanted = at(description);
    handle = addArray<Array>(call, {wanted.width, wanted.height, 0, wanted.texel, 0});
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
  return serve([&](Call& call) {
    require(!call.find<Array>(array).level, "a level goes with its mipmapped array");
    call.destroy<Array>(array);
  });
}

Result CUDAAPI cuMipmappedArrayCreate(Handle* mipmap, const Array3D* description, unsigned levels) {
  return serve([&](Call& call) {
    Handle& handle = at(mipmap);
    handle = addArray<MipmappedArray>(call, at(description), levels);
  });
}

Result CUDAAPI cuMipmappedArrayGetLevel(Handle* array, Handle mipmap, unsigned level) {
  return serve([&](Call& call) {
    Handle& handle = at(array);
    auto& whole = call.find<MipmappedArray>(mipmap);
    require(level < whole.image->extent().levels, "there is no such level");
    if (!whole.levels.contains(level)) {
      auto part = std::make_unique<Array>();
      const auto [width, height, depth] = whole.image->extent().sizeOfLevel(level);
      const Array3D& first = whole.description;
      part->description = {width, first.height == 0 ? 0 : height, first.depth == 0 ? 0 : depth,
                           first.texel, first.flags};
      part->image = whole.image;
      part->level = level;
      const Handle added = call.add(std::move(part));
      call.find<Array>(added).owner = whole.owner;
      whole.levels[level] = added;
    }
    handle = whole.levels.at(level);
  });
}

Result CUDAAPI cuMipmappedArrayDestroy(Handle mipmap) {
  return serve([&](Call& call) {
    for (const auto& [level, array] : call.find<MipmappedArray>(mipmap).levels)
      call.destroy<Array>(array);
    call.destroy<MipmappedArray>(mipmap);
  });
}

Result CUDAAPI cuTexObjectCreate(uint64_t* texture, const Resource* resource,
                                 const Sampler* sampler, const ResourceView* view) {
  return serve([&](Call& call) {
    uint64_t& value = at(texture);
    auto object = std::make_unique<TextureObject>();
    object->texture = makeTexture(call, at(resource), at(sampler), view);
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
    value = addImageObject(call, call.find<Array>(resource->array).surface(),
                           std::make_unique<SurfaceObject>());
  });
}

Result CUDAAPI cuSurfObjectDestroy(uint64_t surface) {
  return serve([&](Call& call) { destroyImageObject<SurfaceObject>(call, surface); });
}

}  // extern "C"

}  // namespace ptxvk::cuda
