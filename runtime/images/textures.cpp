#include "runtime/images/textures.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "runtime/core/error.h"
#include "translator/abi/manifest.h"

namespace ptxvk::runtime {
namespace {

using ir::Type;

// As in shaders/images.glsl and shaders/textures.glsl.
enum Encoding : uint32_t { kUnsigned, kSigned, kFloating, kUnorm, kSnorm };
constexpr uint32_t kLayered = 4;

Encoding encodingOf(Type type, bool readsNormalized) {
  if (ir::isFloat(type)) return kFloating;
  if (readsNormalized && ir::widthOf(type) < 32) return ir::isSigned(type) ? kSnorm : kUnorm;
  return ir::isSigned(type) ? kSigned : kUnsigned;
}

void check(TexelFormat format) {
  constexpr ir::TypeSet kTexelTypes{Type::U8,  Type::S8,  Type::U16, Type::S16,
                                    Type::U32, Type::S32, Type::F16, Type::F32};
  if (!kTexelTypes.has(format.type) || !std::has_single_bit(format.channels) ||
      format.channels > 4) {
    throw KernelError(fmt::format("a texel cannot be {} channels of {}", format.channels,
                                  ir::nameOf(format.type)));
  }
}

ImageTable::Record recordOf(TexelFormat format, const Extent& extent, const Sampling& sampling) {
  check(format);
  ImageTable::Record record{.extent = extent.sizeOfLevel(0),
                            .dimensions = extent.hasSlices() ? kLayered : extent.dimensions,
                            .encoding = encodingOf(format.type, sampling.readsNormalized),
                            .channels = format.channels,
                            .channelBytes = ir::sizeOf(format.type),
                            .isNormalized = sampling.hasNormalizedCoordinates,
                            .isFiltered = sampling.filtersLinearly};
  const bool blends = sampling.filtersLinearly || (sampling.blendsLevels && extent.levels > 1);
  if (blends && record.encoding < kFloating) {
    throw KernelError(
        "linear filtering needs floats, or 8- or 16-bit integers that are read as normalized");
  }
  for (size_t axis = 0; axis < 3; ++axis) {
    const AddressMode mode = sampling.addressModes[axis];
    // Only normalized coordinates repeat.
    const bool clamps = axis >= extent.dimensions || (extent.isCube && sampling.isSeamless) ||
                        (!sampling.hasNormalizedCoordinates && mode != AddressMode::Border);
    record.addressModes[axis] = static_cast<uint32_t>(clamps ? AddressMode::Clamp : mode);
  }
  return record;
}

/// Settings that have no effect on this texture are left at 0.
ImageTable::Details detailsOf(const ImageTable::Record& record, const Extent& extent,
                              const Sampling& sampling) {
  ImageTable::Details details{
      .lastLevel = extent.levels - 1,
      .layers = extent.layers,
      .isSrgb = sampling.isSrgb && record.encoding == kUnorm && record.channelBytes == 1,
      .isSeamless = sampling.isSeamless && extent.isCube};
  std::copy_n(sampling.border.begin(), record.channels, details.border.begin());
  if (extent.levels == 1) return details;
  details.levelBias = sampling.levelBias;
  details.lowestLevel = sampling.lowestLevel;
  details.highestLevel = sampling.highestLevel;
  details.blendsLevels = sampling.blendsLevels;
  return details;
}

/// Whether the texture needs sRGB or a border colour, which only `Details` can describe.
bool changesColors(const ImageTable::Record& record, const ImageTable::Details& details) {
  const bool hasBorder =
      std::ranges::count(record.addressModes, static_cast<uint32_t>(AddressMode::Border)) != 0;
  return details.isSrgb != 0 || (hasBorder && details.border != std::array<uint32_t, 4>{});
}

vulkan::Image::Part partOf(const ImageView& view, const Extent& seen) {
  return {view.firstLevel, seen.levels, view.firstLayer * seen.facesPerLayer(),
          seen.hasSlices() ? seen.sizeOfLevel(0)[2] : 1};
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
                                 .maxLod = VK_LOD_CLAMP_NONE,
                                 .borderColor = VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
  return {device, info, "create a sampler"};
}

uint32_t numberOf(ImageBinding binding) { return static_cast<uint32_t>(binding); }

}  // namespace

HandleOwner::~HandleOwner() {
  try {
    // Clear the record, so that a stale handle cannot lead a kernel to a destroyed image. A texture
    // over linear memory does not need this, because the pool still exists.
    if (entry_->image != nullptr) table_.write(*entry_, {}, {});
  } catch (const vulkan::Error&) {
    // The device is lost, which the next wait reports.
  }
  table_.queue().keepAlive(std::move(entry_));
}

// Write the descriptors for both textures and surfaces, since a faulty kernel may use a handle as
// the wrong kind.
void HandleOwner::show(std::shared_ptr<const vulkan::Image> image,
                       const vulkan::Image::Part& part) {
  entry_->image = std::move(image);
  entry_->rawView = entry_->image->rawView(part);
  for (const ImageBinding binding : {ImageBinding::Texels, ImageBinding::Surfaces})
    table_.descriptors().write(numberOf(binding), entry_->handle, entry_->rawView.get());
}

Image::Image(ImageTable& table, TexelFormat format, Extent extent)
    : table_(table), format_(format), extent_(extent) {
  check(format);
  extent.check();
  const VkImageViewType type = extent.hasSlices()       ? VK_IMAGE_VIEW_TYPE_2D_ARRAY
                               : extent.dimensions == 3 ? VK_IMAGE_VIEW_TYPE_3D
                                                        : VK_IMAGE_VIEW_TYPE_2D;
  storage_ = std::make_shared<vulkan::Image>(table.queue(), type, boxOf(0).size, extent.levels,
                                             format.bytes());
}

Image::~Image() { table_.queue().keepAlive(std::move(storage_)); }

Image::Surface::Surface(const Image& image, uint32_t level, uint32_t wanted)
    : HandleOwner(image.table_, wanted) {
  const ImageView view{.firstLevel = level, .levels = 1};
  const Extent extent = view.of(image.extent_);
  ImageTable::Record record = recordOf(image.format_, extent, {});
  record.slot = entry_->handle;
  show(image.storage_, partOf(view, extent));
  table_.write(*entry_, record, detailsOf(record, extent, {}));
}

uint64_t Image::handle(uint32_t level, uint32_t wanted) const {
  return surfaces_.try_emplace(level, *this, level, wanted).first->second.handle();
}

std::map<uint32_t, uint32_t> Image::surfaces() const {
  std::map<uint32_t, uint32_t> handles;
  for (const auto& [level, surface] : surfaces_)
    handles[level] = static_cast<uint32_t>(surface.handle());
  return handles;
}

vulkan::Image::Box Image::boxOf(uint32_t level) const {
  const auto [width, height, depth] = extent_.sizeOfLevel(level);
  return {{}, {width, height, depth}, level};
}

void Image::write(std::span<const uint8_t> texels) const {
  if (texels.size() != bytes())
    throw KernelError(fmt::format("an image of {} bytes cannot take {}", bytes(), texels.size()));
  const auto startOf = [&](uint32_t level) {
    return static_cast<size_t>(extent_.texelsBefore(level) * format_.bytes());
  };
  for (uint32_t level = 0; level < extent_.levels; ++level)
    storage_->write(boxOf(level),
                    texels.subspan(startOf(level), startOf(level + 1) - startOf(level)));
}

Bytes Image::read() const {
  Bytes texels = storage_->read(boxOf(0));
  for (uint32_t level = 1; level < extent_.levels; ++level) {
    const Bytes more = storage_->read(boxOf(level));
    texels.insert(texels.end(), more.begin(), more.end());
  }
  return texels;
}

Texture::Texture(ImageTable& table, const Image& image, const Sampling& sampling, uint32_t handle)
    : HandleOwner(table, handle), origin_{sampling, image.storage_.get()} {
  const TexelFormat format = sampling.view.of(image.format_);
  const Extent extent = sampling.view.of(image.extent_);
  const vulkan::Image::Part part = partOf(sampling.view, extent);
  ImageTable::Record record = recordOf(format, extent, sampling);
  record.slot = entry_->handle;
  const ImageTable::Details details = detailsOf(record, extent, sampling);
  needsFullReads_ =
      changesColors(record, details) || details.levelBias > 0 || details.lowestLevel > 0;
  show(image.storage_, part);

  const vulkan::Device& device = table.queue().device();
  // Lavapipe rounds the filtered value of 8-bit texels to 8 bits again.
  const bool isCoarse =
      device.info().type == VK_PHYSICAL_DEVICE_TYPE_CPU && ir::widthOf(format.type) == 8;
  // Vulkan makes custom borders and most sRGB formats optional, so the shader filters those.
  const bool isPlain = !changesColors(record, details) && details.isSeamless == 0;
  if (sampling.filtersLinearly && isPlain && !isCoarse &&
      vulkan::canFilter(device, filteredFormat(format))) {
    entry_->filteredView =
        image.storage_->sampledView(part, filteredFormat(format), format.channels);
    entry_->sampler = createSampler(device, record);
    table.descriptors().write(numberOf(ImageBinding::Filtered), entry_->handle,
                              entry_->filteredView.get(), entry_->sampler.get());
    record.isFiltered = std::max(record.dimensions, 2U);
  }
  table.write(*entry_, record, details);
}

Texture::Texture(ImageTable& table, const LinearTexels& texels, const Sampling& sampling,
                 uint32_t handle)
    : HandleOwner(table, handle), origin_{sampling,
                                          nullptr,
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
  const ImageTable::Details details = detailsOf(record, texels.extent, sampling);
  needsFullReads_ = changesColors(record, details);
  table.write(*entry_, record, details);
}

}  // namespace ptxvk::runtime
