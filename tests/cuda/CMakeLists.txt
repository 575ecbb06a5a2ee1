add_compile_definitions(PTXVK_IS_SANITIZED=$<BOOL:${PTXVK_SANITIZE}>)

add_executable(ptxvk-cuda-check check.cpp)
target_link_libraries(ptxvk-cuda-check PRIVATE ptxvk_options)
if(WIN32)
  target_link_libraries(ptxvk-cuda-check PRIVATE
    "$<TARGET_FILE:ptxvk_cudart9>" "$<TARGET_FILE:ptxvk_cuda>")
  target_link_options(ptxvk-cuda-check PRIVATE LINKER:--enable-stdcall-fixup)
  add_dependencies(ptxvk-cuda-check ptxvk_cudart9)
  return()
endif()

# What is particular to the DLL's version is tested on Linux too, where no Wine is needed.
add_cudart(ptxvk_cudart9 9020 "")
set_target_properties(ptxvk_cudart9 PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ptxvk_cudart9 PRIVATE ptxvk_cuda)
target_link_libraries(ptxvk-cuda-check PRIVATE ptxvk_cudart9 ptxvk_cuda)
add_validated_test(Runtime9 COMMAND ptxvk-cuda-check)
set_tests_properties(Runtime9 PROPERTIES FAIL_REGULAR_EXPRESSION "Vulkan validation error")

# These use the shared libraries as a program does, so they link nothing else of ptxvk.
add_executable(ptxvk-cuda-tests
  ../support/fat_binary.cpp
  driver_test.cpp
  legacy_test.cpp
  linking_test.cpp
  memory_test.cpp
  runtime_test.cpp
  streams_test.cpp)
ptxvk_compile_by_folder(ptxvk-cuda-tests)
target_link_libraries(ptxvk-cuda-tests PRIVATE
  ptxvk_options ptxvk_cuda ptxvk_cudart13 ptxvk_lz4 ptxvk_zstd GTest::gmock_main ${CMAKE_DL_LIBS})
target_compile_options(ptxvk-cuda-tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
add_dependencies(ptxvk-cuda-tests ptxvk_cudart12)
gtest_discover_tests(ptxvk-cuda-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300
  ENVIRONMENT PTXVK_VALIDATE=1 ENVIRONMENT_MODIFICATION PTXVK_CACHE_SIZE=set:0
  FAIL_REGULAR_EXPRESSION "Vulkan validation error")
