# What makes the sanitizer build of a program. Installed with the package.

# Sets RESULT to the compiler's libFuzzer, or to nothing if it has none.
function(shapefuzz_find_libfuzzer result)
  set(${result} "" PARENT_SCOPE)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    return()
  endif()
  # The name depends on how clang's runtime folder is laid out.
  foreach(name IN ITEMS "libclang_rt.fuzzer_no_main.a"
                        "libclang_rt.fuzzer_no_main-${CMAKE_SYSTEM_PROCESSOR}.a")
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" "-print-file-name=${name}"
                    OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(IS_ABSOLUTE "${archive}")
      set(${result} "${archive}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# Gives TARGET sanitizers and coverage. SCOPE is PRIVATE or INTERFACE.
function(shapefuzz_instrument target scope)
  # The vptr check needs type information that LibTorch does not export.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  set(flags ${sanitizers} -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,trace-div
    -O1 -gline-tables-only -fno-omit-frame-pointer)
  target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  target_link_options(${target} ${scope} ${sanitizers})
endfunction()

# For a program with libFuzzer: comparisons go to fuzz/search/drivers/hooks.cpp, and not to it.
function(shapefuzz_take_comparisons program)
  foreach(hook IN ITEMS cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8 div4 div8 switch)
    target_link_options(${program} PRIVATE "LINKER:--wrap=__sanitizer_cov_trace_${hook}")
  endforeach()
endfunction()
