# The harness is compiled once, without sanitizers, and serves both builds of every program.

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS
  checks/*.cpp corpus/*.cpp engine/*.cpp explain/*.cpp property/*.cpp search/*.cpp signature/*.cpp
  tensor/*.cpp workers/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/search/drivers/")
add_library(shapefuzz_core STATIC ${core_sources})
target_link_libraries(shapefuzz_core
  PUBLIC shapefuzz_options fmt::fmt PRIVATE nlohmann_json::nlohmann_json rt)
shapefuzz_unite(shapefuzz_core)
shapefuzz_precompile(shapefuzz_core)

file(GLOB cli_sources CONFIGURE_DEPENDS
  cli/*.cpp embed/*.cpp report/*.cpp run/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(shapefuzz_cli STATIC ${cli_sources})
target_link_libraries(shapefuzz_cli
  PUBLIC shapefuzz_core
  PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS} pthread)
target_compile_definitions(shapefuzz_cli PRIVATE "SHAPEFUZZ_VERSION=\"${PROJECT_VERSION}\"")
# The report's page is compiled in, so that no program has to find it.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html)
file(READ report/page.html page)
file(CONFIGURE OUTPUT page.cpp @ONLY CONTENT
  [[namespace sf::report { extern const char* const page_template = R"page(@page@)page"; }]])
target_sources(shapefuzz_cli PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/page.cpp")
shapefuzz_unite(shapefuzz_cli)
shapefuzz_precompile(shapefuzz_cli)

if(SHAPEFUZZ_TORCH)
  file(GLOB aten_sources CONFIGURE_DEPENDS aten/*.cpp)
  list(FILTER aten_sources EXCLUDE REGEX "/simt_tensors\\.cpp$")
  add_library(shapefuzz_aten STATIC ${aten_sources})
  target_link_libraries(shapefuzz_aten PUBLIC shapefuzz_core torch)
  # Without it, as in a Debug build, at::RecordFunction has a member that a released LibTorch lacks.
  target_compile_definitions(shapefuzz_aten PRIVATE NDEBUG AT_PER_OPERATOR_HEADERS)
  shapefuzz_unite(shapefuzz_aten)
endif()

if(SHAPEFUZZ_LIBFUZZER)
  add_library(shapefuzz_libfuzzer OBJECT
    search/drivers/allocator.cpp search/drivers/hooks.cpp search/drivers/libfuzzer.cpp
    search/drivers/sanitizers.cpp)
  # So that a report says who allocated.
  target_compile_options(shapefuzz_libfuzzer PRIVATE -fno-omit-frame-pointer)
  target_link_libraries(shapefuzz_libfuzzer PUBLIC shapefuzz_core)
  shapefuzz_precompile(shapefuzz_libfuzzer)
endif()

if(SHAPEFUZZ_SIMT OR SHAPEFUZZ_PYTHON)
  add_subdirectory(simt)
endif()

if(SHAPEFUZZ_SIMT AND SHAPEFUZZ_TORCH)
  add_library(shapefuzz_aten_simt STATIC aten/simt_tensors.cpp)
  target_link_libraries(shapefuzz_aten_simt PUBLIC shapefuzz_simt torch)
  shapefuzz_precompile(shapefuzz_aten_simt TORCH)
endif()

if(SHAPEFUZZ_RAPIDCHECK)
  add_library(shapefuzz_rapidcheck STATIC search/drivers/rapidcheck.cpp)
  target_link_libraries(shapefuzz_rapidcheck PUBLIC shapefuzz_core rapidcheck)
endif()
