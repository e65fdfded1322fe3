# The package's native module. It links no LibTorch, so one build serves every version of torch.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
if(NOT Python_Development.Module_FOUND)
  message(FATAL_ERROR "${Python_EXECUTABLE} has no Python.h. Install its headers (python3-dev on "
    "Debian), or install a wheel of shapefuzz, which needs none.")
endif()
find_package(pybind11 CONFIG REQUIRED)

file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp)
pybind11_add_module(shapefuzz_python MODULE NO_EXTRAS ${native_sources})
target_link_libraries(shapefuzz_python PRIVATE shapefuzz_cli shapefuzz_properties
  shapefuzz_simt_cases)
# Another copy of fmt lives in torch's libraries, and must not meet ours.
target_link_options(shapefuzz_python PRIVATE
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/exports.map")
shapefuzz_unite(shapefuzz_python)

set(site "${PROJECT_BINARY_DIR}/site-packages")
set_target_properties(shapefuzz_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${site}/shapefuzz")

# Fedora's g++ comes without the archive.
include(CheckLinkerFlag)
check_linker_flag(CXX -static-libstdc++ SHAPEFUZZ_HAS_STATIC_LIBSTDCXX)
set(own_cxx_library $<$<BOOL:${SHAPEFUZZ_HAS_STATIC_LIBSTDCXX}>:-static-libstdc++>)
if(SKBUILD)
  # The libstdc++ that Python or torch has loaded may be older than the compiler's.
  target_link_options(shapefuzz_python PRIVATE ${own_cxx_library})
  # Each copy keeps its own count of exceptions, so pybind11 must not pass ours through torch's code.
  target_compile_definitions(shapefuzz_python PRIVATE [[PYBIND11_COMPILER_TYPE="shapefuzz"]])
endif()

# Preloaded, it answers for libcudart. It has the driver's name, by which torch looks for that.
add_library(shapefuzz_simt_library MODULE $<TARGET_OBJECTS:shapefuzz_simt_runtime>)
target_link_libraries(shapefuzz_simt_library PRIVATE ${CMAKE_DL_LIBS} pthread)
target_link_options(shapefuzz_simt_library PRIVATE ${own_cxx_library} LINKER:-soname,libcuda.so.1
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/simt_exports.map")
set_target_properties(shapefuzz_simt_library PROPERTIES
  OUTPUT_NAME shapefuzz_simt LIBRARY_OUTPUT_DIRECTORY "${site}/_shapefuzz_simt")
add_dependencies(shapefuzz_python shapefuzz_simt_library)

if(SKBUILD)
  install(TARGETS shapefuzz_simt_library DESTINATION _shapefuzz_simt COMPONENT python)
  install(TARGETS shapefuzz_python DESTINATION shapefuzz COMPONENT python)
  install(FILES pytest_shapefuzz.py DESTINATION . COMPONENT python)
  return()
endif()

# For `./run python`: the package as if it were installed, with links to its sources.
file(GLOB modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
  *.py shapefuzz/* _shapefuzz_simt/*)
list(FILTER modules EXCLUDE REGEX __pycache__)
file(MAKE_DIRECTORY "${site}/shapefuzz" "${site}/_shapefuzz_simt")
foreach(module IN LISTS modules)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/${module}" "${site}/${module}" SYMBOLIC)
endforeach()
# pytest finds the plugin by this. scikit-build-core would write it, but a build must not need that.
set(metadata "${site}/shapefuzz-${PROJECT_VERSION}.dist-info")
file(WRITE "${metadata}/METADATA" "Metadata-Version: 2.1\nName: shapefuzz\nVersion: ${PROJECT_VERSION}\n")
file(WRITE "${metadata}/entry_points.txt" "[pytest11]\nshapefuzz = pytest_shapefuzz\n")
