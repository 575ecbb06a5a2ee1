ptxvk_add_library(ptxvk_reference
  accesses.cpp
  bits.cpp
  calls.cpp
  collectives.cpp
  comparisons.cpp
  conversions.cpp
  cuda_lines.cpp
  executor.cpp
  floats.cpp
  formats.cpp
  grid.cpp
  images.cpp
  integers.cpp
  joins.cpp
  matrices.cpp
  mbarriers.cpp
  memory.cpp
  paths.cpp
  place_names.cpp
  program.cpp
  races.cpp
  thread.cpp
  video.cpp
  warp.cpp)
ptxvk_compile_by_folder(ptxvk_reference)
target_link_libraries(ptxvk_reference PUBLIC ptxvk_runtime)
# Directed rounding is the host's, so the compiler must not assume the default mode.
target_compile_options(ptxvk_reference PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-frounding-math>)
