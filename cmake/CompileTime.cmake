# Most of the build goes on parsing other people's headers and instantiating their templates again
# for each file. Unity files and shared precompiled headers do that work a few times instead.
# A user's targets, which have names and flags of their own, get neither.

option(SHAPEFUZZ_UNITY "Compile the files of each folder as one" ON)

# Files that are compiled alone, as patterns for the start of a path in the checkout.
set(compiled_alone
  # Highway includes a file again for each instruction set.
  "targets/(.*/)?kernel/"
  # bench-faults replaces these objects.
  "targets/.*/aten"
  # It defines a name that another file of its folder has.
  "tests/engine/replay_test"
)
list(JOIN compiled_alone "|" compiled_alone)

# Replaces TARGET's sources with one file for each folder, which includes them. CMake's UNITY_BUILD
# would put the checkout's path in that file, and so keep ccache from serving another clone.
function(shapefuzz_unite target)
  if(NOT PROJECT_NAME STREQUAL "shapefuzz")
    return()
  endif()
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(units "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
    file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}" "${path}")
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR "${path}" is_generated)
    if(SHAPEFUZZ_UNITY AND NOT is_generated AND NOT name MATCHES "^(${compiled_alone})")
      cmake_path(GET name PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "${folder}" unit)
      list(APPEND units ${unit})
      string(APPEND includes_${unit} "#include \"${name}\"\n")
      list(REMOVE_ITEM sources "${source}")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    set(file "${CMAKE_CURRENT_BINARY_DIR}/unity/${target}/${unit}.cpp")
    file(CONFIGURE OUTPUT "${file}" CONTENT "${includes_${unit}}" @ONLY)
    list(APPEND sources "${file}")
  endforeach()
  set_property(TARGET ${target} PROPERTY SOURCES ${sources})
  # g++ takes an included file for a header, where an anonymous namespace would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# shapefuzz_precompile(TARGET [TORCH] [GTEST] [SANITIZED])
# Gives TARGET the precompiled standard library and fmt, with LibTorch and GoogleTest on request.
# Targets that ask for the same share one header, and must have the flags that it was compiled with.
function(shapefuzz_precompile target)
  if(NOT PROJECT_NAME STREQUAL "shapefuzz")
    return()
  endif()
  string(JOIN _ shared shapefuzz_headers ${ARGN})
  # -fPIC, since a program would else have -fPIE. The others let ccache keep what uses the header.
  set(flags -fPIC "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
    $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
  if("GTEST" IN_LIST ARGN)
    # Tests spend their time in the libraries, and take twice as long to compile when optimised.
    list(APPEND flags -O0)
  endif()
  if(NOT TARGET ${shared})
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "")
    add_library(${shared} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/empty.cpp")
    # ccache may serve it to another clone, after the one whose files it names has gone.
    target_compile_options(${shared} PRIVATE ${flags}
      "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fmodules-embed-all-files>")
    target_link_libraries(${shared} PRIVATE shapefuzz_options fmt::fmt)
    target_precompile_headers(${shared} PRIVATE <algorithm> <chrono> <cmath> <filesystem>
      <functional> <map> <ranges> <set> <span> <variant> <vector> <fmt/format.h> <fmt/ranges.h>)
    if("TORCH" IN_LIST ARGN)
      target_link_libraries(${shared} PRIVATE torch)
      target_precompile_headers(${shared} PRIVATE <ATen/ATen.h> <torch/optim/adam.h>)
    endif()
    if("GTEST" IN_LIST ARGN)
      target_link_libraries(${shared} PRIVATE GTest::gmock nlohmann_json::nlohmann_json)
      target_precompile_headers(${shared} PRIVATE <gmock/gmock.h> <nlohmann/json.hpp>)
    endif()
    if("SANITIZED" IN_LIST ARGN)
      shapefuzz_instrument(${shared} PRIVATE)
    endif()
  endif()
  target_compile_options(${target} PRIVATE ${flags})
  target_precompile_headers(${target} REUSE_FROM ${shared})
endfunction()
