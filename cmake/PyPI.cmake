# Under pip, the small libraries are headers from the build requirements of pyproject.toml. One that
# is not installed, as with --no-build-isolation, is left to Libraries.cmake.

# The wheel holds code of the distribution PACKAGE, and so its licence.
function(shapefuzz_ship_licence package)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c
    "import sys, importlib.metadata as m; print(*(f.locate() for f in m.files(sys.argv[1]) if f.name.startswith(('LICENSE', 'COPYING'))), sep=';', end='')"
    ${package} OUTPUT_VARIABLE licences ERROR_QUIET)
  install(FILES ${licences} DESTINATION "${SKBUILD_METADATA_DIR}/licenses/${package}" COMPONENT python)
endfunction()

# Makes TARGET of the folder HEADERS, which is inside the distribution PACKAGE.
function(shapefuzz_from_pypi target package headers)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c
    "import sys, importlib.metadata as m; print(m.distribution(sys.argv[1]).locate_file(sys.argv[2]))"
    ${package} ${headers} OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT IS_DIRECTORY "${folder}")
    return()
  endif()
  # pip's folder has a new name each time, which would keep ccache from serving the next build.
  set(copy "${PROJECT_BINARY_DIR}/pypi/${package}")
  file(COPY "${folder}" DESTINATION "${copy}")
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE "${copy}")
endfunction()

shapefuzz_from_pypi(fmt::fmt cmeel-fmt cmeel.prefix/include/fmt)
if(TARGET fmt::fmt)
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
endif()
shapefuzz_from_pypi(nlohmann_json::nlohmann_json nlohmann-json nlohmann_json/include/nlohmann)
shapefuzz_from_pypi(Eigen3::Eigen cmeel-eigen cmeel.prefix/include/eigen3/Eigen)
# NOTICE covers the other two, whose packages have no such file.
shapefuzz_ship_licence(nlohmann-json)
shapefuzz_ship_licence(pybind11)
install(FILES NOTICE DESTINATION "${SKBUILD_METADATA_DIR}/licenses" COMPONENT python)
