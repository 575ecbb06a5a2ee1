find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_executable(ptxvk-tests
  cuda/capture_test.cpp
  cuda/exec_test.cpp
  execution/calls_test.cpp
  execution/floats_test.cpp
  execution/matrices_test.cpp
  execution/memory_test.cpp
  execution/operands_test.cpp
  execution/oversize_test.cpp
  execution/parameters_test.cpp
  execution/subnormals_test.cpp
  execution/textures_test.cpp
  execution/threads_test.cpp
  execution/waits_test.cpp
  execution/widened_test.cpp
  games/doctor_test.cpp
  games/install_test.cpp
  offline/constants_test.cpp
  offline/files_test.cpp
  offline/fixed_bindings_test.cpp
  runtime/cache_test.cpp
  runtime/pipelines_test.cpp
  runtime/pools_test.cpp
  runtime/runtime_test.cpp
  support/command.cpp
  support/device.cpp
  support/fat_binary.cpp
  support/pe_image.cpp
  support/shader_text.cpp
  support/text.cpp
  tools/arrays_test.cpp
  tools/bench_test.cpp
  tools/command_test.cpp
  tools/compare_test.cpp
  tools/inputs_test.cpp
  tools/names_test.cpp
  tools/random_test.cpp
  tools/record_test.cpp
  tools/reference_test.cpp
  tools/targets_test.cpp
  tools/trace_test.cpp
  tools/verdicts_test.cpp
  tools/versions_test.cpp
  translator/glsl/gpus_test.cpp
  translator/glsl/print_test.cpp
  translator/glsl/statements_test.cpp
  translator/ptx/containers/containers_test.cpp
  translator/ptx/ir/coverage_test.cpp
  translator/ptx/parser/parser_test.cpp
  translator/ptx/passes/coalesce_registers_test.cpp
  translator/ptx/passes/passes_test.cpp
  translator/ptx/passes/share_calls_test.cpp
  translator/shader/ir/positions_test.cpp
  translator/shader/ir/text_test.cpp
  translator/shader/ir/verify_test.cpp
  translator/shader/lower/accesses_test.cpp
  translator/shader/lower/addresses_test.cpp
  translator/shader/lower/floats_test.cpp
  translator/shader/lower/generic_accesses_test.cpp
  translator/shader/lower/halves_test.cpp
  translator/shader/lower/literals_test.cpp
  translator/shader/lower/masks_test.cpp
  translator/shader/lower/reductions_test.cpp
  translator/shader/lower/source_folds_test.cpp
  translator/shader/lower/specials_test.cpp
  translator/shader/lower/warps_test.cpp
  translator/shader/optimize/forward_variables_test.cpp
  translator/shader/optimize/fuse_products_test.cpp
  translator/shader/optimize/keep_signs_test.cpp
  translator/shader/optimize/known_bits_test.cpp
  translator/shader/optimize/remove_dead_code_test.cpp
  translator/shader/optimize/return_early_test.cpp
  translator/shader/optimize/simplify_test.cpp
  translator/shader/structure/structurize_test.cpp
  vulkan/memory_test.cpp
  vulkan/queue_test.cpp)
target_link_libraries(ptxvk-tests PRIVATE ptxvk_random ptxvk_tools ptxvk_lz4 ptxvk_zstd GTest::gmock_main)
target_compile_definitions(ptxvk-tests PRIVATE
  PTXVK_COMMAND="$<TARGET_FILE:ptxvk>"
  PTXVK_IS_SANITIZED=$<BOOL:${PTXVK_SANITIZE}>
  PTXVK_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  PTXVK_SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/scratch")
# Optimising GoogleTest's macros takes longer than running them.
target_compile_options(ptxvk-tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
add_dependencies(ptxvk-tests ptxvk)
gtest_discover_tests(ptxvk-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

# A test of a whole program, which `tools/dev sanitize` leaves out. ENVIRONMENT adds variables. With
# ONLY, it runs in no other configuration of CTest's.
function(add_validated_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" ONLY "ENVIRONMENT;COMMAND")
  if(test_ONLY)
    set(configurations CONFIGURATIONS ${test_ONLY})
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND} ${configurations})
  set_tests_properties(${name} PROPERTIES TIMEOUT 3600 COST 100 LABELS system
    ENVIRONMENT "PTXVK_VALIDATE=1;PTXVK_CACHE_SIZE=0;${test_ENVIRONMENT}")
endfunction()

add_validated_test(Golden COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/golden/check.sh" $<TARGET_FILE:ptxvk>)

include(conformance/suites.cmake)
include(drivers/tests.cmake)

add_validated_test(Random.sample
  COMMAND ptxvk-random --count 150 --out "${CMAKE_CURRENT_BINARY_DIR}/scratch/random")

add_validated_test(Benchmark.small
  COMMAND ptxvk compare "${PROJECT_SOURCE_DIR}/tools/bench/suite/small.json")
if(TARGET ptxvk-figures)
  # This fails on a wrong result, not on a missed goal.
  add_validated_test(Benchmark.figures COMMAND ptxvk-figures --only glsl start)
endif()

add_validated_test(Package COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package/check.sh" "${PROJECT_BINARY_DIR}")
# It builds everything again, so only `tools/dev test -C Debian` runs it.
add_validated_test(WithoutConda ONLY Debian COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/package/without_conda.sh")
if(TARGET ptxvk_python)
  add_subdirectory(python)
endif()

# Only `tools/dev windows` runs these, since it builds their clients and sets Wine up.
foreach(bits 32 64)
  add_test(NAME Windows.${bits} CONFIGURATIONS Windows
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/windows/run.sh" "${PROJECT_BINARY_DIR}" ${bits})
  set_tests_properties(Windows.${bits} PROPERTIES TIMEOUT 900)
endforeach()

add_subdirectory(api)
add_subdirectory(cuda)
add_subdirectory(faults)
add_subdirectory(fuzz)
set_property(SOURCE cuda/capture_test.cpp cuda/exec_test.cpp PROPERTY COMPILE_DEFINITIONS
  PTXVK_CUDA_CHECK="$<TARGET_FILE:ptxvk-cuda-check>")
add_dependencies(ptxvk-tests ptxvk-cuda-check)
ptxvk_compile_by_folder(ptxvk-tests)

if(TARGET ptxvk-demo)
  add_validated_test(Demo COMMAND ptxvk-demo --out "${CMAKE_CURRENT_BINARY_DIR}/scratch/demo")
endif()
