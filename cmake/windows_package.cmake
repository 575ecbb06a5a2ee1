# The zip of the DLLs.
install(TARGETS ptxvk_cuda ptxvk_cudart9 ptxvk-cuda-check RUNTIME DESTINATION .
  ARCHIVE DESTINATION lib COMPONENT unpackaged EXCLUDE_FROM_ALL)
install(FILES LICENSE docs/cuda.md DESTINATION .)
# `tools/dev package` gathers these.
install(DIRECTORY "${PROJECT_BINARY_DIR}/licenses" DESTINATION . OPTIONAL)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME "ptxvk-${PROJECT_VERSION}-windows-x86")
include(CPack)
