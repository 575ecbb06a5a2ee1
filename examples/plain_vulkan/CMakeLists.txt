cmake_minimum_required(VERSION 3.22)
project(settle-with-plain-vulkan CXX)

if(NOT TARGET ptxvk::command)
  find_package(ptxvk 0.1 REQUIRED)
endif()
find_package(Vulkan REQUIRED)
find_package(nlohmann_json REQUIRED)

ptxvk_add_shaders(settle_shaders SOURCES ../settle.ptx OPTIONS --fixed-bindings)

add_library(plain_gpu STATIC gpu.cpp)
target_compile_features(plain_gpu PUBLIC cxx_std_20)
target_link_libraries(plain_gpu PUBLIC Vulkan::Vulkan)

# It reads the shader when it runs, and links nothing of ptxvk.
add_executable(settle-with-plain-vulkan kernel.cpp main.cpp)
target_link_libraries(settle-with-plain-vulkan PRIVATE plain_gpu nlohmann_json::nlohmann_json)
add_dependencies(settle-with-plain-vulkan settle_shaders)

# This one has its shaders built in. A kernel with warp operations needs one for each subgroup size.
add_executable(skin-with-plain-vulkan skin.cpp)
target_link_libraries(skin-with-plain-vulkan PRIVATE plain_gpu)
foreach(size 4 8 16 32 64)
  ptxvk_add_shaders(skin_shaders_${size} SOURCES skin.ptx
    OPTIONS --kernel "skin<4>" --name skin_for_${size} --subgroup-size ${size})
  target_link_libraries(skin-with-plain-vulkan PRIVATE skin_shaders_${size})
endforeach()
