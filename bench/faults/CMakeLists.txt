add_library(fault_catalog STATIC catalog.cpp)
target_link_libraries(fault_catalog PUBLIC shapefuzz_core PRIVATE nlohmann_json::nlohmann_json)

add_executable(plant plant.cpp)
target_link_libraries(plant PRIVATE fault_catalog)

file(GLOB lists CONFIGURE_DEPENDS *.json)
file(GLOB originals CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  "${PROJECT_SOURCE_DIR}/targets/*/aten*.cpp")
foreach(original IN LISTS originals)
  add_custom_command(OUTPUT "${original}"
    COMMAND plant "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${original}" "${original}"
    DEPENDS plant "${PROJECT_SOURCE_DIR}/${original}" ${lists}
    VERBATIM)
  list(APPEND copies "${CMAKE_CURRENT_BINARY_DIR}/${original}")
endforeach()

add_executable(bench-faults main.cpp race.cpp ${copies}
  "$<FILTER:$<TARGET_OBJECTS:shapefuzz_targets>,EXCLUDE,/aten[^/]*$>")
target_link_libraries(bench-faults PRIVATE
  bench_table fault_catalog shapefuzz_properties shapefuzz_bindings shapefuzz_fused shapefuzz_aten
  shapefuzz_cli CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(bench-faults PRIVATE
  "SHAPEFUZZ_FAULT_CATALOG=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
shapefuzz_precompile(bench-faults TORCH)

file(GLOB deep_sources CONFIGURE_DEPENDS deep/*.cpp)
shapefuzz_add_library(deep_targets SOURCES ${deep_sources} LINK shapefuzz_aten PRECOMPILE TORCH)
shapefuzz_add_simt_library(deep_kernel SOURCES deep/kernel.cu)
shapefuzz_add_program(deep-faults ATEN
  PARTS deep_targets shapefuzz_properties shapefuzz_bindings shapefuzz_targets
        shapefuzz_tensor_kernels shapefuzz_host_kernels
  CUDA shapefuzz_cuda_refusals
  SIMT deep_kernel shapefuzz_simt_kernels
  CORPUS "${CMAKE_CURRENT_BINARY_DIR}/no known faults")
shapefuzz_add_dependencies(bench-faults deep-faults deep-faults-fuzz deep-faults-simt)
