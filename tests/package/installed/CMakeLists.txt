cmake_minimum_required(VERSION 3.25)
project(installed CXX)

find_package(shapefuzz 0.1 REQUIRED)
shapefuzz_add_test(my_tests my_tests.cpp)
# Afterwards, so that the sanitizer build must pick it up.
target_compile_definitions(my_tests PRIVATE AT_PER_OPERATOR_HEADERS $<$<BOOL:${MENDED}>:MENDED>)

find_package(GTest REQUIRED)
add_executable(libraries libraries.cpp)
target_link_libraries(libraries PRIVATE
  shapefuzz::shapefuzz shapefuzz::fused shapefuzz::rapidcheck GTest::gtest_main)
target_compile_definitions(libraries PRIVATE AT_PER_OPERATOR_HEADERS)
