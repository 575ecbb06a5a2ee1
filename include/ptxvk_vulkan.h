/* Runs ptxvk on an application's own Vulkan device, so that the application can draw from the
 * memory that kernels write, without copying it. */
#ifndef PTXVK_VULKAN_H
#define PTXVK_VULKAN_H

/* NOLINTBEGIN(modernize-use-using): this is C. */
#include <vulkan/vulkan_core.h>

#include "ptxvk.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct ptxvk_vulkan_device {
  /* The instance must come from the system's Vulkan loader, and be for Vulkan 1.2 or later. */
  VkInstance instance;
  VkPhysicalDevice physical_device;
  VkDevice device;
  /* The structure that the device was created from. It must enable shaderInt64, bufferDeviceAddress
   * and timelineSemaphore. Kernels also use any other features that it enables. */
  const VkDeviceCreateInfo* create_info;
  /* A queue that supports compute. Any call on the context may submit work to this queue, so no
   * other thread may use the queue during such a call. */
  uint32_t queue_family;
  uint32_t queue_index;
} ptxvk_vulkan_device;

/* Creates a context on the application's device, which must outlive the context. The application
 * needs no barriers of its own on the shared queue. Work that it submits after ptxvk_submit sees
 * the kernels' results, and later launches wait for that work. */
ptxvk_result ptxvk_context_adopt(const ptxvk_vulkan_device* device, const ptxvk_options* options,
                                 ptxvk_context** context);

/* Returns the pool, the buffer into which every ptxvk_pointer is an offset. On the application's
 * own device, you can use it for vertices, indices, indirect commands, storage and transfers. It
 * belongs to the context's queue family. */
VkBuffer ptxvk_pool_buffer(ptxvk_context* context);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif
