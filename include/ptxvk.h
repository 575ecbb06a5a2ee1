/* ptxvk translates NVIDIA PTX and runs it on Vulkan. This header works in C99 and in C++.
 *
 * A context is an open Vulkan device with its memory. Only one thread at a time may use a context
 * and its modules. Launches and copies are queued, and run in the order of the calls. To wait for
 * them, call ptxvk_wait or one of the functions that read data back.
 *
 * A context keeps all of its global memory in one Vulkan buffer, which is called the pool. */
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
  /* An argument, an input file or a setting is invalid, or there is no usable device. */
  PTXVK_ERROR_INPUT = 1,
  /* A kernel could not be translated, a launch, variable or texture was refused, or a kernel
   * faulted while it ran. */
  PTXVK_ERROR_KERNEL = 2,
  /* There is not enough memory in the pool, on the device or on the host. */
  PTXVK_ERROR_MEMORY = 3,
  /* A Vulkan call failed, or Vulkan is not installed. If this comes from submitting or waiting for
   * work, the context is lost, and the only thing left to do is to destroy it. */
  PTXVK_ERROR_DEVICE = 4
} ptxvk_result;

/* Returns a message that explains the last failed call on this thread. The text stays valid until
 * another call on this thread fails. */
const char* ptxvk_last_error(void);
const char* ptxvk_version(void);

/* Initialise this with PTXVK_DEFAULT_OPTIONS, and then change what you need. A member that is null
 * or 0 gets its default. */
typedef struct ptxvk_options {
  /* The size of this structure, so that later versions can add members. */
  size_t struct_size;
  /* The Vulkan device to open, as its index in "ptxvk devices" or as part of its name. By default
   * it is the best device, which is a GPU if there is one. */
  const char* device;
  /* The name of a built-in target, such as "amd" or "minimal". ptxvk_translate translates for this
   * target, and for "portable" by default. A context uses only those features of its device that
   * the target also has, and all of them by default. */
  const char* target;
  /* How closely floating-point results follow CUDA's: "exact", "standard" or "fast". The default is
   * "standard". */
  const char* math;
  /* The size of the pool, which holds all of a context's global memory. The default is 512 MiB. */
  uint64_t pool_bytes;
  /* The size of each thread's stack for recursive calls, and of its stack for alloca. The default
   * is 8 KiB. */
  uint32_t stack_bytes;
  /* Any combination of the flags below. */
  uint32_t flags;
} ptxvk_options;

#define PTXVK_DEFAULT_OPTIONS \
  { sizeof(ptxvk_options), NULL, NULL, NULL, 0, 0, 0 }

enum {
  /* Do not read or write the cache of translated kernels on disk. */
  PTXVK_NO_CACHE = 1,
  /* Give each texture and surface its own descriptors, instead of using descriptor arrays. This
   * affects only translation; a context ignores it. */
  PTXVK_FIXED_BINDINGS = 2,
  /* Make every texture read support sRGB, border colours and the settings for mipmap levels. A
   * context turns this on by itself when you create a texture that needs it. */
  PTXVK_FULL_TEXTURES = 4,
  /* Generate code that works with blocks of any width. Without this, the manifest of some kernels
   * requires a width that is a multiple of 32. A context turns this on by itself for the launches
   * that need it. */
  PTXVK_ANY_BLOCK_WIDTH = 8
};

/* PTX text, or a binary that contains PTX, such as a fat binary or a DLL. */
typedef struct ptxvk_source {
  /* The name that error messages use for this source. */
  const char* name;
  const void* data;
  size_t size;
} ptxvk_source;

/* Translation. These functions need no device, and any thread may call them at any time. */

typedef struct ptxvk_shader {
  const char* glsl;
  /* JSON text that says what a host must supply to launch the shader. */
  const char* manifest;
  const uint32_t* spirv;
  size_t spirv_words;
} ptxvk_shader;

/* Translates the kernel with that name. Free the result with ptxvk_shader_destroy. In this function
 * and in all those below, `options` may be null, which gives the defaults. */
ptxvk_result ptxvk_translate(const ptxvk_source* source, const char* kernel,
                             const ptxvk_options* options, ptxvk_shader** shader);
/* Like ptxvk_translate, but first links all the modules in the sources into one. */
ptxvk_result ptxvk_translate_linked(const ptxvk_source* sources, size_t count, const char* kernel,
                                    const ptxvk_options* options, ptxvk_shader** shader);
void ptxvk_shader_destroy(ptxvk_shader* shader);

/* Contexts and modules. */

typedef struct ptxvk_context ptxvk_context;
typedef struct ptxvk_module ptxvk_module;

/* Opens a Vulkan device. To use a device that you already have, see ptxvk_vulkan.h. */
ptxvk_result ptxvk_context_create(const ptxvk_options* options, ptxvk_context** context);
/* Destroys a context, together with its modules, memory, images and textures. Work that has been
 * queued but not yet submitted is dropped. */
void ptxvk_context_destroy(ptxvk_context* context);

/* Loads a module. The source is copied, so you can free it afterwards. Each kernel is translated
 * when it is first launched. */
ptxvk_result ptxvk_module_load(ptxvk_context* context, const ptxvk_source* source,
                               ptxvk_module** module);
/* Like ptxvk_module_load, but links the modules of several sources, so that each can use the
 * functions and variables of the others. */
ptxvk_result ptxvk_module_link(ptxvk_context* context, const ptxvk_source* sources, size_t count,
                               ptxvk_module** module);
void ptxvk_module_unload(ptxvk_module* module);

/* Memory. */

/* An offset into the pool. A valid one is never 0. Pass it as it is for a pointer parameter of a
 * 32-bit kernel, and convert it with ptxvk_device_address for a 64-bit kernel. */
typedef uint32_t ptxvk_pointer;

/* Allocates memory from the pool. It is aligned to 256 bytes and filled with zeros. */
ptxvk_result ptxvk_allocate(ptxvk_context* context, size_t size, ptxvk_pointer* pointer);
ptxvk_result ptxvk_free(ptxvk_context* context, ptxvk_pointer pointer);
/* Sets how much of the pool kernels can allocate with malloc. The default is 8 MiB. This fails once
 * a kernel that uses malloc has been launched. */
ptxvk_result ptxvk_set_heap_size(ptxvk_context* context, size_t size);
/* Converts an offset in the pool into the pointer that a 64-bit kernel needs for the same
 * memory. */
uint64_t ptxvk_device_address(ptxvk_context* context, ptxvk_pointer pointer);
/* Finds the address and the size of a .global or .const variable. `size` may be null. */
ptxvk_result ptxvk_module_variable(ptxvk_module* module, const char* name, ptxvk_pointer* pointer,
                                   size_t* size);
/* These copy data to and from the pool. The range must lie within one allocation or variable.
 * ptxvk_read first waits for all earlier work, and reports a kernel's fault as ptxvk_wait does. */
ptxvk_result ptxvk_write(ptxvk_context* context, ptxvk_pointer to, const void* data, size_t size);
ptxvk_result ptxvk_read(ptxvk_context* context, ptxvk_pointer from, void* data, size_t size);

/* Textures and surfaces. */

/* Identifies an image, a texture, a surface or a sampler. Pass it to a kernel as a texture or
 * surface object. */
typedef uint64_t ptxvk_handle;

typedef struct ptxvk_texels {
  /* The type of each channel: "u8", "s8", "u16", "s16", "u32", "s32", "f16" or "f32". */
  const char* type;
  /* The number of channels in a texel: 1, 2 or 4. */
  uint32_t channels;
  /* The width, height and depth in texels. Use 0 for a dimension that the image does not have. */
  uint32_t extent[3];
} ptxvk_texels;

enum { PTXVK_CLAMP = 0, PTXVK_WRAP = 1, PTXVK_MIRROR = 2, PTXVK_BORDER = 3 };
enum {
  PTXVK_LINEAR_FILTER = 1,
  PTXVK_NORMALIZED_COORDINATES = 2,
  /* 8- and 16-bit integers are read as floats from 0 or -1 to 1. */
  PTXVK_NORMALIZED_READ = 4,
  /* The texels hold sRGB. This applies only to unsigned 8-bit texels with PTXVK_NORMALIZED_READ. */
  PTXVK_SRGB = 8,
  /* Blend the two nearest mipmap levels, instead of reading only the nearest. */
  PTXVK_LINEAR_LEVELS = 16,
  /* Let linear filtering cross the edges between the faces of a cube map. */
  PTXVK_SEAMLESS = 32
};

typedef struct ptxvk_sampling {
  uint32_t address_modes[3];
  uint32_t flags;
} ptxvk_sampling;

/* Creates an image, which CUDA calls an array. Its texels are undefined until you write them. You
 * can also use the returned handle as a surface. */
ptxvk_result ptxvk_image_create(ptxvk_context* context, const ptxvk_texels* texels,
                                ptxvk_handle* image);

typedef struct ptxvk_structure {
  /* The number of layers, or 0 for an image that is not layered. */
  uint32_t layers;
  /* If this is not 0, the image is a cube map, and each layer has six square faces. */
  uint32_t is_cube;
  /* The number of mipmap levels. 0 means the same as 1. */
  uint32_t levels;
} ptxvk_structure;

/* Creates an image with layers, cube faces or mipmap levels, or a plain one if `structure` is null.
 * The returned handle is not a surface, so it does not count towards the limit on textures and
 * surfaces. To get a surface, call ptxvk_surface_of_image. */
ptxvk_result ptxvk_image_create_structured(ptxvk_context* context, const ptxvk_texels* texels,
                                           const ptxvk_structure* structure, ptxvk_handle* image);
/* Returns the surface for one mipmap level of an image. The surface lasts as long as the image
 * does, so do not pass it to ptxvk_release. */
ptxvk_result ptxvk_surface_of_image(ptxvk_context* context, ptxvk_handle image, uint32_t level,
                                    ptxvk_handle* surface);
/* These copy all the texels of an image. The data has no padding. It holds one mipmap level after
 * another, and each level holds its layers, with the faces of each layer together. */
ptxvk_result ptxvk_image_write(ptxvk_context* context, ptxvk_handle image, const void* data,
                               size_t size);
ptxvk_result ptxvk_image_read(ptxvk_context* context, ptxvk_handle image, void* data, size_t size);

/* Creates a texture that reads an image. A null `sampling` means clamped addresses and no flags. */
ptxvk_result ptxvk_texture_of_image(ptxvk_context* context, ptxvk_handle image,
                                    const ptxvk_sampling* sampling, ptxvk_handle* texture);

/* Says which part of an image a texture reads, and how. Initialise it with PTXVK_DEFAULT_VIEW. */
typedef struct ptxvk_view {
  /* To read the texels in another format of the same size, give its channel type and its number of
   * channels. Null and 0 keep the image's own format. */
  const char* type;
  uint32_t channels;
  /* The mipmap levels and the layers to read. A count of 0 means all from the first one on. */
  uint32_t first_level, levels, first_layer, layers;
  float level_bias, lowest_level, highest_level;
  /* The border colour. Set the member that matches the type which a read returns. */
  union {
    float f32[4];
    int32_t s32[4];
    uint32_t u32[4];
  } border;
} ptxvk_view;

/* clang-format off */
#define PTXVK_DEFAULT_VIEW {NULL, 0, 0, 0, 0, 0, 0.0f, 0.0f, 32.0f, {{0.0f, 0.0f, 0.0f, 0.0f}}}
/* clang-format on */

/* Like ptxvk_texture_of_image, but the texture reads only what `view` selects. */
ptxvk_result ptxvk_texture_of_view(ptxvk_context* context, ptxvk_handle image,
                                   const ptxvk_sampling* sampling, const ptxvk_view* view,
                                   ptxvk_handle* texture);
/* Creates a texture that reads memory in the pool. It has either one row, or several rows that
 * start `pitch` bytes apart. `start` must be a multiple of 16. */
ptxvk_result ptxvk_texture_of_memory(ptxvk_context* context, ptxvk_pointer start,
                                     const ptxvk_texels* texels, uint32_t pitch,
                                     const ptxvk_sampling* sampling, ptxvk_handle* texture);
/* Creates a sampler for a .samplerref, with the address modes and the filter of `sampling`. Unless
 * PTXVK_NORMALIZED_COORDINATES is set, reads through it take their coordinates in texels. A sampler
 * is just a number that encodes these settings, so you do not release it. */
ptxvk_result ptxvk_sampler(const ptxvk_sampling* sampling, ptxvk_handle* sampler);
/* Destroys an image or a texture. This is safe even if queued launches still use it, or if a
 * texture still reads the image, because it is kept until they no longer need it. */
ptxvk_result ptxvk_release(ptxvk_context* context, ptxvk_handle handle);
/* Binds the .texref with that name to a texture, a .surfref to an image or a surface, or a
 * .samplerref to a sampler. A texture or surface reference that is not bound reads as zero. */
ptxvk_result ptxvk_bind(ptxvk_module* module, const char* reference, ptxvk_handle handle);

/* Launches. */

typedef struct ptxvk_shape {
  /* The size of the grid in blocks, and of a block in threads. Every size must be at least 1. */
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t dynamic_shared_bytes;
} ptxvk_shape;

/* One argument of a launch. Its size must equal that of the kernel's parameter. The value is copied
 * during the call. */
typedef struct ptxvk_argument {
  const void* value;
  size_t size;
} ptxvk_argument;

/* Queues a launch, with one argument for each of the kernel's parameters. It does not wait for the
 * kernel, but a first launch does wait while the kernel is translated and compiled. */
ptxvk_result ptxvk_launch(ptxvk_module* module, const char* kernel, const ptxvk_shape* shape,
                          const ptxvk_argument* arguments, size_t count);
/* Queues a launch in which all blocks run at the same time, so that they can wait for each
 * other. */
ptxvk_result ptxvk_launch_cooperative(ptxvk_module* module, const char* kernel,
                                      const ptxvk_shape* shape, const ptxvk_argument* arguments,
                                      size_t count);
/* Finds the largest number of blocks that a cooperative launch of this kernel can have. The grid in
 * `shape` is ignored. */
ptxvk_result ptxvk_resident_blocks(ptxvk_module* module, const char* kernel,
                                   const ptxvk_shape* shape, uint32_t* blocks);
/* Submits all queued work to the device, without waiting for it to finish. */
ptxvk_result ptxvk_submit(ptxvk_context* context);
/* Waits for all queued work, and prints the output of kernels' printf calls. If a kernel has
 * faulted since the last wait, this returns PTXVK_ERROR_KERNEL. */
ptxvk_result ptxvk_wait(ptxvk_context* context);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-use-using) */

#endif
