include("${PROJECT_SOURCE_DIR}/cmake/exports.cmake")

ptxvk_add_library(ptxvk_cuda_log log.cpp)
if(WIN32)
  target_sources(ptxvk_cuda_log PRIVATE ../windows/log_destination.cpp ../windows/modules.cpp)
else()
  target_sources(ptxvk_cuda_log PRIVATE log_destination.cpp)
endif()

add_library(ptxvk_cuda SHARED
  driver/call.cpp
  driver/contexts.cpp
  driver/copies.cpp
  driver/device.cpp
  driver/export_tables.cpp
  driver/functions.cpp
  driver/host_functions.cpp
  driver/images.cpp
  driver/libraries.cpp
  driver/linker.cpp
  driver/lookup.cpp
  driver/memory.cpp
  driver/mirrors.cpp
  driver/modules.cpp
  driver/recorder.cpp
  driver/references.cpp
  driver/settings.cpp
  driver/state.cpp
  driver/streams.cpp
  driver/textures.cpp
  driver/transfer.cpp)
ptxvk_compile_by_folder(ptxvk_cuda)
target_link_libraries(ptxvk_cuda PRIVATE ptxvk_cuda_log ptxvk_runtime Threads::Threads)
ptxvk_export(ptxvk_cuda "${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.txt" "")

# The runtime uses only the driver's public functions, so a program may mix the two.
add_library(ptxvk_cudart OBJECT
  cudart/call.cpp
  cudart/copies.cpp
  cudart/device.cpp
  cudart/kernels.cpp
  cudart/memory.cpp
  cudart/properties.cpp
  cudart/registry.cpp
  cudart/streams.cpp
  cudart/textures.cpp)
ptxvk_compile_by_folder(ptxvk_cudart)
target_link_libraries(ptxvk_cudart PUBLIC ptxvk_cuda_log Threads::Threads)

function(add_cudart target version symbol_version)
  set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/cudart")
  configure_file("${folder}/version.cpp.in" ${target}_version.cpp @ONLY)
  add_library(${target} SHARED "${CMAKE_CURRENT_BINARY_DIR}/${target}_version.cpp")
  target_link_libraries(${target} PRIVATE ptxvk_cudart)
  ptxvk_export(${target} "${folder}/exports.txt" "${symbol_version}")
endfunction()

if(WIN32)
  set_target_properties(ptxvk_cuda PROPERTIES PREFIX "" OUTPUT_NAME nvcuda)
  target_link_libraries(ptxvk_cuda PRIVATE ntdll)

  add_cudart(ptxvk_cudart9 9020 "")
  math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
  set_target_properties(ptxvk_cudart9 PROPERTIES PREFIX "" OUTPUT_NAME cudart${bits}_92)
  # Through an import library, the linker could not match names that lack their "@BYTES".
  target_link_libraries(ptxvk_cudart9 PRIVATE "$<TARGET_FILE:ptxvk_cuda>")
  add_dependencies(ptxvk_cudart9 ptxvk_cuda)
  return()
endif()

set_target_properties(ptxvk_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
add_cudart(ptxvk_cudart12 12090 libcudart.so.12)
add_cudart(ptxvk_cudart13 13000 libcudart.so.13)
foreach(major 12 13)
  set_target_properties(ptxvk_cudart${major} PROPERTIES OUTPUT_NAME cudart SUFFIX .so.${major})
  target_link_libraries(ptxvk_cudart${major} PRIVATE ptxvk_cuda)
endforeach()

# A program loads its C++ runtime before ours, and the system's may be too old for the validation
# layer. So the newer one goes where the program will find it first.
if(PTXVK_CXX_RUNTIME)
  get_filename_component(folder "${PTXVK_CXX_RUNTIME}" DIRECTORY)
  file(MAKE_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}")
  foreach(name libstdc++.so.6 libgcc_s.so.1)
    if(EXISTS "${folder}/${name}")
      file(CREATE_LINK "${folder}/${name}" "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${name}" SYMBOLIC)
    endif()
  endforeach()
endif()
