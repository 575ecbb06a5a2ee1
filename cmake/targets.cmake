# What all of the project's own targets share.
add_library(ptxvk_options INTERFACE)
target_include_directories(ptxvk_options INTERFACE "${PROJECT_SOURCE_DIR}")
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # References computed on the host must not depend on whether the compiler fuses.
  target_compile_options(ptxvk_options INTERFACE
    -Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off
    $<$<BOOL:${PTXVK_WARNINGS_AS_ERRORS}>:-Werror>)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees an overlap in every `"text" + std::string` (its bug 105329).
  target_compile_options(ptxvk_options INTERFACE -Wno-restrict)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND PTXVK_UNITY_BUILD)
  # GCC takes each source file of a unit for a header.
  target_compile_options(ptxvk_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()
if(MINGW)
  # At -O1, GCC 12 takes every std::optional for one that may be read while empty.
  target_compile_options(ptxvk_options INTERFACE -Wno-maybe-uninitialized)
  target_link_options(ptxvk_options INTERFACE -s)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # All our code can go into a shared library. Without this, GCC would not inline any function that
  # has external linkage, in case another library replaced it.
  target_compile_options(ptxvk_options INTERFACE -fno-semantic-interposition)
  # An RPATH, unlike a RUNPATH, also serves the Vulkan loader's search for layers.
  target_link_options(ptxvk_options INTERFACE LINKER:--disable-new-dtags)
endif()
if(PTXVK_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(ptxvk_options INTERFACE ${sanitizers} -D_GLIBCXX_ASSERTIONS)
  target_link_options(ptxvk_options INTERFACE ${sanitizers})
endif()
if(PTXVK_CXX_RUNTIME)
  target_link_libraries(ptxvk_options INTERFACE "${PTXVK_CXX_RUNTIME}")
endif()

function(ptxvk_add_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PUBLIC ptxvk_options)
endfunction()

# Compiles the files of each folder as one unit. Most of a small file's time goes into its headers,
# so this more than halves a build. The price is that a file's private names must be unique in its
# folder. A file with compiler options of its own is still compiled alone.
function(ptxvk_compile_by_folder name)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${PTXVK_UNITY_BUILD} UNITY_BUILD_MODE GROUP
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${name} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}" OUTPUT_VARIABLE relative)
    cmake_path(GET relative PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${folder}" group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
