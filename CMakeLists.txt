cmake_minimum_required(VERSION 3.25)
project(shapefuzz VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The libraries also go into the Python module, and into users' shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(cmake/Dependencies.cmake)
include(cmake/Simt.cmake)
include(cmake/Programs.cmake)

add_subdirectory(fuzz)
include(cmake/Kernels.cmake)

# A domain is a folder of the same name in each of the two, and needs no line here.
file(GLOB_RECURSE property_sources CONFIGURE_DEPENDS properties/*.cpp)
file(GLOB_RECURSE target_sources CONFIGURE_DEPENDS targets/*.cpp)
list(REMOVE_ITEM target_sources ${host_sources} ${cuda_refusals} ${tensor_sources})
shapefuzz_add_library(shapefuzz_properties SOURCES ${property_sources}
  LINK shapefuzz_core Eigen3::Eigen PRECOMPILE <fmt/format.h> <ranges> TRUSTED)
shapefuzz_add_library(shapefuzz_targets SOURCES ${target_sources}
  LINK shapefuzz_aten PRECOMPILE <ATen/core/Tensor.h>)
shapefuzz_add_simt_library(shapefuzz_simt_kernels SOURCES ${cuda_sources})
shapefuzz_add_program(shapefuzz ATEN
  PARTS shapefuzz_properties shapefuzz_targets shapefuzz_tensor_kernels shapefuzz_host_kernels
  CUDA ${device_kernels}
  SIMT shapefuzz_simt_kernels SIMT_PATTERN "*/fused/*"
  BENCHMARKS bench-kernels
  CORPUS "${PROJECT_SOURCE_DIR}/corpus")

if(SHAPEFUZZ_SIMT)
  add_subdirectory(examples)
endif()
if(SHAPEFUZZ_BENCHMARKS)
  add_subdirectory(bench)
endif()
add_custom_target(nightly-programs)
foreach(program IN ITEMS shapefuzz shapefuzz-fuzz shapefuzz-simt bench-kernels)
  if(TARGET ${program})
    add_dependencies(nightly-programs ${program})
  endif()
endforeach()

if(SHAPEFUZZ_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
