#include "runtime/images/image_table.h"

#include <fmt/format.h>
#include <algorithm>

#include "runtime/core/error.h"
#include "translator/abi/manifest.h"

namespace ptxvk::runtime {

// The records, and then the lock for partial stores to a surface.
static_assert(kImageTableBytes == kImageHandles * sizeof(ImageTable::Record) + sizeof(uint32_t));
static_assert(kDetailedImageTableBytes ==
              kImageDetailsOffset + kImageHandles * sizeof(ImageTable::Details));

vulkan::DescriptorArrays ImageTable::makeDescriptors(const vulkan::Device& device) {
  return {device,
          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
           VK_DESCRIPTOR_TYPE_STORAGE_IMAGE},
          kImageHandles};
}

ImageTable::ImageTable(vulkan::Queue& queue, vulkan::DescriptorArrays& descriptors)
    : queue_(queue),
      descriptors_(descriptors),
      records_(queue.device(), kDetailedImageTableBytes, vulkan::Memory::Device),
      hasDetails_(kImageHandles),
      freeHandles_(std::make_shared<std::vector<uint32_t>>()) {
  queue.fill({records_}, kDetailedImageTableBytes);
  for (uint32_t handle = kImageHandles - 1; handle > 0; --handle) freeHandles_->push_back(handle);
}

ImageTable::Entry::Entry(ImageTable& owner, uint32_t wanted) : freeHandles(owner.freeHandles_) {
  // Finished work gives its handles back.
  if (freeHandles->empty() || (wanted != 0 && std::ranges::count(*freeHandles, wanted) == 0))
    owner.queue_.finish();
  if (freeHandles->empty())
    throw KernelError(
        fmt::format("at most {} textures and surfaces can exist at once", kImageHandles - 1));
  const auto taken = wanted == 0 ? freeHandles->end() - 1 : std::ranges::find(*freeHandles, wanted);
  if (taken == freeHandles->end()) throw KernelError(fmt::format("the handle {} is taken", wanted));
  handle = *taken;
  freeHandles->erase(taken);
}

void ImageTable::write(const Entry& entry, const Record& record, const Details& details) {
  queue_.write({records_, entry.handle * sizeof(Record)}, bytesOf(std::span(&record, 1)));
  const bool hasAny = details != Details{};
  if (hasAny || hasDetails_[entry.handle])
    queue_.write({records_, kImageDetailsOffset + entry.handle * sizeof(Details)},
                 bytesOf(std::span(&details, 1)));
  hasDetails_[entry.handle] = hasAny;
}

}  // namespace ptxvk::runtime
