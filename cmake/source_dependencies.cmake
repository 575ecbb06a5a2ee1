# Builds the libraries along with ptxvk, from the sources that `tools/dev` has put in PTXVK_SOURCES.
# No distribution has them for MinGW, and Debian 12's own are too old.

function(ptxvk_add_dependency name headers)
  list(TRANSFORM ARGN PREPEND "${PTXVK_SOURCES}/")
  file(GLOB sources ${ARGN})
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} SYSTEM PUBLIC "${PTXVK_SOURCES}/${headers}")
endfunction()

ptxvk_add_dependency(ptxvk_fmt fmtlib/include fmtlib/src/format.cc)
add_library(fmt::fmt ALIAS ptxvk_fmt)
ptxvk_add_dependency(ptxvk_lz4 lz4/lib lz4/lib/lz4.c)
ptxvk_add_dependency(ptxvk_zstd libzstd/lib libzstd/lib/common/*.c libzstd/lib/decompress/*.c)
target_compile_definitions(ptxvk_zstd PRIVATE ZSTD_DISABLE_ASM)
ptxvk_add_dependency(ptxvk_volk include include/volk.c)
target_compile_definitions(ptxvk_volk PUBLIC
  VK_NO_PROTOTYPES VMA_STATIC_VULKAN_FUNCTIONS=0 VMA_DYNAMIC_VULKAN_FUNCTIONS=1)
target_link_libraries(ptxvk_volk PUBLIC ${CMAKE_DL_LIBS})
if(MINGW)
  # Only a test compresses, so it is not worth optimising.
  ptxvk_add_dependency(ptxvk_zstd_compress libzstd/lib libzstd/lib/compress/*.c)
  target_compile_options(ptxvk_zstd_compress PRIVATE -O0)
  target_link_libraries(ptxvk_zstd_compress PUBLIC ptxvk_zstd)
  ptxvk_add_dependency(ptxvk_minhook minhook/include minhook/src/*.c minhook/src/hde/*.c)
endif()

add_library(ptxvk_xxhash INTERFACE)
target_include_directories(ptxvk_xxhash SYSTEM INTERFACE "${PTXVK_SOURCES}/include")
add_library(CLI11::CLI11 ALIAS ptxvk_xxhash)
add_library(nlohmann_json::nlohmann_json ALIAS ptxvk_xxhash)

foreach(option BUILD_EXTERNAL ENABLE_GLSLANG_BINARIES ENABLE_HLSL ENABLE_OPT ENABLE_SPVREMAPPER
               GLSLANG_ENABLE_INSTALL GLSLANG_TESTS BUILD_SHARED_LIBS)
  set(${option} OFF)
endforeach()
add_subdirectory("${PTXVK_SOURCES}/glslang" glslang EXCLUDE_FROM_ALL)
# An installed glslang has SPIRV/ below glslang/, and is a system library.
target_include_directories(SPIRV SYSTEM INTERFACE
  "$<BUILD_INTERFACE:${PTXVK_SOURCES}/glslang>" "$<BUILD_INTERFACE:${PTXVK_SOURCES}>")
foreach(target glslang SPIRV glslang-default-resource-limits)
  if(NOT TARGET glslang::${target})
    add_library(glslang::${target} ALIAS ${target})
  endif()
endforeach()
