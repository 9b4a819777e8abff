cmake_minimum_required(VERSION 3.13)
project(saxpy C)

find_package(yoke 0.1 REQUIRED)
add_executable(saxpy saxpy.c)
target_link_libraries(saxpy yoke::yoke)
