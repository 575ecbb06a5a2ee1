ptxvk_add_library(ptxvk_games commands.cpp folder.cpp install.cpp kernels.cpp pe_file.cpp report.cpp)
target_include_directories(ptxvk_games PRIVATE "${PROJECT_BINARY_DIR}/runtime/cuda")
ptxvk_compile_by_folder(ptxvk_games)
target_link_libraries(ptxvk_games PUBLIC ptxvk_runtime PRIVATE CLI11::CLI11 Threads::Threads)

# On Windows the command has only what players need.
if(WIN32 AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  add_executable(ptxvk windows/main.cpp)
  target_compile_definitions(ptxvk PRIVATE PTXVK_VERSION="${PROJECT_VERSION}")
  target_link_libraries(ptxvk PRIVATE ptxvk_games ptxvk_cuda_log CLI11::CLI11)
elseif(WIN32)
  set_target_properties(ptxvk_games PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
