/* ptxvk on an application's own Vulkan device, so that it can draw from the pool with no copy. */
#ifndef PTXVK_VULKAN_H
#define PTXVK_VULKAN_H

/* NOLINTBEGIN(modernize-use-using): this is C. */
#include <vulkan/vulkan_core.h>

#include "ptxvk.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ptxvk_vulkan_device {
  /* Made through the system's Vulkan loader, for Vulkan 1.2 or later. */
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  /* What the device was created from. It must enable shaderInt64, bufferDeviceAddress and
   * timelineSemaphore, and kernels use whichever other features it enables. */
  const VkDeviceCreateInfo* create_info;
  /* A compute queue. Any call on the context may submit to it, so no other thread may use it then.
   */
  uint32_t queue_family;
  uint32_t queue_index;
} ptxvk_vulkan_device;

/* The device must outlive the context. Work on its queue needs no barriers of the application's:
 * what is submitted after ptxvk_submit sees the kernels' results, and later launches wait for it.
 */
ptxvk_result ptxvk_context_adopt(const ptxvk_vulkan_device* device, const ptxvk_options* options,
                                 ptxvk_context** context);

/* The buffer that each ptxvk_pointer is an offset in. On an adopted device it serves for vertices,
 * indices, indirect commands, storage and transfers, and belongs to the context's queue family. */
VkBuffer ptxvk_pool_buffer(ptxvk_context* context);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif
