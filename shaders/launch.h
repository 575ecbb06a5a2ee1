/* This part is the same in every kernel's header. It is C99, and needs no library of ptxvk. */
#ifndef PTXVK_KERNEL_INFO_1
#define PTXVK_KERNEL_INFO_1

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __GNUC__
#define PTXVK_KERNEL_MUST_CHECK __attribute__((warn_unused_result))
#else
#define PTXVK_KERNEL_MUST_CHECK
#endif

typedef struct ptxvk_kernel_constant {
  const char* name;
  uint32_t id;
} ptxvk_kernel_constant;

/* A push constant that the host fills in, beside the kernel's parameters. */
typedef struct ptxvk_kernel_host_value {
  const char* name;
  uint32_t offset, size;
  uint32_t buffer_bytes; /* Unless 0, the value is the address of a zeroed buffer of this size. */
} ptxvk_kernel_host_value;

/* Descriptors of set 0. */
typedef struct ptxvk_kernel_binding {
  const char* name; /* "texels", "filtered" or "surfaces" */
  uint32_t binding;
  uint32_t descriptor_type; /* A VkDescriptorType. */
  uint32_t count;
  /* For a fixed binding: the variable or parameter that holds the handle, the handle's offset in
     it, and the kind of view. */
  const char* holder;
  int is_parameter;
  uint32_t offset, dimensions;
  int is_layered;
} ptxvk_kernel_binding;

/* A __constant__ or __device__ variable, at an offset in its module's block. */
typedef struct ptxvk_kernel_variable {
  const char *symbol, *name;
  uint64_t offset, size;
  const uint8_t* first_bytes; /* The rest of it starts as zero. */
  size_t first_byte_count;
} ptxvk_kernel_variable;

/* Bytes of the block that start as a part of a pointer to `target`, another offset in the block. */
typedef struct ptxvk_kernel_pointer {
  uint64_t offset;
  uint32_t size, first_byte;
  uint64_t target;
} ptxvk_kernel_pointer;

typedef struct ptxvk_kernel_info {
  const char *symbol, *name; /* As PTX and as C++ spell it. */
  const uint32_t* spirv;
  size_t spirv_bytes;

  /* Under Vulkan's names, for a device of version 1.2. */
  const char* const* features;
  uint32_t feature_count;
  const char* const* extensions;
  uint32_t extension_count;
  uint32_t subgroup_size; /* Unless 0, the pipeline must require full subgroups of this size. */

  const ptxvk_kernel_constant* constants;
  uint32_t constant_count;
  uint32_t max_threads;
  uint32_t required_block[3]; /* Zeros if any block will do. */
  uint32_t block_width_multiple;
  uint32_t shared_bytes, spilled_bytes; /* Without dynamic shared memory. */

  uint32_t address_size, parameter_bytes, push_constant_bytes;
  const ptxvk_kernel_host_value* host_values;
  uint32_t host_value_count;
  uint32_t pool_alignment, pool_spare_bytes, largest_pool_bytes; /* Zeros if it needs no pool. */

  const ptxvk_kernel_binding* bindings;
  uint32_t binding_count;

  const ptxvk_kernel_variable* variables;
  uint32_t variable_count;
  const ptxvk_kernel_pointer* pointers;
  uint32_t pointer_count;
  uint64_t variable_block_bytes;
  uint32_t variable_block_alignment;
} ptxvk_kernel_info;

/* What CUDA's <<<grid, block, dynamic_shared_bytes>>> says of one block. */
typedef struct ptxvk_kernel_block {
  uint32_t x, y, z, dynamic_shared_bytes;
} ptxvk_kernel_block;

#define PTXVK_KERNEL_MOST_CONSTANTS 5

/* The size of the workgroup that runs a block of so many threads. */
static inline uint32_t ptxvk_kernel_invocations(const ptxvk_kernel_info* kernel, uint32_t threads) {
  const uint32_t per_subgroup = kernel->subgroup_size > 32 ? kernel->subgroup_size : 32;
  if (kernel->subgroup_size == 0) return threads;
  return (threads + per_subgroup - 1) / per_subgroup * kernel->subgroup_size;
}

/* Sets values[i] for each of kernel->constants. Returns NULL, or why the kernel cannot run with
   this block. */
PTXVK_KERNEL_MUST_CHECK static inline const char* ptxvk_kernel_specialize(
    const ptxvk_kernel_info* kernel, ptxvk_kernel_block block,
    uint32_t values[PTXVK_KERNEL_MOST_CONSTANTS]) {
  const uint32_t* required = kernel->required_block;
  const uint32_t threads = block.x * block.y * block.z;
  const uint32_t by_id[] = {block.x, block.y, block.z, block.dynamic_shared_bytes,
                            ptxvk_kernel_invocations(kernel, threads)};
  if (block.x == 0 || block.y == 0 || block.z == 0) return "each side of a block must be 1 or more";
  if (block.x > 1024 || block.y > 1024 || block.z > 1024 || threads > kernel->max_threads)
    return "the block has more threads than the kernel allows";
  if (required[0] != 0 &&
      (block.x != required[0] || block.y != required[1] || block.z != required[2]))
    return "the block is not the one that the kernel requires";
  if (block.x % kernel->block_width_multiple != 0)
    return "the block's width must be a multiple of 32, or the kernel needs --any-block-width";
  for (uint32_t i = 0; i < kernel->constant_count; ++i) values[i] = by_id[kernel->constants[i].id];
  return NULL;
}

/* Gives the kernel's variables their first values. `block` is the host's view of the module's
   block of variables, and `pointer` is the kernel's pointer to it. */
static inline void ptxvk_kernel_initialize_variables(const ptxvk_kernel_info* kernel, void* block,
                                                     uint64_t pointer) {
  uint8_t* const bytes = (uint8_t*)block;
  for (uint32_t i = 0; i < kernel->variable_count; ++i) {
    const ptxvk_kernel_variable* variable = &kernel->variables[i];
    memset(bytes + variable->offset, 0, (size_t)variable->size);
    if (variable->first_bytes != NULL)
      memcpy(bytes + variable->offset, variable->first_bytes, variable->first_byte_count);
  }
  for (uint32_t i = 0; i < kernel->pointer_count; ++i) {
    const ptxvk_kernel_pointer* part = &kernel->pointers[i];
    const uint64_t value = (pointer + part->target) >> 8 * part->first_byte;
    for (uint32_t at = 0; at < part->size; ++at)
      bytes[part->offset + at] = (uint8_t)(value >> 8 * at);
  }
}

/* By its C++ name or its symbol. NULL if the kernel does not use it. */
static inline const ptxvk_kernel_variable* ptxvk_kernel_find_variable(
    const ptxvk_kernel_info* kernel, const char* name) {
  for (uint32_t i = 0; i < kernel->variable_count; ++i) {
    const ptxvk_kernel_variable* variable = &kernel->variables[i];
    if (strcmp(variable->name, name) == 0 || strcmp(variable->symbol, name) == 0) return variable;
  }
  return NULL;
}

#endif

/* For a host that has included Vulkan's header before this one. */
#if defined(VK_EXT_subgroup_size_control) && !defined(PTXVK_KERNEL_STAGE_1)
#define PTXVK_KERNEL_STAGE_1

/* `create_info` points into the other members, so do not copy or move this once it is filled. */
typedef struct ptxvk_kernel_stage {
  VkPipelineShaderStageCreateInfo create_info;
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT subgroup;
  VkSpecializationInfo specialization;
  VkSpecializationMapEntry entries[PTXVK_KERNEL_MOST_CONSTANTS];
  uint32_t values[PTXVK_KERNEL_MOST_CONSTANTS];
} ptxvk_kernel_stage;

/* Describes the stage of a compute pipeline, with every constant and the subgroup size. Returns
   NULL, or why the kernel cannot run with this block, and then the stage has no shader. */
PTXVK_KERNEL_MUST_CHECK static inline const char* ptxvk_kernel_fill_stage(
    const ptxvk_kernel_info* kernel, VkShaderModule shader, ptxvk_kernel_block block,
    ptxvk_kernel_stage* stage) {
  memset(stage, 0, sizeof(*stage));
  const char* const problem = ptxvk_kernel_specialize(kernel, block, stage->values);
  if (problem != NULL) return problem;
  for (uint32_t i = 0; i < kernel->constant_count; ++i) {
    stage->entries[i].constantID = kernel->constants[i].id;
    stage->entries[i].offset = 4 * i;
    stage->entries[i].size = 4;
  }
  stage->specialization.mapEntryCount = kernel->constant_count;
  stage->specialization.pMapEntries = stage->entries;
  stage->specialization.dataSize = sizeof(stage->values);
  stage->specialization.pData = stage->values;
  stage->create_info.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  stage->create_info.stage = VK_SHADER_STAGE_COMPUTE_BIT;
  stage->create_info.module = shader;
  stage->create_info.pName = "main";
  stage->create_info.pSpecializationInfo = &stage->specialization;
  if (kernel->subgroup_size == 0) return NULL;
  stage->subgroup.sType =
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT;
  stage->subgroup.requiredSubgroupSize = kernel->subgroup_size;
  stage->create_info.pNext = &stage->subgroup;
  stage->create_info.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
  return NULL;
}

#endif
