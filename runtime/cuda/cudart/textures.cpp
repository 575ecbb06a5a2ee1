// Arrays, texture and surface objects, and texture and surface references.
#include "runtime/cuda/cudart/textures.h"

#include <algorithm>

#include "runtime/cuda/cudart/registry.h"

namespace ptxvk::cuda::cudart {
namespace {

struct Format {
  ArrayFormat format;
  Channels::Kind kind;
  int bits;
};

constexpr Format kFormats[] = {{kU8, Channels::kUnsigned, 8},   {kU16, Channels::kUnsigned, 16},
                               {kU32, Channels::kUnsigned, 32}, {kS8, Channels::kSigned, 8},
                               {kS16, Channels::kSigned, 16},   {kS32, Channels::kSigned, 32},
                               {kF16, Channels::kFloat, 16},    {kF32, Channels::kFloat, 32}};

Channels channelsOf(const Format& format, unsigned count) {
  const auto bitsOf = [&](unsigned channel) { return channel < count ? format.bits : 0; };
  return {bitsOf(0), bitsOf(1), bitsOf(2), bitsOf(3), format.kind};
}

Texel texelOf(const Channels& wanted) {
  require(wanted.kind <= Channels::kNone, "packed and compressed formats are not supported",
          Result::NotSupported);
  for (const Format& format : kFormats) {
    for (const unsigned count : {1U, 2U, 4U}) {
      if (channelsOf(format, count) == wanted) return {format.format, count};
    }
  }
  throw Failure{Result::InvalidChannels, "a texel must have 1, 2 or 4 channels of one size"};
}

Resource resourceOf(const ResourceOf<Channels>& wanted) {
  Resource resource{wanted.type};
  if (wanted.type == kLinearResource || wanted.type == kPitchedResource) {
    const auto& [start, channels, width, height, pitch] = wanted.memory;
    resource.memory = {start, texelOf(channels), width, height, pitch};
  } else {
    resource.array = wanted.array;
  }
  return resource;
}

Sampler samplerOf(const TextureSettings& settings) {
  Sampler sampler{settings.addressModes, settings.filterMode};
  if (settings.readsNormalized == 0) sampler.flags |= kReadsIntegers;
  if (settings.hasNormalizedCoordinates != 0) sampler.flags |= kNormalizedCoordinates;
  if (settings.isSrgb != 0) sampler.flags |= kSrgb;
  if (kRuntimeVersion >= 12000 && settings.isSeamless != 0) sampler.flags |= kSeamless;
  sampler.mipmapFilterMode = settings.levels.filterMode;
  sampler.levelBias = settings.levels.bias;
  sampler.lowestLevel = settings.levels.lowest;
  sampler.highestLevel = settings.levels.highest;
  sampler.border = settings.border;
  return sampler;
}

/// Copies the current settings of the program's texture reference to the driver's.
Handle configured(const ReferenceSettings* shadow) {
  const auto [reference, readsNormalized] = textureOf(shadow);
  check(cuTexRefSetFlags(reference,
                         (readsNormalized ? 0U : kReadsIntegers) |
                             (shadow->hasNormalizedCoordinates != 0 ? kNormalizedCoordinates : 0U) |
                             (shadow->isSrgb != 0 ? kSrgb : 0U)));
  check(cuTexRefSetFilterMode(reference, shadow->filterMode));
  for (unsigned axis = 0; axis < 3; ++axis)
    check(cuTexRefSetAddressMode(reference, axis, shadow->addressModes[axis]));
  return reference;
}

/// Lets the driver take an array's own format.
constexpr unsigned kOverridesFormat = 1;

}  // namespace

ArrayInfo infoOfArray(Handle array) {
  Array3D known{};
  check(cuArray3DGetDescriptor_v2(&known, array));
  ArrayInfo info{.size = {known.width, known.height, known.depth}, .flags = known.flags};
  for (const Format& format : kFormats) {
    if (format.format == known.texel.format)
      info.channels = channelsOf(format, known.texel.channels);
  }
  return info;
}

extern "C" {

Channels CUDAAPI cudaCreateChannelDesc(int x, int y, int z, int w, Channels::Kind kind) {
  return {x, y, z, w, kind};
}

Error CUDAAPI cudaMalloc3DArray(Handle* array, const Channels* channels, Size3 size,
                                unsigned flags) {
  return serve([&] {
    const Array3D wanted{size.x, size.y, size.z, texelOf(at(channels)), flags};
    return cuArray3DCreate_v2(array, &wanted);
  });
}

Error CUDAAPI cudaMallocArray(Handle* array, const Channels* channels, size_t width, size_t height,
                              unsigned flags) {
  return cudaMalloc3DArray(array, channels, {width, height, 0}, flags);
}

Error CUDAAPI cudaFreeArray(Handle array) {
  return serve([&] { return array == Handle{} ? Result::Success : cuArrayDestroy(array); });
}

Error CUDAAPI cudaMallocMipmappedArray(Handle* mipmap, const Channels* channels, Size3 size,
                                       unsigned levels, unsigned flags) {
  return serve([&] {
    const Array3D wanted{size.x, size.y, size.z, texelOf(at(channels)), flags};
    return cuMipmappedArrayCreate(mipmap, &wanted, levels);
  });
}

Error CUDAAPI cudaGetMipmappedArrayLevel(Handle* array, Handle mipmap, unsigned level) {
  return serve([&] { return cuMipmappedArrayGetLevel(array, mipmap, level); });
}

Error CUDAAPI cudaFreeMipmappedArray(Handle mipmap) {
  return serve(
      [&] { return mipmap == Handle{} ? Result::Success : cuMipmappedArrayDestroy(mipmap); });
}

Error CUDAAPI cudaArrayGetInfo(Channels* channels, Size3* size, unsigned* flags, Handle array) {
  return serve([&] {
    const ArrayInfo info = infoOfArray(array);
    if (channels != nullptr) *channels = info.channels;
    if (size != nullptr) *size = info.size;
    if (flags != nullptr) *flags = info.flags;
  });
}

Error CUDAAPI cudaGetChannelDesc(Channels* channels, Handle array) {
  return serve([&] { at(channels) = infoOfArray(array).channels; });
}

Error CUDAAPI cudaCreateTextureObject(uint64_t* texture, const ResourceOf<Channels>* wanted,
                                      const TextureSettings* settings, const ResourceView* view) {
  return serve([&] {
    const Resource resource = resourceOf(at(wanted));
    const Sampler sampler = samplerOf(at(settings));
    return cuTexObjectCreate(texture, &resource, &sampler, view);
  });
}

Error CUDAAPI cudaDestroyTextureObject(uint64_t texture) {
  return serve([&] { return cuTexObjectDestroy(texture); });
}

Error CUDAAPI cudaCreateSurfaceObject(uint64_t* surface, const ResourceOf<Channels>* wanted) {
  return serve([&] {
    const Resource resource = resourceOf(at(wanted));
    return cuSurfObjectCreate(surface, &resource);
  });
}

Error CUDAAPI cudaDestroySurfaceObject(uint64_t surface) {
  return serve([&] { return cuSurfObjectDestroy(surface); });
}

Error CUDAAPI cudaBindTexture(size_t* offset, const void* shadow, const void* start,
                              const Channels* channels, size_t bytes) {
  return serve([&] {
    const auto [reference, readsNormalized] = textureOf(shadow);
    const Texel texel = texelOf(at(channels));
    // CUDA's C++ header passes the largest possible number when the program gives no size.
    DevicePointer block = 0;
    size_t blockBytes = 0;
    check(cuMemGetAddressRange_v2(&block, &blockBytes, addressOf(start)));
    check(cuTexRefSetFormat(reference, texel.format, texel.channels));
    check(cuTexRefSetFlags(reference, readsNormalized ? 0U : unsigned{kReadsIntegers}));
    return cuTexRefSetAddress_v2(offset, reference, addressOf(start),
                                 std::min<size_t>(bytes, block + blockBytes - addressOf(start)));
  });
}

Error CUDAAPI cudaBindTexture2D(size_t* offset, const ReferenceSettings* shadow, const void* start,
                                const Channels* channels, size_t width, size_t height,
                                size_t pitch) {
  return serve([&] {
    const Array2D layout{width, height, texelOf(at(channels))};
    check(cuTexRefSetAddress2D_v3(configured(shadow), &layout, addressOf(start), pitch));
    if (offset != nullptr) *offset = 0;
  });
}

Error CUDAAPI cudaBindTextureToArray(const ReferenceSettings* shadow, Handle array,
                                     const Channels*) {
  return serve([&] { return cuTexRefSetArray(configured(shadow), array, kOverridesFormat); });
}

Error CUDAAPI cudaBindTextureToMipmappedArray(const ReferenceSettings* shadow, Handle mipmap,
                                              const Channels*) {
  return serve([&] {
    Handle reference = configured(shadow);
    check(cuTexRefSetMipmapFilterMode(reference, shadow->levels.filterMode));
    check(cuTexRefSetMipmapLevelBias(reference, shadow->levels.bias));
    check(cuTexRefSetMipmapLevelClamp(reference, shadow->levels.lowest, shadow->levels.highest));
    return cuTexRefSetMipmappedArray(reference, mipmap, kOverridesFormat);
  });
}

Error CUDAAPI cudaBindSurfaceToArray(const void* shadow, Handle array, const Channels*) {
  return serve([&] { return cuSurfRefSetArray(surfaceOf(shadow), array, 0); });
}

Error CUDAAPI cudaUnbindTexture(const void* shadow) {
  return serve([&] { return cuTexRefSetAddress_v2(nullptr, textureOf(shadow).reference, 0, 0); });
}

}  // extern "C"

}  // namespace ptxvk::cuda::cudart
