# CUDA files compiled as C++, to run on the CPU under `--device simt`: docs/simt.md.

find_package(Boost CONFIG QUIET COMPONENTS context)
# The headers alone: neither nvcc nor libcudart is used.
find_path(SHAPEFUZZ_CUDA_HEADERS crt/host_defines.h
  HINTS ${CMAKE_PREFIX_PATH} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES "targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include" include)
cmake_path(GET CMAKE_CXX_COMPILER PARENT_PATH compiler_folder)
string(REGEX MATCH "^[0-9]+" compiler_major "${CMAKE_CXX_COMPILER_VERSION}")
find_program(SHAPEFUZZ_OBJCOPY NAMES llvm-objcopy llvm-objcopy-${compiler_major}
  HINTS "${compiler_folder}")
# Named, so that it is linked after simt's runtime, which takes over its start-up.
string(REPLACE fuzzer_no_main profile SHAPEFUZZ_PROFILE_ARCHIVE "${SHAPEFUZZ_LIBFUZZER_ARCHIVE}")

shapefuzz_component(SHAPEFUZZ_SIMT "Run CUDA kernels on the CPU"
  "SHAPEFUZZ_LIBFUZZER, llvm-objcopy, Boost.Context and CUDA's headers"
  SHAPEFUZZ_LIBFUZZER SHAPEFUZZ_OBJCOPY boost_context_FOUND SHAPEFUZZ_CUDA_HEADERS)

# shapefuzz_add_simt_library(NAME SOURCES file... [LINK library...])
# Makes the object library NAME, for the SIMT argument of shapefuzz_add_program, and on request
# NAME-coverage, which also counts its lines. Does nothing without SHAPEFUZZ_SIMT.
function(shapefuzz_add_simt_library name)
  if(NOT SHAPEFUZZ_SIMT)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source)
    list(APPEND sources "${source}")
  endforeach()
  # A file has one language in each folder, and the caller's may also give it to nvcc.
  add_subdirectory("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/simt_library" "${name}.simt")
endfunction()
