shapefuzz_add_simt_library(row_sums_kernel SOURCES row_sums/row_sums.cu)
shapefuzz_add_program(row_sums SIMT row_sums_kernel
  CORPUS "${CMAKE_CURRENT_SOURCE_DIR}/row_sums/corpus")

# Each corpus knows its fault. The test asks that the search finds it, and passes the fix.
function(add_example name passes)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  shapefuzz_add_test(${name} ${sources} LINK shapefuzz_options CORPUS ${name}/corpus)
  shapefuzz_precompile(${name} TORCH)
  set_tests_properties(${name} PROPERTIES
    PASS_REGULAR_EXPRESSION "known [a-z_]+/faulty/${ARGN}.*${passes} pass, 1 known")
endfunction()

add_example(loss 1)
add_example(custom_operator 1)
add_example(camera_tracker 1)
add_example(attention 3 reference)
