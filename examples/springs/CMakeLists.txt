cmake_minimum_required(VERSION 3.20)
project(springs C)

find_package(yoke 0.1 REQUIRED)
add_executable(springs springs.c)
target_link_libraries(springs yoke::yoke)
yoke_embed(springs chain.kernels)
