# The Python package. It is laid out in python/ of the build folder, and installed as the component
# `python`, of which the wheel is made.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.12 CONFIG REQUIRED)

nanobind_add_module(ptxvk_python NB_SUPPRESS_WARNINGS
  native/bindings.cpp
  native/device.cpp
  native/slots.cpp)
ptxvk_compile_by_folder(ptxvk_python)
set(package "${CMAKE_CURRENT_BINARY_DIR}/ptxvk")
set_target_properties(ptxvk_python PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/lib")
target_link_libraries(ptxvk_python PRIVATE ptxvk_tools)
# Python's other modules may bring their own Vulkan, glslang or fmt.
target_link_options(ptxvk_python PRIVATE LINKER:--exclude-libs,ALL)

file(GLOB files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS ptxvk/*.py ptxvk/*.pyi ptxvk/py.typed)
file(MAKE_DIRECTORY "${package}")
foreach(file IN LISTS files)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${file}" "${CMAKE_CURRENT_BINARY_DIR}/${file}" SYMBOLIC)
endforeach()

set(licenses "${CMAKE_CURRENT_BINARY_DIR}/licenses")
cmake_path(GET nanobind_DIR PARENT_PATH nanobind_folder)
file(GLOB nanobind_license "${nanobind_folder}-*.dist-info/licenses/LICENSE")
file(COPY ${nanobind_license} DESTINATION "${licenses}/nanobind")
ptxvk_copy_license_comment("${nanobind_folder}/ext/robin_map/include/tsl/robin_map.h" "${licenses}/robin-map")

set(component COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS ptxvk_python RUNTIME_DEPENDENCY_SET python LIBRARY DESTINATION ptxvk ${component})
install(RUNTIME_DEPENDENCY_SET python DESTINATION ptxvk/lib ${component} ${PTXVK_UNBUNDLED_LIBRARIES})
# A wheel has no links, and would hold each library twice.
install(CODE [[
  file(GLOB libraries "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/ptxvk/lib/*")
  foreach(library IN LISTS libraries)
    if(IS_SYMLINK "${library}")
      file(REAL_PATH "${library}" real)
      file(RENAME "${real}" "${library}")
    endif()
  endforeach()]] ${component})
install(FILES ${files} DESTINATION ptxvk ${component})
install(DIRECTORY "${PROJECT_BINARY_DIR}/licenses" "${licenses}" DESTINATION ptxvk ${component})
