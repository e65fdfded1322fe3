# A library from conda may need a newer libstdc++ than the machine's compiler links. The linker would
# say so only after minutes of compiling, so one empty program is linked when configuring.

option(SHAPEFUZZ_CHECK_LINK "Check that the compiler's C++ library is new enough for LibTorch" ON)

# Stops if the linker misses a version of libstdc++ that one of the imported targets needs.
function(shapefuzz_check_cxx_library)
  set(files "")
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      get_target_property(type ${target} TYPE)
      get_target_property(is_imported ${target} IMPORTED)
      if(is_imported AND type STREQUAL "SHARED_LIBRARY")
        get_target_property(file ${target} LOCATION)
        list(APPEND files "${file}")
      endif()
    endif()
  endforeach()
  # What the user's project adds to every link may be its own way out.
  get_directory_property(options LINK_OPTIONS)
  get_directory_property(folders LINK_DIRECTORIES)
  get_directory_property(libraries LINK_LIBRARIES)
  list(TRANSFORM folders PREPEND -L)
  list(FILTER libraries INCLUDE REGEX "^[-/]|^stdc\\+\\+$")
  string(GENEX_STRIP "${options};${folders};${libraries}" given)
  list(FILTER given EXCLUDE REGEX "^(LINKER|SHELL):")
  list(FILTER options INCLUDE REGEX "^(LINKER|SHELL):")
  set(attempt ${CMAKE_CXX_COMPILER} ${CMAKE_EXE_LINKER_FLAGS} ${options} ${given} ${files})
  if(NOT SHAPEFUZZ_CHECK_LINK OR NOT files OR attempt STREQUAL SHAPEFUZZ_CHECKED_LINK)
    return()
  endif()

  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES CMAKE_LINKER_TYPE)
  try_compile(links SOURCE_FROM_CONTENT empty.cpp "int main() {}\n" NO_CACHE
    LINK_OPTIONS LINKER:--no-as-needed ${options} LINK_LIBRARIES ${files} ${given}
    OUTPUT_VARIABLE output)
  # Any other failure may come from what this small link leaves out.
  if(NOT links AND output MATCHES "[^\n]*@((CXXABI|GLIBCXX)_[0-9.]*[0-9])[^\n]*")
    set(version "${CMAKE_MATCH_1}")
    set(complaint "${CMAKE_MATCH_0}")
    list(GET files 0 library)
    cmake_path(GET library PARENT_PATH folder)
    message(FATAL_ERROR "The libraries in ${folder} need a libstdc++ with ${version}, and that of "
      "${CMAKE_CXX_COMPILER} is older, so no program would link. Use a compiler as new as theirs. "
      "In a conda environment, run\n"
      "  conda install -c conda-forge cxx-compiler\n"
      "activate it again, and configure with\n"
      "  --fresh -DCMAKE_CXX_COMPILER=$CONDA_PREFIX/bin/c++\n"
      "If your targets link a newer libstdc++ themselves, pass -DSHAPEFUZZ_CHECK_LINK=OFF. "
      "The linker said:\n  ${complaint}")
  endif()
  set(SHAPEFUZZ_CHECKED_LINK "${attempt}" CACHE INTERNAL "")
endfunction()
