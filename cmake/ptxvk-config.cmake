include("${CMAKE_CURRENT_LIST_DIR}/ptxvk-targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/add_shaders.cmake")
