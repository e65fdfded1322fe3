# The small libraries. Each is the user's project's own, else found, else fetched at a pinned
# version. What is still missing is named in one error.

option(SHAPEFUZZ_FETCH "Fetch the small libraries that are not installed" ON)
set(SHAPEFUZZ_MIRROR "" CACHE STRING "Fetch from MIRROR/PACKAGE.git, not from each library's home")

# Sets RESULT to the folder of the library's sources, or to nothing.
function(shapefuzz_fetch result package repository tag)
  set(folder "${PROJECT_BINARY_DIR}/fetched/${package}-${tag}")
  set(${result} "" PARENT_SCOPE)
  find_package(Git QUIET)
  if(NOT EXISTS "${folder}")
    if(NOT SHAPEFUZZ_FETCH OR FETCHCONTENT_FULLY_DISCONNECTED OR NOT Git_FOUND)
      return()
    endif()
    if(SHAPEFUZZ_MIRROR)
      set(repository "${SHAPEFUZZ_MIRROR}/${package}.git")
    endif()
    message(STATUS "Fetching ${package} ${tag} from ${repository}")
    # Renamed once whole, so that an interrupted clone is not taken for the library.
    file(REMOVE_RECURSE "${folder}.part")
    execute_process(COMMAND "${CMAKE_COMMAND}" -E env GIT_TERMINAL_PROMPT=0
      "${GIT_EXECUTABLE}" clone --quiet --depth 1 --branch ${tag} -- "${repository}" "${folder}.part"
      RESULT_VARIABLE status ERROR_VARIABLE complaint TIMEOUT 300)
    if(NOT status EQUAL 0)
      string(REGEX MATCH "[^\n]+" complaint "${complaint}\n${status}")
      message(STATUS "Fetching ${package} failed: ${complaint}")
      return()
    endif()
    file(RENAME "${folder}.part" "${folder}")
  endif()
  set(${result} "${folder}" PARENT_SCOPE)
endfunction()

# shapefuzz_need(PACKAGE TARGET DEBIAN name CONDA name FROM repository tag HEADERS folder
#                [VERSION oldest] [SOURCES pattern...] [OPTIONAL])
# A fetched library is compiled from SOURCES, since its own CMake files bring options and tests.
function(shapefuzz_need package target)
  cmake_parse_arguments(PARSE_ARGV 2 arg "OPTIONAL" "DEBIAN;CONDA;HEADERS;VERSION" "FROM;SOURCES")
  if(NOT TARGET ${target})
    find_package(${package} ${arg_VERSION} QUIET CONFIG)
  endif()
  if(TARGET ${target})
    return()
  endif()
  shapefuzz_fetch(folder ${package} ${arg_FROM})
  if(NOT folder)
    if(arg_OPTIONAL)
      return()
    endif()
    if(${package}_CONSIDERED_VERSIONS)
      list(GET ${package}_CONSIDERED_VERSIONS 0 installed)
      string(APPEND package " (${arg_VERSION} or later, not the installed ${installed})")
    elseif(arg_VERSION)
      string(APPEND package " (${arg_VERSION} or later)")
    endif()
    set_property(GLOBAL APPEND PROPERTY shapefuzz_missing "${package}")
    set_property(GLOBAL APPEND PROPERTY shapefuzz_missing_debian ${arg_DEBIAN})
    set_property(GLOBAL APPEND PROPERTY shapefuzz_missing_conda ${arg_CONDA})
    return()
  endif()
  if(${package}_CONSIDERED_VERSIONS)
    # The headers of the version that is too old may share a folder with another library's.
    include_directories(BEFORE SYSTEM "${folder}/${arg_HEADERS}")
  endif()
  # Imported, so that the name is not taken from the user's project.
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${folder}/${arg_HEADERS}")
  if(arg_SOURCES)
    list(TRANSFORM arg_SOURCES PREPEND "${folder}/")
    file(GLOB sources ${arg_SOURCES})
    list(FILTER sources EXCLUDE REGEX "_main\\.cc$")
    set(library shapefuzz_fetched_${package})
    add_library(${library} STATIC ${sources})
    target_include_directories(${library} PRIVATE "${folder}/${arg_HEADERS}")
    target_link_libraries(${target} INTERFACE ${library})
    set_property(GLOBAL PROPERTY shapefuzz_fetched_${target} ${library})
  endif()
endfunction()

shapefuzz_need(fmt fmt::fmt VERSION 9.1 DEBIAN libfmt-dev CONDA fmt
  FROM https://github.com/fmtlib/fmt.git 10.1.1 HEADERS include SOURCES src/format.cc src/os.cc)
shapefuzz_need(nlohmann_json nlohmann_json::nlohmann_json
  DEBIAN nlohmann-json3-dev CONDA nlohmann_json
  FROM https://github.com/nlohmann/json.git v3.11.3 HEADERS include)
shapefuzz_need(Eigen3 Eigen3::Eigen DEBIAN libeigen3-dev CONDA eigen
  FROM https://gitlab.com/libeigen/eigen.git 3.4.0 HEADERS .)
if(SHAPEFUZZ_KERNELS)
  shapefuzz_need(hwy hwy::hwy VERSION 1.2 DEBIAN libhwy-dev CONDA libhwy
    FROM https://github.com/google/highway.git 1.2.0 HEADERS .
    SOURCES hwy/abort.cc hwy/aligned_allocator.cc hwy/per_target.cc hwy/print.cc hwy/targets.cc)
endif()
if(is_whole_project AND (SHAPEFUZZ_BENCHMARKS OR NOT DEFINED SHAPEFUZZ_BENCHMARKS))
  shapefuzz_need(benchmark benchmark::benchmark VERSION 1.8 OPTIONAL
    FROM https://github.com/google/benchmark.git v1.8.3 HEADERS include SOURCES src/*.cc)
  shapefuzz_need(CLI11 CLI11::CLI11 OPTIONAL
    FROM https://github.com/CLIUtils/CLI11.git v2.4.1 HEADERS include)
endif()
if(GTest_FOUND AND (SHAPEFUZZ_TESTS OR NOT DEFINED SHAPEFUZZ_TESTS))
  shapefuzz_need(pugixml pugixml::pugixml OPTIONAL
    FROM https://github.com/zeux/pugixml.git v1.14 HEADERS src SOURCES src/pugixml.cpp)
endif()

get_property(missing GLOBAL PROPERTY shapefuzz_missing)
if(missing)
  get_property(debian GLOBAL PROPERTY shapefuzz_missing_debian)
  get_property(conda GLOBAL PROPERTY shapefuzz_missing_conda)
  list(JOIN missing ", " missing)
  list(JOIN debian " " debian)
  list(JOIN conda " " conda)
  message(FATAL_ERROR "shapefuzz could neither find nor fetch ${missing}. Install with either of\n"
    "  apt-get install ${debian}\n  conda install -c conda-forge ${conda}\n"
    "If that version is too old, install git and pass -DSHAPEFUZZ_FETCH=ON.")
endif()

# LibTorch ships the headers of another fmt, which would hide those in a folder such as /usr/include.
get_target_property(folders fmt::fmt INTERFACE_INCLUDE_DIRECTORIES)
foreach(folder IN LISTS folders)
  if(SHAPEFUZZ_TORCH AND folder IN_LIST CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES
     AND NOT folder IN_LIST TORCH_INCLUDE_DIRS)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/own_fmt")
    file(CREATE_LINK "${folder}/fmt" "${PROJECT_BINARY_DIR}/own_fmt/fmt" SYMBOLIC)
    include_directories(BEFORE SYSTEM "${PROJECT_BINARY_DIR}/own_fmt")
  endif()
endforeach()
