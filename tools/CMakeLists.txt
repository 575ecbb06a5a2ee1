add_subdirectory(compare/reference)
if(PTXVK_SANITIZE)
  # Optimising the rest under the sanitizers takes far longer than running it.
  add_compile_options(-O0)
endif()
add_subdirectory(games)

ptxvk_add_library(ptxvk_tools
  bench/tables.cpp
  bench/timing.cpp
  cli/cache.cpp
  cli/cases.cpp
  cli/console.cpp
  cli/devices.cpp
  cli/doctor.cpp
  cli/dump.cpp
  cli/exec.cpp
  cli/extract.cpp
  cli/init.cpp
  cli/inputs.cpp
  cli/inspect.cpp
  cli/other_version.cpp
  cli/record.cpp
  cli/suites.cpp
  cli/survey.cpp
  cli/targets.cpp
  cli/translate.cpp
  cli/widen.cpp
  compare/comparison.cpp
  compare/difference.cpp
  compare/excerpts.cpp
  compare/instrument.cpp
  compare/isolation/channel.cpp
  compare/isolation/encoding.cpp
  compare/isolation/worker.cpp
  compare/kernel_table.cpp
  compare/lockstep.cpp
  compare/page.cpp
  compare/records.cpp
  compare/replay.cpp
  compare/reports.cpp
  compare/source_text.cpp
  compare/stored_types.cpp
  compare/sums.cpp
  compare/trace.cpp
  compare/verdict.cpp
  doctor/abilities.cpp
  doctor/self_test.cpp
  starter/usage.cpp)
ptxvk_compile_by_folder(ptxvk_tools)
target_compile_definitions(ptxvk_tools PUBLIC PTXVK_VERSION="${PROJECT_VERSION}")
target_link_libraries(ptxvk_tools
  PUBLIC ptxvk_reference ptxvk_runtime
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)

add_executable(ptxvk cli/main.cpp)
add_executable(ptxvk::command ALIAS ptxvk)
set_target_properties(ptxvk PROPERTIES EXPORT_NAME command)
target_link_libraries(ptxvk PRIVATE ptxvk_games ptxvk_tools CLI11::CLI11)
# `ptxvk exec` gives them to programs.
add_dependencies(ptxvk ptxvk_cudart12 ptxvk_cudart13)

if(PROJECT_IS_TOP_LEVEL)
  find_package(PNG)
endif()
if(PROJECT_IS_TOP_LEVEL AND PNG_FOUND)
  add_executable(ptxvk-demo demo/main.cpp demo/picture.cpp)
  target_compile_definitions(ptxvk-demo PRIVATE PTXVK_DEMO_PTX="${CMAKE_CURRENT_SOURCE_DIR}/demo/cloth.ptx")
  target_link_libraries(ptxvk-demo PRIVATE ptxvk_tools CLI11::CLI11 PNG::PNG)
endif()

# The rest is for work on ptxvk itself.
if(NOT PTXVK_BUILD_TESTS)
  return()
endif()
add_subdirectory(development/random)

if(NOT PTXVK_SANITIZE)
  add_executable(ptxvk-figures
    development/figures/against_cuda.cpp
    development/figures/against_glsl.cpp
    development/figures/cost.cpp
    development/figures/machine_code.cpp
    development/figures/main.cpp
    development/figures/scaling.cpp
    development/figures/start.cpp
    development/figures/step.cpp
    development/figures/translation.cpp)
  target_compile_definitions(ptxvk-figures PRIVATE
    PTXVK_COMMAND="$<TARGET_FILE:ptxvk>"
    PTXVK_CUDA_DRIVER="$<TARGET_FILE:ptxvk_cuda>"
    PTXVK_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
    PTXVK_BENCH_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/bench/suite"
    PTXVK_SCRATCH_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/scratch")
  ptxvk_compile_by_folder(ptxvk-figures)
  target_link_libraries(ptxvk-figures PRIVATE ptxvk_tools CLI11::CLI11 nlohmann_json::nlohmann_json)
  add_dependencies(ptxvk-figures ptxvk ptxvk_cuda)
endif()
