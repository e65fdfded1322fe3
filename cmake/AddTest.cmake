# shapefuzz_add_test(NAME source... [LINK library...] [CORPUS folder] [ARGS argument...])
#
# Makes the program NAME from files of properties, with the whole command line, and the CTest test
# NAME, which runs `NAME check ARGS`. With clang it also makes NAME-fuzz, which `NAME fuzz` starts;
# where SHAPEFUZZ_TWINS_ON_REQUEST is set, `all` leaves that out. CORPUS holds the program's kept
# cases, and is corpus/NAME in the current source folder by default. Installed with the package.
function(shapefuzz_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "CORPUS" "LINK;ARGS")
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "shapefuzz_add_test(${name}): name a source file after the program's name")
  endif()
  if(arg_KEYWORDS_MISSING_VALUES MATCHES "CORPUS")
    message(FATAL_ERROR "shapefuzz_add_test(${name}): CORPUS needs a folder")
  endif()
  if(NOT DEFINED arg_CORPUS)
    set(arg_CORPUS "corpus/${name}")
  endif()
  cmake_path(ABSOLUTE_PATH arg_CORPUS NORMALIZE)
  set(settings "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.corpus.cpp")
  file(CONFIGURE OUTPUT "${settings}" @ONLY CONTENT
    "extern const char* const shapefuzz_default_corpus = R\"path(@arg_CORPUS@)path\";\n")

  add_executable(${name} ${arg_UNPARSED_ARGUMENTS} "${settings}")
  target_link_libraries(${name} PRIVATE shapefuzz::main ${arg_LINK})
  if(NOT arg_ARGS MATCHES "(^|;)--out")
    # CTest runs the tests of one folder at once.
    list(APPEND arg_ARGS --out out/${name})
  endif()
  add_test(NAME ${name} COMMAND ${name} check ${arg_ARGS})
  # Inside a function it would have no effect.
  cmake_language(DEFER CALL enable_testing)

  if(TARGET shapefuzz::fuzz_main)
    add_executable(${name}-fuzz)
    if(SHAPEFUZZ_TWINS_ON_REQUEST)
      set_target_properties(${name}-fuzz PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()
    # At the folder's end, so that the sanitizer build has whatever the user goes on to give NAME.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL shapefuzz_finish_fuzz [[${name}]])")
  endif()
endfunction()

function(shapefuzz_finish_fuzz name)
  foreach(property IN ITEMS SOURCES INCLUDE_DIRECTORIES COMPILE_DEFINITIONS COMPILE_OPTIONS
      COMPILE_FEATURES PRECOMPILE_HEADERS LINK_LIBRARIES LINK_DIRECTORIES LINK_OPTIONS)
    get_property(own TARGET ${name} PROPERTY ${property})
    get_property(inherited TARGET ${name}-fuzz PROPERTY ${property})
    # Both began with what the folder gives every target.
    if(own AND inherited)
      list(REMOVE_ITEM inherited ${own})
    endif()
    list(REMOVE_ITEM own shapefuzz::main)
    set_property(TARGET ${name}-fuzz PROPERTY ${property} ${own} ${inherited})
  endforeach()
  foreach(property IN ITEMS RUNTIME_OUTPUT_DIRECTORY CXX_STANDARD)
    get_property(own TARGET ${name} PROPERTY ${property})
    set_property(TARGET ${name}-fuzz PROPERTY ${property} ${own})
  endforeach()
  # The program looks for its sanitizer build under its own file's name.
  get_property(output_name TARGET ${name} PROPERTY OUTPUT_NAME)
  if(output_name)
    set_property(TARGET ${name}-fuzz PROPERTY OUTPUT_NAME "${output_name}-fuzz")
  endif()
  # So that a user's linter sees each file once.
  set_property(TARGET ${name}-fuzz PROPERTY EXPORT_COMPILE_COMMANDS OFF)

  shapefuzz_find_libfuzzer(libfuzzer)
  # Whole, because nothing refers to the hooks that the sanitizers call.
  target_link_libraries(${name}-fuzz PRIVATE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,shapefuzz::fuzz_main>" shapefuzz::shapefuzz "${libfuzzer}")
  shapefuzz_instrument(${name}-fuzz PRIVATE)
  shapefuzz_take_comparisons(${name}-fuzz)
endfunction()
