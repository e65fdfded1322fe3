# A program of properties is built twice: optimised, and as NAME-fuzz with sanitizers and coverage.
# With CUDA files there is a third, NAME-simt, which has those compiled for the CPU, and on request
# NAME-coverage, which also counts their lines.

# What every file of this project is compiled with.
add_library(shapefuzz_options INTERFACE)
target_include_directories(shapefuzz_options INTERFACE
  "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/fuzz/include"
  "${PROJECT_SOURCE_DIR}/properties/include" "${PROJECT_SOURCE_DIR}/targets/include")
# Fused multiply-adds would make a stored case give other inputs on another processor.
target_compile_options(shapefuzz_options INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # It gives these for ordinary uses of std::string.
  target_compile_options(shapefuzz_options INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread>
    $<$<COMPILE_LANGUAGE:CXX>:-Wno-array-bounds>)
endif()

add_library(shapefuzz_instrumented INTERFACE)
shapefuzz_instrument(shapefuzz_instrumented INTERFACE)

# shapefuzz_precompile(TARGET [header...])
# Parsing other people's headers is most of the build. This precompiles the standard ones that
# nearly every file includes, and those given.
function(shapefuzz_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <span> <string> <variant>
    <vector> ${ARGN})
  if("<ATen/core/Tensor.h>" IN_LIST ARGN)
    # Otherwise TensorOperators.h includes every operator that there is.
    target_compile_definitions(${target} PRIVATE AT_PER_OPERATOR_HEADERS)
  endif()
  # So that ccache can keep the files that use them.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
    $<$<CXX_COMPILER_ID:GNU>:-fpch-preprocess>)
endfunction()

# shapefuzz_add_library(NAME SOURCES file... [LINK library...] [PRECOMPILE header...] [TRUSTED])
# Makes the object libraries NAME and NAME-fuzz. Objects, because nothing refers to a registration.
# TRUSTED code is not under test, and is spared the sanitizers' time and the fuzzer's attention.
function(shapefuzz_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TRUSTED" "" "SOURCES;LINK;PRECOMPILE")
  add_library(${name} OBJECT ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC shapefuzz_options ${arg_LINK})
  if(arg_PRECOMPILE)
    shapefuzz_precompile(${name} ${arg_PRECOMPILE})
  endif()
  if(arg_TRUSTED)
    add_library(${name}-fuzz ALIAS ${name})
  elseif(SHAPEFUZZ_LIBFUZZER)
    add_library(${name}-fuzz OBJECT ${arg_SOURCES})
    target_link_libraries(${name}-fuzz PUBLIC shapefuzz_options shapefuzz_instrumented ${arg_LINK})
    # So that a linter sees each file once.
    set_target_properties(${name}-fuzz PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    if(arg_PRECOMPILE)
      shapefuzz_precompile(${name}-fuzz ${arg_PRECOMPILE})
    endif()
  endif()
endfunction()

# shapefuzz_add_program(NAME PARTS library... [CUDA library...] [SIMT library...] [ATEN]
#                       [NO_TWIN] [CORPUS folder] [SIMT_PATTERN pattern] [BENCHMARKS program]
#                       [INSTALLED_CORPUS folder])
# PARTS come from shapefuzz_add_library. CUDA holds the kernels that nvcc compiles, and SIMT
# the same from shapefuzz_add_simt_library. ATEN runs the cases on LibTorch. For `nightly`,
# SIMT_PATTERN picks the properties that launch kernels (default: all), and BENCHMARKS names a
# program like bench-kernels. INSTALLED_CORPUS, relative to the program, replaces CORPUS if it exists.
function(shapefuzz_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ATEN;NO_TWIN"
    "CORPUS;INSTALLED_CORPUS;SIMT_PATTERN;BENCHMARKS" "PARTS;CUDA;SIMT")
  if(arg_SIMT AND NOT arg_SIMT_PATTERN)
    set(arg_SIMT_PATTERN "*")
  endif()
  set(main "${shapefuzz_SOURCE_DIR}/fuzz/cli/main.cpp")
  set(programs ${name})
  add_executable(${name} "${main}")
  target_link_libraries(${name} PRIVATE ${arg_PARTS})
  if(SHAPEFUZZ_LIBFUZZER AND NOT arg_NO_TWIN)
    list(APPEND programs ${name}-fuzz)
    list(TRANSFORM arg_PARTS APPEND -fuzz)
    add_executable(${name}-fuzz "${main}")
    target_link_libraries(${name}-fuzz PRIVATE
      ${arg_PARTS} shapefuzz_libfuzzer shapefuzz_instrumented "${SHAPEFUZZ_LIBFUZZER_ARCHIVE}")
    target_compile_definitions(${name}-fuzz PRIVATE SHAPEFUZZ_WITH_LIBFUZZER)
  endif()
  foreach(program IN LISTS programs)
    target_link_libraries(${program} PRIVATE ${arg_CUDA})
  endforeach()
  if(SHAPEFUZZ_SIMT AND arg_SIMT AND NOT arg_NO_TWIN)
    add_executable(${name}-simt "${main}")
    add_executable(${name}-coverage EXCLUDE_FROM_ALL "${main}")
    # The kernels come first, so that the linker keeps their copy of an inline function.
    target_link_libraries(${name}-simt PRIVATE ${arg_SIMT})
    list(TRANSFORM arg_SIMT APPEND -coverage)
    target_link_libraries(${name}-coverage PRIVATE ${arg_SIMT})
    foreach(program IN ITEMS ${name}-simt ${name}-coverage)
      list(APPEND programs ${program})
      target_link_libraries(${program} PRIVATE ${arg_PARTS}
        shapefuzz_libfuzzer shapefuzz_instrumented "${SHAPEFUZZ_LIBFUZZER_ARCHIVE}"
        $<$<BOOL:${arg_ATEN}>:shapefuzz_aten_simt>)
      target_compile_definitions(${program} PRIVATE SHAPEFUZZ_WITH_LIBFUZZER SHAPEFUZZ_WITH_SIMT)
      set_target_properties(${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endforeach()
  endif()
  foreach(program IN LISTS programs)
    target_link_libraries(${program} PRIVATE shapefuzz_cli)
    if(arg_ATEN)
      target_link_libraries(${program} PRIVATE shapefuzz_aten)
      target_compile_definitions(${program} PRIVATE SHAPEFUZZ_WITH_ATEN)
    endif()
    foreach(setting IN ITEMS CORPUS INSTALLED_CORPUS SIMT_PATTERN BENCHMARKS)
      if(arg_${setting})
        target_compile_definitions(${program} PRIVATE "SHAPEFUZZ_${setting}=\"${arg_${setting}}\"")
      endif()
    endforeach()
  endforeach()
endfunction()
