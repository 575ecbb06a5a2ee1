#include "runtime/images/textures.h"

#include <fmt/format.h>

#include <bit>

#include "runtime/core/error.h"
#include "translator/abi/manifest.h"

namespace ptxvk::runtime {
namespace {

using ir::Type;

// As in shaders/images.glsl and shaders/textures.glsl.
enum Encoding : uint32_t { kUnsigned, kSigned, kFloating, kUnorm, kSnorm };

Encoding encodingOf(Type type, bool readsNormalized) {
  if (ir::isFloat(type)) return kFloating;
  if (readsNormalized && ir::widthOf(type) < 32) return ir::isSigned(type) ? kSnorm : kUnorm;
  return ir::isSigned(type) ? kSigned : kUnsigned;
}

ImageTable::Record recordOf(TexelFormat format, Extent extent, const Sampling& sampling) {
  constexpr ir::TypeSet kTexelTypes{Type::U8,  Type::S8,  Type::U16, Type::S16,
                                    Type::U32, Type::S32, Type::F16, Type::F32};
  if (!kTexelTypes.has(format.type) || !std::has_single_bit(format.channels) ||
      format.channels > 4) {
    throw KernelError(fmt::format("a texel cannot be {} channels of {}", format.channels,
                                  ir::nameOf(format.type)));
  }
  ImageTable::Record record{.extent = extent,
                            .encoding = encodingOf(format.type, sampling.readsNormalized),
                            .channels = format.channels,
                            .channelBytes = ir::sizeOf(format.type),
                            .isNormalized = sampling.hasNormalizedCoordinates,
                            .isFiltered = sampling.filtersLinearly};
  if (sampling.filtersLinearly && record.encoding < kFloating) {
    throw KernelError(
        "linear filtering needs floats, or 8- or 16-bit integers that are read as normalized");
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    const AddressMode mode = sampling.addressModes[axis];
    // Only normalized coordinates repeat.
    const bool clamps = axis >= extent.dimensions ||
                        (!sampling.hasNormalizedCoordinates && mode != AddressMode::Border);
    record.addressModes[axis] = static_cast<uint32_t>(clamps ? AddressMode::Clamp : mode);
  }
  return record;
}

VkFormat filteredFormat(TexelFormat format) {
  using Formats = std::array<VkFormat, 3>;
  const auto pick = [&](Formats formats) { return formats[format.channels / 2]; };
  switch (format.type) {
    case Type::U8:
      return pick({VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM});
    case Type::S8:
      return pick({VK_FORMAT_R8_SNORM, VK_FORMAT_R8G8_SNORM, VK_FORMAT_R8G8B8A8_SNORM});
    case Type::U16:
      return pick({VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM});
    case Type::S16:
      return pick({VK_FORMAT_R16_SNORM, VK_FORMAT_R16G16_SNORM, VK_FORMAT_R16G16B16A16_SNORM});
    case Type::F16:
      return pick({VK_FORMAT_R16_SFLOAT, VK_FORMAT_R16G16_SFLOAT, VK_FORMAT_R16G16B16A16_SFLOAT});
    default:
      return pick({VK_FORMAT_R32_SFLOAT, VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32A32_SFLOAT});
  }
}

vulkan::OwnedSampler createSampler(const vulkan::Device& device, const ImageTable::Record& record) {
  const auto modeOf = [&](size_t axis) {
    switch (static_cast<AddressMode>(record.addressModes[axis])) {
      case AddressMode::Wrap: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
      case AddressMode::Mirror: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
      case AddressMode::Border: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
      default: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
    }
  };
  const VkSamplerCreateInfo info{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                 .magFilter = VK_FILTER_LINEAR,
                                 .minFilter = VK_FILTER_LINEAR,
                                 .addressModeU = modeOf(0),
                                 .addressModeV = modeOf(1),
                                 .addressModeW = modeOf(2),
                                 .borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
  return {device, info, "create a sampler"};
}

uint32_t numberOf(ImageBinding binding) { return static_cast<uint32_t>(binding); }

}  // namespace

HandleOwner::~HandleOwner() {
  try {
    // A stale handle must not lead a kernel to a destroyed image. Linear texels are in the pool.
    if (entry_->image != nullptr || entry_->viewed != nullptr)
      table_.write(*entry_, {.extent = {{0, 0, 0}, 0}});
  } catch (const vulkan::Error&) {
    // The device is lost, which the next wait reports.
  }
  table_.queue().keepAlive(std::move(entry_));
}

Image::Image(ImageTable& table, TexelFormat format, Extent extent, uint32_t handle)
    : HandleOwner(table, handle), format_(format), extent_(extent) {
  ImageTable::Record record = recordOf(format, extent, {});
  record.slot = entry_->handle;
  const auto [width, height, depth] = extent.size;
  entry_->image = std::make_unique<vulkan::Image>(table.queue(), VkExtent3D{width, height, depth},
                                                  extent.dimensions == 3, format.bytes());
  entry_->view = entry_->image->rawView();
  table.descriptors().write(numberOf(ImageBinding::Texels), record.slot, entry_->view.get());
  table.descriptors().write(numberOf(ImageBinding::Surfaces), record.slot, entry_->view.get());
  table.write(*entry_, record);
}

Texture::Texture(ImageTable& table, const Image& image, const Sampling& sampling, uint32_t handle)
    : HandleOwner(table, handle), origin_{sampling, image.handle()} {
  ImageTable::Record record = recordOf(image.format_, image.extent_, sampling);
  record.slot = image.entry_->handle;
  entry_->viewed = image.entry_;
  const vulkan::Device& device = table.queue().device();
  // Lavapipe rounds the filtered value of 8-bit texels to 8 bits again.
  const bool isCoarse =
      device.info().type == VK_PHYSICAL_DEVICE_TYPE_CPU && ir::widthOf(image.format_.type) == 8;
  if (sampling.filtersLinearly && !isCoarse &&
      vulkan::canFilter(device, filteredFormat(image.format_))) {
    entry_->view =
        image.entry_->image->sampledView(filteredFormat(image.format_), image.format_.channels);
    entry_->sampler = createSampler(device, record);
    table.descriptors().write(numberOf(ImageBinding::Filtered), entry_->handle, entry_->view.get(),
                              entry_->sampler.get());
    record.isFiltered = std::max(image.extent_.dimensions, 2U);
  }
  table.write(*entry_, record);
}

Texture::Texture(ImageTable& table, const LinearTexels& texels, const Sampling& sampling,
                 uint32_t handle)
    : HandleOwner(table, handle), origin_{sampling,
                                          0,
                                          texels.memory.pointer(8 * sizeof(void*)) + texels.offset,
                                          texels.format,
                                          texels.extent,
                                          texels.pitch} {
  ImageTable::Record record = recordOf(texels.format, texels.extent, sampling);
  const auto [width, height, depth] = texels.extent.size;
  const uint64_t rowBytes = uint64_t{width} * texels.format.bytes();
  if (texels.offset % 16 != 0 || texels.pitch % texels.format.bytes() != 0 ||
      (height > 1 && texels.pitch < rowBytes)) {
    throw KernelError(
        "a texture's offset must be a multiple of 16, and its pitch whole texels and at least a "
        "row");
  }
  const uint64_t needed = uint64_t{height - 1} * texels.pitch + rowBytes;
  if (texels.offset > texels.memory.size() || needed > texels.memory.size() - texels.offset) {
    throw KernelError(fmt::format("a texture of {} bytes at offset {} does not fit a buffer of {}",
                                  needed, texels.offset, texels.memory.size()));
  }
  const vulkan::Region start = texels.memory.region() + texels.offset;
  record.address = start.buffer.address() + start.offset;
  record.pitch = texels.pitch;
  table.write(*entry_, record);
}

}  // namespace ptxvk::runtime
