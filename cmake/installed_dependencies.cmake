# Finds libraries that are already built.
find_package(fmt CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(SPIRV-Tools CONFIG REQUIRED)
find_package(glslang CONFIG REQUIRED)

foreach(library lz4 zstd)
  find_path(PTXVK_${library}_INCLUDE_DIR ${library}.h REQUIRED)
  find_library(PTXVK_${library}_LIBRARY ${library} REQUIRED)
  add_library(ptxvk_${library} INTERFACE)
  target_include_directories(ptxvk_${library} SYSTEM INTERFACE "${PTXVK_${library}_INCLUDE_DIR}")
  target_link_libraries(ptxvk_${library} INTERFACE "${PTXVK_${library}_LIBRARY}")
endforeach()

find_path(PTXVK_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
add_library(ptxvk_xxhash INTERFACE)
target_include_directories(ptxvk_xxhash SYSTEM INTERFACE "${PTXVK_XXHASH_INCLUDE_DIR}")

# volk loads Vulkan at run time, so only headers are needed. Not every packager ships CMake files
# for these three.
find_path(PTXVK_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include REQUIRED)
find_path(PTXVK_VOLK_DIR volk.c HINTS ENV VULKAN_SDK PATH_SUFFIXES include/volk include/Volk volk REQUIRED)
find_path(PTXVK_VMA_DIR vk_mem_alloc.h HINTS ENV VULKAN_SDK PATH_SUFFIXES include/vma vma REQUIRED)

add_library(ptxvk_volk STATIC "${PTXVK_VOLK_DIR}/volk.c")
target_include_directories(ptxvk_volk SYSTEM PUBLIC
  "${PTXVK_VULKAN_INCLUDE_DIR}" "${PTXVK_VOLK_DIR}" "${PTXVK_VMA_DIR}")
target_compile_definitions(ptxvk_volk PUBLIC
  VK_NO_PROTOTYPES VMA_STATIC_VULKAN_FUNCTIONS=0 VMA_DYNAMIC_VULKAN_FUNCTIONS=1)
target_link_libraries(ptxvk_volk PUBLIC ${CMAKE_DL_LIBS})

# The validation layer of a conda prefix needs its libstdc++, which is newer than the compiler's.
if(PROJECT_IS_TOP_LEVEL)
  find_library(PTXVK_CXX_RUNTIME libstdc++.so.6 PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES lib NO_DEFAULT_PATH)
endif()
