ptxvk_add_library(ptxvk_runtime
  context.cpp
  device_printf.cpp
  devices.cpp
  files.cpp
  image_table.cpp
  inputs.cpp
  kernel.cpp
  launch_limits.cpp
  module.cpp
  pool.cpp
  probe.cpp
  program.cpp
  status.cpp
  suite/node.cpp
  suite/runner.cpp
  suite/suite.cpp
  textures.cpp)
target_link_libraries(ptxvk_runtime
  PUBLIC ptxvk_translator ptxvk_vulkan
  PRIVATE ptxvk_shaders nlohmann_json::nlohmann_json)
