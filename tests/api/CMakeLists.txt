# These use the library as a program does, so they link nothing else of ptxvk.
add_executable(ptxvk-api-tests adoption_test.cpp api_test.cpp)
ptxvk_compile_by_folder(ptxvk-api-tests)
target_link_libraries(ptxvk-api-tests PRIVATE ptxvk_options ptxvk::ptxvk plain_gpu GTest::gmock_main)
target_compile_options(ptxvk-api-tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)

# The applications' own instances know nothing of PTXVK_VALIDATE.
set(own_validation VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation)
set(complaint "[Vv]alidation [Ee]rror")
gtest_discover_tests(ptxvk-api-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300
  ENVIRONMENT ${own_validation} ENVIRONMENT_MODIFICATION PTXVK_CACHE_SIZE=set:0
  FAIL_REGULAR_EXPRESSION "${complaint}")

add_validated_test(Example.library COMMAND settle-with-library "${PROJECT_SOURCE_DIR}/examples/settle.ptx")
add_validated_test(Example.plainVulkan ENVIRONMENT ${own_validation}
  COMMAND settle-with-plain-vulkan "${PROJECT_BINARY_DIR}/examples/plain_vulkan/settle_shaders/settle")
add_validated_test(Example.skin ENVIRONMENT ${own_validation} COMMAND skin-with-plain-vulkan)
set_tests_properties(Example.library Example.plainVulkan Example.skin
  PROPERTIES FAIL_REGULAR_EXPRESSION "${complaint}")
