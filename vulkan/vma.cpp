// The one place where the allocator's header-only implementation is compiled.
#define VMA_IMPLEMENTATION
#include <vk_mem_alloc.h>
