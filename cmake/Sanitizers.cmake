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

# Sets RESULT to a file of the functions that get no coverage. The branches inside containers and
# sorting follow capacities and hashes, and would take half of a fuzzer's mutants. Other algorithms
# and std::function keep theirs, since the code under test is inlined into them.
function(shapefuzz_write_uncovered result)
  set(classes 7__cxx1112basic_string 10_Hashtable 8__detail9_Map_base 8_Rb_tree 3map 6vector 5deque
    16_Sp_counted_base 17_Function_handler*10_M_manager)
  set(functions __uninitialized __do_uninit __introsort_loop __insertion_sort
    __final_insertion_sort __unguarded_ __move_median_to_first __adjust_heap __make_heap __push_heap
    __pop_heap __sort_heap __heap_select __sortI)
  set(text "")
  foreach(name IN LISTS classes)
    string(APPEND text "fun:_ZNSt${name}*\nfun:_ZNKSt${name}*\n")
  endforeach()
  foreach(name IN LISTS functions)
    string(APPEND text "fun:_ZSt[0-9]${name}*\nfun:_ZSt[0-9][0-9]${name}*\n")
  endforeach()
  # No build tool looks inside the file, so its name changes with it.
  string(MD5 hash "${text}")
  set(${result} "${CMAKE_BINARY_DIR}/shapefuzz-uncovered-${hash}.txt")
  file(CONFIGURE OUTPUT "${${result}}" CONTENT "${text}")
  set(${result} "${${result}}" PARENT_SCOPE)
endfunction()

# Gives TARGET sanitizers and coverage. SCOPE is PRIVATE or INTERFACE.
function(shapefuzz_instrument target scope)
  shapefuzz_write_uncovered(uncovered)
  # The vptr check needs type information that LibTorch does not export.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)
  set(flags ${sanitizers} -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp,trace-div
    "-fsanitize-coverage-ignorelist=${uncovered}" -O1 -gline-tables-only -fno-omit-frame-pointer)
  target_compile_options(${target} ${scope} "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
  target_link_options(${target} ${scope} ${sanitizers})
endfunction()

# For a program with libFuzzer: comparisons go to fuzz/search/drivers/hooks.cpp, and not to it.
function(shapefuzz_take_comparisons program)
  foreach(hook IN ITEMS cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8 div4 div8 switch)
    target_link_options(${program} PRIVATE "LINKER:--wrap=__sanitizer_cov_trace_${hook}")
  endforeach()
endfunction()
