# Looks dependencies up. An optional component is on by default when its libraries are there, and
# asking for one whose libraries are missing is an error.

set(SHAPEFUZZ_DEPS "" CACHE PATH "A folder from `./run pack-deps`")
if(SHAPEFUZZ_DEPS)
  list(PREPEND CMAKE_PREFIX_PATH "${SHAPEFUZZ_DEPS}")
  # Its libraries need the libstdc++ beside them, which also serves code from any older compiler.
  link_libraries("${SHAPEFUZZ_DEPS}/lib/libstdc++.so.6")
  # First, because torch ships the headers of another version of fmt.
  include_directories(BEFORE SYSTEM "${SHAPEFUZZ_DEPS}/include")
endif()

if(PROJECT_IS_TOP_LEVEL)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
  execute_process(COMMAND nvidia-smi -L OUTPUT_VARIABLE gpus ERROR_QUIET)
  if(NOT gpus MATCHES "GPU [0-9]" AND NOT TORCH_CUDA_ARCH_LIST
     AND NOT DEFINED ENV{TORCH_CUDA_ARCH_LIST})
    # With no GPU to ask, LibTorch lists architectures that CUDA 13 refuses.
    set(TORCH_CUDA_ARCH_LIST 7.5+PTX)
  endif()
endif()
# Another host compiler would drag its own, perhaps older, C++ library into the link.
set(CMAKE_CUDA_HOST_COMPILER "${CMAKE_CXX_COMPILER}")
# For LibTorch's probe of the GPUs, a project of its own that lacks the workaround at the end.
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY None)

if(SHAPEFUZZ_TORCH)
  shapefuzz_find_torch()
  if(NOT TARGET torch)
    message(FATAL_ERROR "shapefuzz found no LibTorch. ${shapefuzz_torch_advice} "
      "-DSHAPEFUZZ_TORCH=OFF builds what needs none.")
  endif()
  if(Torch_VERSION AND Torch_VERSION VERSION_LESS 2.6)
    message(FATAL_ERROR "shapefuzz needs LibTorch 2.6 or later, and that of ${Torch_DIR} is "
      "${Torch_VERSION}. ${shapefuzz_torch_advice} -DSHAPEFUZZ_TORCH=OFF builds what needs none.")
  endif()
endif()

# Inside a user's project, the kernels are no reason to fetch anything or to fail.
set(wants_kernels ${SHAPEFUZZ_TORCH})
find_package(OpenMP QUIET COMPONENTS CXX)
if(NOT PROJECT_IS_TOP_LEVEL)
  find_package(hwy 1.2 QUIET CONFIG)
  if(NOT TARGET hwy::hwy OR NOT OpenMP_CXX_FOUND)
    set(wants_kernels OFF)
  endif()
endif()
option(SHAPEFUZZ_KERNELS "Build the fused kernels, and with LibTorch the shapefuzz program"
  ${wants_kernels})
if(SHAPEFUZZ_KERNELS AND NOT OpenMP_CXX_FOUND)
  message(FATAL_ERROR "SHAPEFUZZ_KERNELS needs OpenMP, which for clang is Debian's libomp-dev or "
    "conda-forge's llvm-openmp. Install that, or pass -DSHAPEFUZZ_KERNELS=OFF.")
endif()
if(PROJECT_IS_TOP_LEVEL AND SHAPEFUZZ_TORCH AND SHAPEFUZZ_KERNELS)
  set(is_whole_project ON)
  find_package(GTest QUIET)
endif()
if(SKBUILD)
  include(cmake/PyPI.cmake)
endif()
include(cmake/Libraries.cmake)
# With CUDA, the linker leaves what libraries need to the loader: LibTorch.cmake.
if(SHAPEFUZZ_TORCH AND NOT TARGET torch_cuda)
  shapefuzz_check_cxx_library(torch_cpu c10)
endif()
if(TARGET benchmark::benchmark AND TARGET CLI11::CLI11)
  set(has_benchmark ON)
endif()
if(TARGET pugixml::pugixml)
  set(has_pugixml ON)
endif()
find_package(rapidcheck QUIET)

shapefuzz_find_libfuzzer(archive)
set(SHAPEFUZZ_LIBFUZZER_ARCHIVE "${archive}" CACHE INTERNAL "")

# CUDA must be enabled where a program is linked, which a subfolder cannot do for a user's project.
get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
if(PROJECT_IS_TOP_LEVEL OR "CUDA" IN_LIST languages)
  set(may_use_cuda ON)
endif()

function(shapefuzz_component name help needs)
  set(available ON)
  foreach(variable IN LISTS ARGN)
    if(NOT ${variable})
      set(available OFF)
    endif()
  endforeach()
  option(${name} "${help}" ${available})
  if(${name} AND NOT available)
    message(FATAL_ERROR "${name} needs ${needs}. Install that, or pass -D${name}=OFF.")
  endif()
  message(STATUS "${name}: ${${name}}")
endfunction()

shapefuzz_component(SHAPEFUZZ_LIBFUZZER "Make the sanitizer builds" "clang with compiler-rt"
  SHAPEFUZZ_LIBFUZZER_ARCHIVE)
shapefuzz_component(SHAPEFUZZ_CUDA "Build the CUDA kernels"
  "SHAPEFUZZ_KERNELS, nvcc, and in another project enable_language(CUDA)"
  SHAPEFUZZ_KERNELS CMAKE_CUDA_COMPILER may_use_cuda)
shapefuzz_component(SHAPEFUZZ_RAPIDCHECK "Build the RapidCheck driver" "RapidCheck"
  rapidcheck_FOUND)
shapefuzz_component(SHAPEFUZZ_BENCHMARKS "Build the benchmarks"
  "LibTorch, the kernels, CLI11 and Google Benchmark 1.8 or later" is_whole_project has_benchmark)
shapefuzz_component(SHAPEFUZZ_TESTS "Build the tests"
  "LibTorch, the kernels, GoogleTest, pugixml and the RapidCheck driver"
  is_whole_project GTest_FOUND has_pugixml SHAPEFUZZ_RAPIDCHECK)

# A LibTorch with CUDA has done all this, for the devices in TORCH_CUDA_ARCH_LIST.
if(SHAPEFUZZ_CUDA AND NOT TARGET torch_cuda)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    # The oldest that CUDA 13 has. Later devices compile its PTX when the program starts.
    set(CMAKE_CUDA_ARCHITECTURES 75)
  endif()
  enable_language(CUDA)
  # It warns of what only the static runtime needs.
  set(CMAKE_MESSAGE_LOG_LEVEL ERROR)
  find_package(CUDAToolkit REQUIRED)
  unset(CMAKE_MESSAGE_LOG_LEVEL)
endif()
set(CMAKE_CUDA_STANDARD 20)
if(CMAKE_VERSION VERSION_LESS 3.25.2)
  # Debian 12's CMake does not know that nvcc has this flag.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
