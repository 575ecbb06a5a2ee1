# What `cmake --install` and CPack lay out. Every path is relative, so the tree may be moved.
include(CMakePackageConfigHelpers)

set(stand_ins ptxvk_cuda ptxvk_cudart12 ptxvk_cudart13)
set_target_properties(ptxvk PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/ptxvk")
set_target_properties(ptxvk_library PROPERTIES INSTALL_RPATH "$ORIGIN/ptxvk")
set_target_properties(${stand_ins} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/..")

install(TARGETS ptxvk ptxvk_library EXPORT ptxvk RUNTIME_DEPENDENCY_SET bundled
  RUNTIME DESTINATION bin LIBRARY DESTINATION lib)
# In lib/ they would hide NVIDIA's from every program.
install(TARGETS ${stand_ins} LIBRARY DESTINATION lib/ptxvk/cuda)
install(RUNTIME_DEPENDENCY_SET bundled DESTINATION lib/ptxvk ${PTXVK_UNBUNDLED_LIBRARIES})

# For `ptxvk install`. `tools/dev dlls` builds them.
install(DIRECTORY "${PROJECT_BINARY_DIR}/windows" DESTINATION lib/ptxvk OPTIONAL)

# For `ptxvk survey`, which finds them in the same place of the build's tree.
file(GLOB suites LIST_DIRECTORIES true CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tests/conformance/*")
list(FILTER suites EXCLUDE REGEX "\\.cmake$")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/ptxvk/suites")
foreach(folder IN LISTS suites ITEMS "${PROJECT_SOURCE_DIR}/tools/bench/suite")
  get_filename_component(name "${folder}" NAME)
  string(REGEX REPLACE "^suite$" bench name ${name})
  file(CREATE_LINK "${folder}" "${PROJECT_BINARY_DIR}/share/ptxvk/suites/${name}" SYMBOLIC)
  install(DIRECTORY "${folder}/" DESTINATION share/ptxvk/suites/${name})
endforeach()

install(DIRECTORY include/ DESTINATION include)
install(EXPORT ptxvk NAMESPACE ptxvk:: FILE ptxvk-targets.cmake DESTINATION lib/cmake/ptxvk)
write_basic_package_version_file(ptxvk-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/add_shaders.cmake cmake/gather_headers.cmake cmake/ptxvk-config.cmake
  "${PROJECT_BINARY_DIR}/ptxvk-config-version.cmake" DESTINATION lib/cmake/ptxvk)
configure_file(cmake/ptxvk.pc.in ptxvk.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ptxvk.pc" DESTINATION lib/pkgconfig)

install(FILES CHANGELOG.md LICENSE README.md DESTINATION share/doc/ptxvk)
install(DIRECTORY docs examples "${PROJECT_BINARY_DIR}/licenses" DESTINATION share/doc/ptxvk
  PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME "ptxvk-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The ptxvk authors")
set(CPACK_PACKAGE_DESCRIPTION
  "It translates PTX to GLSL and SPIR-V, runs kernels and unchanged CUDA programs,\nand compares their results with references.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libvulkan1, vulkan-icd")
include(CPack)
