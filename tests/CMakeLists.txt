find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_executable(ptxvk-tests
  execution/calls_test.cpp
  execution/floats_test.cpp
  execution/memory_test.cpp
  execution/operands_test.cpp
  execution/oversize_test.cpp
  execution/threads_test.cpp
  execution/widened_test.cpp
  runtime/runtime_test.cpp
  support/device.cpp
  support/fat_binary.cpp
  support/text.cpp
  tools/command_test.cpp
  translator/containers/containers_test.cpp
  translator/glsl/emit_test.cpp
  translator/ir/coverage_test.cpp
  translator/parser/parser_test.cpp
  translator/passes/passes_test.cpp
  translator/structure/structurize_test.cpp)
target_link_libraries(ptxvk-tests PRIVATE ptxvk_tools ptxvk_lz4 ptxvk_zstd GTest::gmock_main)
target_compile_definitions(ptxvk-tests PRIVATE
  PTXVK_COMMAND="$<TARGET_FILE:ptxvk>"
  PTXVK_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  PTXVK_SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/scratch")
# Optimising GoogleTest's macros takes longer than running them.
target_compile_options(ptxvk-tests PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
add_dependencies(ptxvk-tests ptxvk)
gtest_discover_tests(ptxvk-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 900)

function(add_validated_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT PTXVK_VALIDATE=1 TIMEOUT 1800 COST 100)
endfunction()

# `suite` is a path under conformance/, without ".json". The other arguments go to `compare`.
function(add_suite name suite)
  add_validated_test(Conformance.${name}
    ptxvk compare "${CMAKE_CURRENT_SOURCE_DIR}/conformance/${suite}.json" ${ARGN})
endfunction()

add_suite(physics physics/physics)
add_suite(physics.exact physics/physics --math exact --filter=-32)
add_suite(physics.fast physics/physics --math fast --filter sph)
add_suite(physics.portable physics/physics --target portable --filter=-64)
add_suite(flow flow/flow)
add_suite(images images/images)
add_suite(legacy legacy/legacy --math exact)
add_suite(compute compute/compute)
add_suite(reports reports/reports --math exact)
foreach(family approx atomic bits carry compare convert f32 f64 half integer matrix memory video warp)
  add_suite(${family} instructions/${family} --math exact)
endforeach()

if(TARGET ptxvk-demo)
  add_validated_test(Demo ptxvk-demo --out "${CMAKE_CURRENT_BINARY_DIR}/scratch/demo")
endif()
