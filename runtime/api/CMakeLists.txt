add_library(ptxvk_library SHARED
  call.cpp
  contexts.cpp
  images.cpp
  memory.cpp
  modules.cpp
  shaders.cpp)
add_library(ptxvk::ptxvk ALIAS ptxvk_library)
set_target_properties(ptxvk_library PROPERTIES
  OUTPUT_NAME ptxvk EXPORT_NAME ptxvk VERSION ${PROJECT_VERSION} SOVERSION 0
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  # Apart from the stand-ins, so that a program's RPATH does not hide NVIDIA's own libraries.
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/api")
target_include_directories(ptxvk_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_compile_definitions(ptxvk_library PRIVATE PTXVK_VERSION="${PROJECT_VERSION}")
ptxvk_compile_by_folder(ptxvk_library)
target_link_libraries(ptxvk_library PRIVATE ptxvk_runtime Threads::Threads)
target_link_options(ptxvk_library PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
