add_library(ptxvk_faulty_layer MODULE faulty_layer.cpp)
target_include_directories(ptxvk_faulty_layer SYSTEM PRIVATE "${PTXVK_VULKAN_INCLUDE_DIR}")
target_link_libraries(ptxvk_faulty_layer PRIVATE ptxvk_options)
set_target_properties(ptxvk_faulty_layer PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
file(GENERATE OUTPUT faulty_layer.json CONTENT [[
{"file_format_version": "1.1.2",
 "layer": {"name": "VK_LAYER_PTXVK_faulty", "type": "GLOBAL", "api_version": "1.4.0",
           "library_path": "./$<TARGET_FILE_NAME:ptxvk_faulty_layer>",
           "implementation_version": "1", "description": "Fails on request"}}
]])

target_sources(ptxvk-tests PRIVATE cases_test.cpp confinement_test.cpp interruptions_test.cpp)
target_compile_definitions(ptxvk-tests PRIVATE PTXVK_LAYER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(ptxvk-tests ptxvk_faulty_layer)
