# A program of properties is built twice: optimised, and as NAME-fuzz with sanitizers and coverage.
# With CUDA files there is a third, NAME-simt, whose kernels run on the CPU.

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

# As add_dependencies, for targets that this configuration may leave out.
function(shapefuzz_add_dependencies target)
  foreach(other IN LISTS ARGN)
    if(TARGET ${other})
      add_dependencies(${target} ${other})
    endif()
  endforeach()
endfunction()

# shapefuzz_add_library(NAME SOURCES file... [LINK library...] [PRECOMPILE [TORCH]] [TRUSTED])
# Makes the object libraries NAME and NAME-fuzz. Objects, because nothing refers to a registration.
# TRUSTED code is not under test, and is spared the sanitizers' time and the fuzzer's attention.
function(shapefuzz_add_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TRUSTED" "" "SOURCES;LINK;PRECOMPILE")
  add_library(${name} OBJECT ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC shapefuzz_options ${arg_LINK})
  shapefuzz_unite(${name})
  if("PRECOMPILE" IN_LIST ARGN)
    shapefuzz_precompile(${name} ${arg_PRECOMPILE})
  endif()
  if(arg_TRUSTED)
    add_library(${name}-fuzz ALIAS ${name})
  elseif(SHAPEFUZZ_LIBFUZZER)
    get_target_property(sources ${name} SOURCES)
    add_library(${name}-fuzz OBJECT ${sources})
    target_link_libraries(${name}-fuzz PUBLIC shapefuzz_options shapefuzz_instrumented ${arg_LINK})
    if("PRECOMPILE" IN_LIST ARGN)
      shapefuzz_precompile(${name}-fuzz ${arg_PRECOMPILE} SANITIZED)
    endif()
  endif()
endfunction()

# shapefuzz_add_program(NAME PARTS library... [CUDA library...] [SIMT library...] [ATEN]
#                       [NO_SANITIZERS] [CORPUS folder] [SIMT_PATTERN pattern]
#                       [BENCHMARKS program] [INSTALLED_CORPUS folder])
# PARTS come from shapefuzz_add_library. CUDA holds the kernels that nvcc compiles, and SIMT
# the same from shapefuzz_add_simt_library. ATEN runs the cases on LibTorch. For `nightly`,
# SIMT_PATTERN picks the properties that launch kernels (default: all), and BENCHMARKS names a
# program like bench-kernels. INSTALLED_CORPUS, relative to the program, replaces CORPUS if it exists.
function(shapefuzz_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "ATEN;NO_SANITIZERS"
    "CORPUS;INSTALLED_CORPUS;SIMT_PATTERN;BENCHMARKS" "PARTS;CUDA;SIMT")
  if(arg_SIMT AND NOT arg_SIMT_PATTERN)
    set(arg_SIMT_PATTERN "*")
  endif()
  set(main "${shapefuzz_SOURCE_DIR}/fuzz/cli/main.cpp")
  # A part may pass OpenMP on, which the precompiled headers lack.
  set_source_files_properties("${main}" PROPERTIES COMPILE_OPTIONS -fno-openmp)
  set(headers "")
  if(arg_ATEN)
    # LibTorch may pass on flags, such as for its ABI.
    set(headers TORCH)
  endif()
  set(programs ${name})
  if(SHAPEFUZZ_LIBFUZZER AND NOT arg_NO_SANITIZERS)
    list(APPEND programs ${name}-fuzz)
  endif()
  if(SHAPEFUZZ_SIMT AND arg_SIMT)
    list(APPEND programs ${name}-simt)
  endif()
  foreach(program IN LISTS programs)
    add_executable(${program} "${main}")
    set(parts ${arg_PARTS})
    if(program STREQUAL name OR NOT SHAPEFUZZ_LIBFUZZER)
      shapefuzz_precompile(${program} ${headers})
    else()
      shapefuzz_precompile(${program} ${headers} SANITIZED)
      list(TRANSFORM parts APPEND -fuzz)
      list(APPEND parts shapefuzz_libfuzzer shapefuzz_instrumented "${SHAPEFUZZ_LIBFUZZER_ARCHIVE}")
      target_compile_definitions(${program} PRIVATE SHAPEFUZZ_WITH_LIBFUZZER)
      shapefuzz_take_comparisons(${program})
    endif()
    if(program STREQUAL "${name}-simt")
      target_link_libraries(${program} PRIVATE ${arg_SIMT} ${parts}
        $<$<BOOL:${arg_ATEN}>:shapefuzz_aten_simt> shapefuzz_cli)
      target_compile_definitions(${program} PRIVATE SHAPEFUZZ_WITH_SIMT)
    else()
      target_link_libraries(${program} PRIVATE ${parts} ${arg_CUDA} shapefuzz_cli)
    endif()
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
