# Clients of the DLLs, which `run.sh` runs under Wine.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/clients")
link_libraries(ptxvk_options)

add_library(PhysXDevice SHARED physx_device.cpp)
add_library(other SHARED other_library.cpp)
set_target_properties(PhysXDevice other PROPERTIES PREFIX "")
target_link_options(other PRIVATE LINKER:--kill-at)

add_executable(game game.cpp)
target_link_libraries(game PRIVATE PhysXDevice dinput8 dxguid version winmm)

add_executable(driver-client driver_client.cpp)

# Run by hand, since it needs NVIDIA's DLLs; see docs/performance.md.
add_executable(flex-benchmark flex_benchmark.cpp)

# Clang, unlike today's nvcc, still writes the PTX that the cores have.
find_program(PTXVK_CLANG clang++-14 REQUIRED)
foreach(module sort fluid cloth)
  string(TOUPPER ${module} macro)
  set(output "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${module}.ptx")
  list(APPEND modules "${output}")
  add_custom_command(OUTPUT "${output}" DEPENDS core/kernels.cu core/model.h VERBATIM
    COMMAND "${PTXVK_CLANG}" -x cuda -std=c++17 -O2 -S -D${macro} -nocudainc -nocudalib
            --cuda-path=none --cuda-device-only --cuda-gpu-arch=sm_52
            -Xclang -target-feature -Xclang -ptx42 -Xclang -target-feature -Xclang +ptx41
            --target=$<IF:$<EQUAL:${CMAKE_SIZEOF_VOID_P},8>,x86_64,i686>-linux-gnu
            "${CMAKE_CURRENT_SOURCE_DIR}/core/kernels.cu" -o "${output}")
endforeach()
add_executable(core core/core.cpp ../support/fat_binary.cpp ${modules})
target_link_libraries(core PRIVATE PhysXDevice ptxvk_lz4 ptxvk_zstd_compress winmm)
