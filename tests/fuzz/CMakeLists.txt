# Without the sanitizers they are only compiled, so that they are linted and stay current.
foreach(name ptx containers suite)
  add_library(ptxvk_fuzz_${name} OBJECT ${name}_fuzzer.cpp)
  target_link_libraries(ptxvk_fuzz_${name} PUBLIC ptxvk_runtime)
endforeach()
add_executable(ptxvk-fuzz-seeds seeds.cpp ../support/fat_binary.cpp)
target_link_libraries(ptxvk-fuzz-seeds PRIVATE ptxvk_runtime ptxvk_lz4 ptxvk_zstd)
if(NOT PTXVK_SANITIZE)
  return()
endif()

# A replay needs no coverage, but libFuzzer refuses a program that has none at all.
set(covered ptxvk_fuzz_ptx ptxvk_fuzz_containers ptxvk_fuzz_suite)
if(PTXVK_FUZZ)
  list(APPEND covered ptxvk_translator ptxvk_runtime)
endif()
foreach(target IN LISTS covered)
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

set(corpus "${CMAKE_CURRENT_BINARY_DIR}/corpus")
add_test(NAME Fuzz.seeds COMMAND ptxvk-fuzz-seeds "${PROJECT_SOURCE_DIR}/tests/conformance" "${corpus}")
set_tests_properties(Fuzz.seeds PROPERTIES FIXTURES_SETUP corpus)

foreach(name ptx containers suite)
  add_executable(ptxvk-fuzz-${name})
  target_link_libraries(ptxvk-fuzz-${name} PRIVATE ptxvk_fuzz_${name} -fsanitize=fuzzer)
  # The usual tests only replay the corpus, since a search finds other things on each run.
  set(command ptxvk-fuzz-${name} "${corpus}/${name}" -max_len=8000 -timeout=25 -rss_limit_mb=4096)
  add_test(NAME Fuzz.${name} COMMAND ${command} -runs=0)
  add_test(NAME Search.${name} COMMAND ${command} -max_total_time=600 CONFIGURATIONS Search)
  set_tests_properties(Fuzz.${name} Search.${name} PROPERTIES FIXTURES_REQUIRED corpus)
endforeach()
