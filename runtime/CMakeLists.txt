# The cache must not serve one build's shaders to another.
file(GLOB_RECURSE deciding_sources CONFIGURE_DEPENDS
  ../translator/*.cpp ../translator/*.h ../shaders/*.glsl ../shaders/*.comp ../vulkan/*.cpp
  compile/probe.cpp compile/program.cpp compile/recipes.cpp core/pipelines.cpp)
add_custom_command(OUTPUT build_id.cpp DEPENDS ${deciding_sources} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${deciding_sources}" -DOUTPUT=build_id.cpp
          -P "${PROJECT_SOURCE_DIR}/cmake/build_id.cmake")

ptxvk_add_library(ptxvk_runtime
  "${CMAKE_CURRENT_BINARY_DIR}/build_id.cpp"
  capture/capture.cpp
  capture/capture_settings.cpp
  compile/cache.cpp
  compile/pipeline_check.cpp
  compile/probe.cpp
  compile/program.cpp
  compile/recipes.cpp
  compile/workers.cpp
  core/address_space.cpp
  core/context.cpp
  core/device_printf.cpp
  core/devices.cpp
  core/environment.cpp
  core/extra_pools.cpp
  core/kernel.cpp
  core/launch_limits.cpp
  core/module.cpp
  core/pipelines.cpp
  core/pool.cpp
  core/profile.cpp
  core/residency.cpp
  core/status.cpp
  files/files.cpp
  files/inputs.cpp
  files/output_files.cpp
  files/temporaries.cpp
  images/image_table.cpp
  images/texture_description.cpp
  images/textures.cpp)
# Only the Linux command runs suites.
if(NOT WIN32)
  target_sources(ptxvk_runtime PRIVATE
    suite/argument_kinds.cpp
    suite/case_reader.cpp
    suite/case_run.cpp
    suite/contents_reader.cpp
    suite/cuda_executor.cpp
    suite/executor.cpp
    suite/generators.cpp
    suite/image_reader.cpp
    suite/kernel_names.cpp
    suite/node.cpp
    suite/npy.cpp
    suite/raw_files.cpp
    suite/reals.cpp
    suite/relocation.cpp
    suite/runner.cpp
    suite/suite.cpp
    suite/vulkan_executor.cpp)
  if(PTXVK_SANITIZE)
    # It calls CUDA by the ABI alone, so a handle's type differs from the callee's in name.
    set_property(SOURCE suite/cuda_executor.cpp PROPERTY COMPILE_OPTIONS -fno-sanitize=function)
  endif()
endif()
ptxvk_compile_by_folder(ptxvk_runtime)
target_link_libraries(ptxvk_runtime
  PUBLIC ptxvk_translator ptxvk_vulkan
  PRIVATE ptxvk_shaders ptxvk_xxhash CLI11::CLI11 nlohmann_json::nlohmann_json)
