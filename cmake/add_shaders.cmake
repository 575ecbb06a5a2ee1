# ptxvk_add_shaders(NAME SOURCES file.ptx... [OPTIONS flag...])
#
# Translates at build time into NAME/ of the current binary folder. OPTIONS go to `ptxvk translate`.
# A target that links NAME is built after that, and can include "file.h" for all that file's kernels.
function(ptxvk_add_shaders name)
  cmake_parse_arguments(PARSE_ARGV 1 shaders "" "" "SOURCES;OPTIONS")
  if(NOT shaders_SOURCES OR shaders_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: ptxvk_add_shaders(NAME SOURCES file.ptx... [OPTIONS flag...])")
  endif()
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  foreach(list IN ITEMS headers sources module_folders gathering)
    set(${list} "")
  endforeach()
  foreach(source IN LISTS shaders_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY module)
    set(header "${folder}/${module}.h")
    if(module MATCHES "^\\.*$" OR header IN_LIST headers)
      message(FATAL_ERROR "ptxvk_add_shaders: '${module}' cannot name a folder for ${source}; rename it")
    endif()
    list(APPEND headers "${header}")
    list(APPEND sources "${source}")
    list(APPEND module_folders "${folder}/${module}")
    list(APPEND gathering COMMAND "${CMAKE_COMMAND}" "-DFOLDER=${folder}" "-DMODULE=${module}"
      -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/gather_headers.cmake")
  endforeach()
  # One command sees all the kernels, and so can give each a symbol of its own.
  add_custom_command(OUTPUT ${headers} DEPENDS ${sources} ptxvk::command VERBATIM
    COMMENT "Translating ${name}"
    # A kernel that has left the source must leave no shader.
    COMMAND "${CMAKE_COMMAND}" -E rm -rf ${headers} ${module_folders}
    COMMAND ptxvk::command translate ${sources} -o "${folder}" --header --no-cache ${shaders_OPTIONS}
    ${gathering})
  add_library(${name} INTERFACE ${headers})
  target_include_directories(${name} INTERFACE "${folder}")
endfunction()
