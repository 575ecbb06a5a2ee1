cmake_minimum_required(VERSION 3.22)
project(settle-with-library C)

if(NOT TARGET ptxvk::ptxvk)
  find_package(ptxvk 0.1 REQUIRED)
endif()

add_executable(settle-with-library main.c)
target_link_libraries(settle-with-library PRIVATE ptxvk::ptxvk)
