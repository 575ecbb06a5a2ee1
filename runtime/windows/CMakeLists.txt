add_library(ptxvk_nvapi SHARED nvapi.cpp)
target_link_libraries(ptxvk_nvapi PRIVATE ptxvk_cuda_log)
set_target_properties(ptxvk_nvapi PROPERTIES PREFIX ""
  OUTPUT_NAME nvapi$<$<EQUAL:${CMAKE_SIZEOF_VOID_P},8>:64>)

# As a drop-in, the loader must export all that the system's library does. MinGW knows the names.
foreach(library dinput8 version winmm)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${library}.a
    OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_NM} "${archive}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " I __imp_[A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE " I __imp__?" "")
  list(REMOVE_DUPLICATES names)
  foreach(name IN LISTS names)
    string(APPEND forwarded "PTXVK_FORWARD(${library}, ${name})\n")
    string(APPEND definitions "  ${name}=forward_${name}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT forwarded.inc CONTENT "${forwarded}")
file(CONFIGURE OUTPUT loader.def CONTENT "EXPORTS\n${definitions}")

ptxvk_add_library(ptxvk_attach attach.cpp)
target_link_libraries(ptxvk_attach PUBLIC ptxvk_cuda_log)

add_library(ptxvk-loader SHARED hooks.cpp loader.cpp "${CMAKE_CURRENT_BINARY_DIR}/loader.def")
target_include_directories(ptxvk-loader PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(ptxvk-loader PRIVATE PTXVK_VERSION="${PROJECT_VERSION}")
target_link_libraries(ptxvk-loader PRIVATE ptxvk_attach ptxvk_minhook ntdll)
set_target_properties(ptxvk-loader PROPERTIES PREFIX "")

add_executable(ptxvk-launch launcher.cpp)
target_link_libraries(ptxvk-launch PRIVATE ptxvk_attach shlwapi)
target_link_options(ptxvk-launch PRIVATE -municode)
