cmake_minimum_required(VERSION 3.25)
project(fetched CXX)

find_package(Torch REQUIRED)
include(FetchContent)
FetchContent_Declare(shapefuzz GIT_REPOSITORY "${REPOSITORY}" GIT_TAG "${COMMIT}")
FetchContent_MakeAvailable(shapefuzz)

shapefuzz_add_test(my_tests my_tests.cpp)
target_compile_definitions(my_tests PRIVATE $<$<BOOL:${MENDED}>:MENDED>)
