ptxvk_add_library(ptxvk_random
  accesses.cpp
  arithmetic.cpp
  collectives.cpp
  functions.cpp
  generate.cpp
  kernel.cpp
  trial.cpp
  waits.cpp
  writer.cpp)
ptxvk_compile_by_folder(ptxvk_random)
target_link_libraries(ptxvk_random PUBLIC ptxvk_reference)

add_executable(ptxvk-random main.cpp)
target_link_libraries(ptxvk-random PRIVATE ptxvk_random ptxvk_tools CLI11::CLI11)
# The time goes to the driver's compiler, so optimising these would only slow the build.
foreach(target ptxvk_random ptxvk-random)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endforeach()
