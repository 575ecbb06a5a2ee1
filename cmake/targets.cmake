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
  # GCC 12 sees an overlap in every `"text" + std::string` (its bug 105329). After a precompiled
  # header it also forgets that std::char_traits turns off the other three.
  target_compile_options(ptxvk_options INTERFACE
    -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds -Wno-stringop-overread)
endif()
if(MINGW)
  # At -O1, GCC 12 takes every std::optional for one that may be read while empty.
  target_compile_options(ptxvk_options INTERFACE -Wno-maybe-uninitialized)
  target_link_options(ptxvk_options INTERFACE -s)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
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

# For a target of many files. It saves a quarter of its build. The arguments are more headers.
function(ptxvk_precompile_headers name)
  foreach(header algorithm array filesystem functional map memory optional set span string
      unordered_map vector fmt/format.h ${ARGN})
    target_precompile_headers(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
