#   shapefuzz_simt_runtime  the machine and the stand-in runtime, which need nothing of the harness
#   shapefuzz_simt          the same for a C++ program, with the device "simt"
#   shapefuzz_simt_cases    what the Python module needs, beside the runtime that is preloaded

file(GLOB sources CONFIGURE_DEPENDS ptx/*.cpp machine/*.cpp instructions/*.cpp runtime/*.cpp)
add_library(shapefuzz_simt_runtime OBJECT ${sources})
target_link_libraries(shapefuzz_simt_runtime PRIVATE shapefuzz_options)
# Every process of a command loads it, so it needs no library but the system's.
target_include_directories(shapefuzz_simt_runtime SYSTEM PRIVATE
  $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(shapefuzz_simt_runtime PRIVATE FMT_HEADER_ONLY)
# Registers are read as many types, and all of a warp's lanes in SIMD.
target_compile_options(shapefuzz_simt_runtime PRIVATE
  -O3 -fno-strict-aliasing -fno-math-errno -fno-trapping-math -fvisibility=hidden)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The runtime is left out: it runs before it can tell that a processor is too old.
  set_source_files_properties(
    "${CMAKE_CURRENT_BINARY_DIR}/unity/shapefuzz_simt_runtime/fuzz_simt_machine.cpp"
    "${CMAKE_CURRENT_BINARY_DIR}/unity/shapefuzz_simt_runtime/fuzz_simt_instructions.cpp"
    PROPERTIES COMPILE_OPTIONS -march=x86-64-v3)
endif()
shapefuzz_unite(shapefuzz_simt_runtime)

add_library(shapefuzz_simt_cases STATIC cases.cpp)
target_link_libraries(shapefuzz_simt_cases PUBLIC shapefuzz_core)

add_library(shapefuzz_simt STATIC backend.cpp $<TARGET_OBJECTS:shapefuzz_simt_runtime>)
target_link_libraries(shapefuzz_simt PUBLIC shapefuzz_simt_cases ${CMAKE_DL_LIBS})
# Hidden, so that a LibTorch built with CUDA does not take these functions for libcudart's.
target_link_options(shapefuzz_simt INTERFACE LINKER:--exclude-libs,libshapefuzz_simt.a)
