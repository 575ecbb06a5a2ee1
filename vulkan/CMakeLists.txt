ptxvk_add_library(ptxvk_vulkan
  buffer.cpp
  compiler.cpp
  descriptor_arrays.cpp
  device.cpp
  device_info.cpp
  error.cpp
  features.cpp
  gate.cpp
  hide_wide_bits.cpp
  image.cpp
  instance.cpp
  keep_rounding.cpp
  pipeline.cpp
  queue.cpp
  sparse_memory.cpp
  timestamps.cpp
  validation.cpp
  vma.cpp)

# Packagers name this target for how they built it.
foreach(target SPIRV-Tools-static SPIRV-Tools-shared SPIRV-Tools)
  if(TARGET ${target})
    set(spirv_tools ${target})
  endif()
endforeach()
if(spirv_tools)
  target_compile_definitions(ptxvk_vulkan PRIVATE PTXVK_HAS_SPIRV_TOOLS)
endif()
ptxvk_compile_by_folder(ptxvk_vulkan)
target_link_libraries(ptxvk_vulkan
  PUBLIC ptxvk_volk
  PRIVATE fmt::fmt glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits
          ${spirv_tools})
if(PTXVK_SANITIZE)
  # glslang has no type information to check its objects against.
  set_source_files_properties(compiler.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
endif()
