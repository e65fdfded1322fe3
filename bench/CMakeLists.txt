add_library(bench_table STATIC table.cpp estimate.cpp)
target_link_libraries(bench_table PUBLIC shapefuzz_core PRIVATE nlohmann_json::nlohmann_json)
shapefuzz_unite(bench_table)

file(GLOB kernel_benchmarks CONFIGURE_DEPENDS kernels/*.cpp)
add_executable(bench-kernels ${kernel_benchmarks})
target_link_libraries(bench-kernels PRIVATE
  bench_table shapefuzz_properties shapefuzz_bindings shapefuzz_targets shapefuzz_fused
  shapefuzz_aten benchmark::benchmark CLI11::CLI11)
target_compile_definitions(bench-kernels PRIVATE "SHAPEFUZZ_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
shapefuzz_unite(bench-kernels)
shapefuzz_precompile(bench-kernels TORCH)

add_library(bench_rates OBJECT rates_main.cpp)
target_link_libraries(bench_rates PUBLIC bench_table benchmark::benchmark PRIVATE CLI11::CLI11)

add_executable(bench-engine engine/cases.cpp engine/large.cpp)
target_link_libraries(bench-engine PRIVATE bench_rates)
shapefuzz_unite(bench-engine)

if(SHAPEFUZZ_SIMT)
  shapefuzz_add_simt_library(simt_benchmarks SOURCES simt/launches.cu LINK benchmark::benchmark)
  add_executable(simt-launches)
  target_link_libraries(simt-launches PRIVATE simt_benchmarks bench_rates)
endif()

add_subdirectory(faults)
add_subdirectory(peers)

if(SHAPEFUZZ_PYTHON)
  foreach(suite rules tolerance large simt contracts like compiled)
    set(python "'${PROJECT_SOURCE_DIR}/scripts/python.sh' '${PROJECT_BINARY_DIR}'")
    if(suite STREQUAL "simt")
      set(python "'${PROJECT_SOURCE_DIR}/scripts/pypi-python.sh' '${PROJECT_BINARY_DIR}' '${CMAKE_CURRENT_SOURCE_DIR}/simt/requirements.txt'")
    elseif(suite MATCHES "^(contracts|like)$")
      set(python "'${PROJECT_SOURCE_DIR}/scripts/pypi-python.sh' '${PROJECT_BINARY_DIR}' '${CMAKE_CURRENT_SOURCE_DIR}/libraries/requirements.txt'")
    endif()
    file(GENERATE OUTPUT "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-${suite}" CONTENT "#!/usr/bin/env bash
SHAPEFUZZ_BIN='${CMAKE_RUNTIME_OUTPUT_DIRECTORY}' exec ${python} '${CMAKE_CURRENT_SOURCE_DIR}/${suite}/main.py' \"$@\"
" FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
    add_custom_target(bench-${suite})
    add_dependencies(bench-${suite} shapefuzz_python)
  endforeach()
  shapefuzz_add_dependencies(bench-simt simt-launches)
endif()
