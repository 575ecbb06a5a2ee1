# The 32-bit and the 64-bit build are installed into one folder, which becomes the zip.
if(CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(architecture x64)
  install(TARGETS ptxvk RUNTIME DESTINATION .)
  install(FILES CHANGELOG.md LICENSE README.md DESTINATION .)
  install(DIRECTORY docs DESTINATION .)
else()
  set(architecture x86)
endif()
install(TARGETS ptxvk_cuda ptxvk_cudart9 ptxvk_nvapi ptxvk-loader ptxvk-launch ptxvk-cuda-check
  RUNTIME DESTINATION ${architecture} ARCHIVE DESTINATION lib COMPONENT unpackaged EXCLUDE_FROM_ALL)
