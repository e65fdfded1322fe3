cmake_minimum_required(VERSION 3.25)
project(kernels_only CXX)

find_package(shapefuzz REQUIRED COMPONENTS kernels)
add_executable(pad pad.cpp)
target_link_libraries(pad PRIVATE shapefuzz::kernels)
