shapefuzz_add_simt_library(row_sums_kernel SOURCES row_sums/row_sums.cu)
shapefuzz_add_program(row_sums SIMT row_sums_kernel
  CORPUS "${CMAKE_CURRENT_SOURCE_DIR}/row_sums/corpus")

# Each corpus knows its fault. The test asks that the search finds it, and passes the fix.
foreach(example IN ITEMS loss custom_operator camera_tracker)
  shapefuzz_add_test(${example} ${example}/${example}.cpp CORPUS ${example}/corpus)
  target_link_libraries(${example} PRIVATE shapefuzz_options)
  set_tests_properties(${example} PROPERTIES
    PASS_REGULAR_EXPRESSION "known [a-z_]+/faulty/.*1 pass, 1 known")
endforeach()

shapefuzz_add_test(attention attention/attention.cpp attention/domain.cpp CORPUS attention/corpus)
target_link_libraries(attention PRIVATE shapefuzz_options)
set_tests_properties(attention PROPERTIES
  PASS_REGULAR_EXPRESSION "known attention/faulty/reference.*3 pass, 1 known")
