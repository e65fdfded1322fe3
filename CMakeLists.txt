cmake_minimum_required(VERSION 3.25)
project(shapefuzz VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# The libraries also go into the Python module, and into users' shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
else()
  # A user's project builds only what it links, and a search is slow without optimisation.
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
  add_compile_options($<$<CONFIG:>:-O2>)
endif()

option(SHAPEFUZZ_TORCH "Build what needs LibTorch" ON)
option(SHAPEFUZZ_PYTHON "Build the Python module" OFF)

include(GNUInstallDirs)
include(cmake/LibTorch.cmake)
include(cmake/CxxLibrary.cmake)
include(cmake/Sanitizers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Simt.cmake)
include(cmake/CompileTime.cmake)
include(cmake/Programs.cmake)
include(cmake/Public.cmake)
include(cmake/AddTest.cmake)

add_subdirectory(fuzz)
include(cmake/Harness.cmake)
if(SHAPEFUZZ_KERNELS)
  include(cmake/Kernels.cmake)
endif()

if(SHAPEFUZZ_TORCH AND SHAPEFUZZ_KERNELS)
  file(GLOB_RECURSE target_sources CONFIGURE_DEPENDS targets/*.cpp)
  list(REMOVE_ITEM target_sources
    ${binding_sources} ${host_sources} ${cuda_refusals} ${tensor_sources})
  shapefuzz_add_library(shapefuzz_targets SOURCES ${target_sources}
    LINK shapefuzz_aten hwy::hwy PRECOMPILE TORCH)
  shapefuzz_add_simt_library(shapefuzz_simt_kernels SOURCES ${cuda_sources})
  file(RELATIVE_PATH data_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}")
  shapefuzz_add_program(shapefuzz ATEN
    PARTS shapefuzz_properties shapefuzz_bindings shapefuzz_targets shapefuzz_tensor_kernels
          shapefuzz_host_kernels
    CUDA ${device_kernels}
    SIMT shapefuzz_simt_kernels SIMT_PATTERN "*/fused/*"
    BENCHMARKS bench-kernels
    CORPUS "${PROJECT_SOURCE_DIR}/corpus" INSTALLED_CORPUS "${data_folder}/shapefuzz/corpus")
endif()
if(SHAPEFUZZ_PYTHON)
  add_subdirectory(python)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# A wheel holds the module alone.
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
enable_testing()
if(SHAPEFUZZ_TORCH)
  set(SHAPEFUZZ_TWINS_ON_REQUEST ON)
  add_subdirectory(examples)
endif()
if(SHAPEFUZZ_BENCHMARKS)
  add_subdirectory(bench)
endif()
add_custom_target(nightly-programs)
shapefuzz_add_dependencies(nightly-programs shapefuzz shapefuzz-fuzz shapefuzz-simt bench-kernels)

if(SHAPEFUZZ_TESTS)
  add_subdirectory(tests)
endif()
