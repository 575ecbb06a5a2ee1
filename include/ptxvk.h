/* ptxvk: translates NVIDIA PTX, and runs it on Vulkan. This header is for C99 and C++.
 *
 * A context, with its modules, belongs to one thread at a time. Its work runs in the order of the
 * calls, and only ptxvk_wait and the functions that read wait for it. */
#ifndef PTXVK_H
#define PTXVK_H

/* NOLINTBEGIN(modernize-use-using): this is C. */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum ptxvk_result {
  PTXVK_SUCCESS = 0,
  /* An argument, an input or a setting cannot be used, or no device can. */
  PTXVK_ERROR_INPUT = 1,
  /* A kernel, launch, variable or texture was refused, or a kernel faulted. */
  PTXVK_ERROR_KERNEL = 2,
  /* The pool, the device or the host has no room. */
  PTXVK_ERROR_MEMORY = 3,
  /* Vulkan failed or is missing. After a failed submission or wait, only destroying the context
     works. */
  PTXVK_ERROR_DEVICE = 4
} ptxvk_result;

/* Why this thread's latest failed call failed. It is valid until the next one does. */
const char* ptxvk_last_error(void);
const char* ptxvk_version(void);

/* Start from PTXVK_DEFAULT_OPTIONS, where null and 0 mean the default. */
typedef struct ptxvk_options {
  /* Lets later versions add members. */
  size_t struct_size;
  /* An index or part of a name; by default the best device. */
  const char* device;
  /* A profile's name. Translation is for it, by default for "portable". A context uses only the
   * features that it has too, by default all of the device's. */
  const char* target;
  /* "exact", "standard" or "fast"; by default "standard". */
  const char* math;
  /* All of a context's global memory; by default 512 MiB. */
  uint64_t pool_bytes;
  /* Each thread's stack for recursion; by default 8 KiB. */
  uint32_t stack_bytes;
  uint32_t flags;
} ptxvk_options;

#define PTXVK_DEFAULT_OPTIONS \
  { sizeof(ptxvk_options), NULL, NULL, NULL, 0, 0, 0 }

enum {
  /* Neither read nor write the cache on disk. */
  PTXVK_NO_CACHE = 1,
  /* Translate with a descriptor for each texture and surface. A context ignores this. */
  PTXVK_FIXED_BINDINGS = 2,
  /* Translate every texture read so that it heeds sRGB, the border colour and the settings of
     levels. A context turns this on by itself once a texture needs it. */
  PTXVK_FULL_TEXTURES = 4,
  /* Translate so that the manifest never asks for blocks whose width is a multiple of 32. A context
     does so by itself when a launch needs it. */
  PTXVK_ANY_BLOCK_WIDTH = 8
};

/* PTX text, or a binary that holds some. */
typedef struct ptxvk_source {
  /* What diagnostics call it. */
  const char* name;
  const void* data;
  size_t size;
} ptxvk_source;

/* Translation, which needs no device. Any thread may translate at any time. */

typedef struct ptxvk_shader {
  const char* glsl;
  /* JSON. */
  const char* manifest;
  const uint32_t* spirv;
  size_t spirv_words;
} ptxvk_shader;

/* Here and below, `options` may be null. */
ptxvk_result ptxvk_translate(const ptxvk_source* source, const char* kernel,
                             const ptxvk_options* options, ptxvk_shader** shader);
/* Links all the modules of the sources into one first. */
ptxvk_result ptxvk_translate_linked(const ptxvk_source* sources, size_t count, const char* kernel,
                                    const ptxvk_options* options, ptxvk_shader** shader);
void ptxvk_shader_destroy(ptxvk_shader* shader);

/* Contexts and modules. */

typedef struct ptxvk_context ptxvk_context;
typedef struct ptxvk_module ptxvk_module;

ptxvk_result ptxvk_context_create(const ptxvk_options* options, ptxvk_context** context);
/* Also destroys its modules, memory, images and textures. Work that was not submitted is dropped.
 */
void ptxvk_context_destroy(ptxvk_context* context);

/* Copies the source. A kernel is translated at its first launch. */
ptxvk_result ptxvk_module_load(ptxvk_context* context, const ptxvk_source* source,
                               ptxvk_module** module);
/* The same for all the modules of several sources, whose names are resolved between them. */
ptxvk_result ptxvk_module_link(ptxvk_context* context, const ptxvk_source* sources, size_t count,
                               ptxvk_module** module);
void ptxvk_module_unload(ptxvk_module* module);

/* Memory. */

/* An offset in the pool, never 0. It is what a 32-bit kernel takes as a pointer. */
typedef uint32_t ptxvk_pointer;

/* Aligned to 256 bytes, and zeroed. */
ptxvk_result ptxvk_allocate(ptxvk_context* context, size_t size, ptxvk_pointer* pointer);
ptxvk_result ptxvk_free(ptxvk_context* context, ptxvk_pointer pointer);
/* How much of the pool kernels' malloc may take; by default 8 MiB. It is fixed once one has run. */
ptxvk_result ptxvk_set_heap_size(ptxvk_context* context, size_t size);
/* What a 64-bit kernel takes as that pointer. */
uint64_t ptxvk_device_address(ptxvk_context* context, ptxvk_pointer pointer);
/* Finds a .global or .const variable. `size` may be null. */
ptxvk_result ptxvk_module_variable(ptxvk_module* module, const char* name, ptxvk_pointer* pointer,
                                   size_t* size);
/* The bytes must lie within one allocation or variable. Reading reports faults, as waiting does. */
ptxvk_result ptxvk_write(ptxvk_context* context, ptxvk_pointer to, const void* data, size_t size);
ptxvk_result ptxvk_read(ptxvk_context* context, ptxvk_pointer from, void* data, size_t size);

/* Textures and surfaces. */

/* What a kernel takes as a texture or surface object. */
typedef uint64_t ptxvk_handle;

typedef struct ptxvk_texels {
  /* Of a channel: "u8", "s8", "u16", "s16", "u32", "s32", "f16" or "f32". */
  const char* type;
  /* 1, 2 or 4. */
  uint32_t channels;
  /* Width, height and depth. Those that it lacks are 0. */
  uint32_t extent[3];
} ptxvk_texels;

enum { PTXVK_CLAMP = 0, PTXVK_WRAP = 1, PTXVK_MIRROR = 2, PTXVK_BORDER = 3 };
enum {
  PTXVK_LINEAR_FILTER = 1,
  PTXVK_NORMALIZED_COORDINATES = 2,
  /* 8- and 16-bit integers are read as floats from 0 or -1 to 1. */
  PTXVK_NORMALIZED_READ = 4,
  /* Unsigned 8-bit texels that are read so hold sRGB. */
  PTXVK_SRGB = 8,
  /* Blend two levels, instead of taking the nearest. */
  PTXVK_LINEAR_LEVELS = 16,
  /* Filter across the edges of a cube. */
  PTXVK_SEAMLESS = 32
};

typedef struct ptxvk_sampling {
  uint32_t address_modes[3];
  uint32_t flags;
} ptxvk_sampling;

/* A CUDA array, whose texels are undefined until written. Its handle serves as a surface. */
ptxvk_result ptxvk_image_create(ptxvk_context* context, const ptxvk_texels* texels,
                                ptxvk_handle* image);

typedef struct ptxvk_structure {
  /* 0 unless it is layered. */
  uint32_t layers;
  /* If not 0, each layer has six square faces. */
  uint32_t is_cube;
  /* 0 is the same as 1. */
  uint32_t levels;
} ptxvk_structure;

/* The same with layers, faces or levels, or with none if `structure` is null. Its handle is no
 * surface, and does not count towards the limit on textures and surfaces. */
ptxvk_result ptxvk_image_create_structured(ptxvk_context* context, const ptxvk_texels* texels,
                                           const ptxvk_structure* structure, ptxvk_handle* image);
/* It lasts as long as the image, and is not released by itself. */
ptxvk_result ptxvk_surface_of_image(ptxvk_context* context, ptxvk_handle image, uint32_t level,
                                    ptxvk_handle* surface);
/* All its texels, with no padding: level after level, and in each the layers and their faces. */
ptxvk_result ptxvk_image_write(ptxvk_context* context, ptxvk_handle image, const void* data,
                               size_t size);
ptxvk_result ptxvk_image_read(ptxvk_context* context, ptxvk_handle image, void* data, size_t size);

/* A null `sampling` is all zeros. */
ptxvk_result ptxvk_texture_of_image(ptxvk_context* context, ptxvk_handle image,
                                    const ptxvk_sampling* sampling, ptxvk_handle* texture);

/* Start from PTXVK_DEFAULT_VIEW. */
typedef struct ptxvk_view {
  /* Another type and count of channels for texels of the same size, or null and 0. */
  const char* type;
  uint32_t channels;
  /* A count of 0 is for all the rest. */
  uint32_t first_level, levels, first_layer, layers;
  float level_bias, lowest_level, highest_level;
  /* In the type that a read returns. */
  union {
    float f32[4];
    int32_t s32[4];
    uint32_t u32[4];
  } border;
} ptxvk_view;

/* clang-format off */
#define PTXVK_DEFAULT_VIEW {NULL, 0, 0, 0, 0, 0, 0.0f, 0.0f, 32.0f, {{0.0f, 0.0f, 0.0f, 0.0f}}}
/* clang-format on */

ptxvk_result ptxvk_texture_of_view(ptxvk_context* context, ptxvk_handle image,
                                   const ptxvk_sampling* sampling, const ptxvk_view* view,
                                   ptxvk_handle* texture);
/* Over one row, or over rows that start `pitch` bytes apart. `start` is a multiple of 16. */
ptxvk_result ptxvk_texture_of_memory(ptxvk_context* context, ptxvk_pointer start,
                                     const ptxvk_texels* texels, uint32_t pitch,
                                     const ptxvk_sampling* sampling, ptxvk_handle* texture);
/* A separate sampler, with the address modes and the filter of `sampling`. It is a plain value that
 * is never released. Without PTXVK_NORMALIZED_COORDINATES, it makes coordinates count texels. */
ptxvk_result ptxvk_sampler(const ptxvk_sampling* sampling, ptxvk_handle* sampler);
/* Destroys an image or a texture. Launches that are already queued keep it, and a texture keeps
 * its image. */
ptxvk_result ptxvk_release(ptxvk_context* context, ptxvk_handle handle);
/* Binds a .texref to a texture, a .surfref to an image or a surface, or a .samplerref to a sampler.
 * An unbound texture or surface reads as zero. */
ptxvk_result ptxvk_bind(ptxvk_module* module, const char* reference, ptxvk_handle handle);

/* Launches. */

typedef struct ptxvk_shape {
  /* Each is at least 1. */
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t dynamic_shared_bytes;
} ptxvk_shape;

/* It must have the size of its parameter, and is copied at once. */
typedef struct ptxvk_argument {
  const void* value;
  size_t size;
} ptxvk_argument;

ptxvk_result ptxvk_launch(ptxvk_module* module, const char* kernel, const ptxvk_shape* shape,
                          const ptxvk_argument* arguments, size_t count);
/* A launch whose blocks all run at once, so that they may wait for each other. */
ptxvk_result ptxvk_launch_cooperative(ptxvk_module* module, const char* kernel,
                                      const ptxvk_shape* shape, const ptxvk_argument* arguments,
                                      size_t count);
/* The most blocks that such a launch may have. The shape's grid is ignored. */
ptxvk_result ptxvk_resident_blocks(ptxvk_module* module, const char* kernel,
                                   const ptxvk_shape* shape, uint32_t* blocks);
/* Hands all work so far to the device, without waiting. */
ptxvk_result ptxvk_submit(ptxvk_context* context);
/* Waits for all work, prints what kernels have printed, and reports a fault once. */
ptxvk_result ptxvk_wait(ptxvk_context* context);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif
