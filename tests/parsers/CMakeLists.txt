# libFuzzer on our own parsers. The harness has no coverage, so its readers are compiled again.
set(engine bytes drawer drawer_values expression fill node number plain text)
set(corpus case_file json requirement)
list(TRANSFORM engine REPLACE ".+" "${PROJECT_SOURCE_DIR}/fuzz/engine/\\0.cpp")
list(TRANSFORM corpus REPLACE ".+" "${PROJECT_SOURCE_DIR}/fuzz/corpus/\\0.cpp")
file(GLOB signature CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/fuzz/signature/*.cpp")

set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(watched_parsers OBJECT ${engine} ${corpus} ${signature})
target_link_libraries(watched_parsers PUBLIC shapefuzz_core nlohmann_json::nlohmann_json)
target_compile_options(watched_parsers PUBLIC ${flags} -O0 -gline-tables-only)
target_link_options(watched_parsers PUBLIC ${flags})
set_target_properties(watched_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_library(parser_entry OBJECT entry.cpp)
target_link_libraries(parser_entry PUBLIC shapefuzz_options)

foreach(parser IN ITEMS bytes case_file expression signature)
  add_executable(fuzz-${parser} ${parser}.cpp)
  target_link_libraries(fuzz-${parser} PRIVATE parser_entry watched_parsers)
  # With no folder to write to, every run starts from the same seeds.
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${parser}/*)
  list(JOIN seeds , seeds)
  add_test(NAME parsers.${parser}
    COMMAND fuzz-${parser} -seed=1 -runs=5000 -timeout=60 "-seed_inputs=${seeds}")
endforeach()
