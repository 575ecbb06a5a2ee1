ptxvk_add_library(ptxvk_tools
  cli/cache.cpp
  cli/console.cpp
  cli/devices.cpp
  cli/doctor.cpp
  cli/extract.cpp
  cli/inputs.cpp
  cli/inspect.cpp
  cli/suites.cpp
  cli/targets.cpp
  cli/translate.cpp
  cli/widen.cpp
  compare/difference.cpp
  compare/reports.cpp
  doctor/abilities.cpp
  doctor/self_test.cpp)
target_compile_definitions(ptxvk_tools PUBLIC PTXVK_VERSION="${PROJECT_VERSION}")
target_link_libraries(ptxvk_tools
  PUBLIC ptxvk_runtime
  PRIVATE nlohmann_json::nlohmann_json Threads::Threads)

add_executable(ptxvk cli/main.cpp)

target_link_libraries(ptxvk PRIVATE ptxvk_tools CLI11::CLI11)

find_package(PNG)
if(PNG_FOUND)
  add_executable(ptxvk-demo demo/main.cpp demo/picture.cpp)
  target_compile_definitions(ptxvk-demo PRIVATE PTXVK_DEMO_PTX="${CMAKE_CURRENT_SOURCE_DIR}/demo/cloth.ptx")
  target_link_libraries(ptxvk-demo PRIVATE ptxvk_tools CLI11::CLI11 PNG::PNG)
endif()
