# libFuzzer on our own parsers. The harness has no coverage, so its readers are compiled again.
# Whole folders, since the library has one object for each, and a part of one cannot be replaced.
set(harness "${PROJECT_SOURCE_DIR}/fuzz")
file(GLOB readers CONFIGURE_DEPENDS
  "${harness}/corpus/*.cpp" "${harness}/engine/*.cpp" "${harness}/signature/*.cpp")

set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(watched_parsers OBJECT ${readers})
target_link_libraries(watched_parsers PUBLIC shapefuzz_core nlohmann_json::nlohmann_json)
target_compile_options(watched_parsers PUBLIC ${flags} -O0 -gline-tables-only)
target_link_options(watched_parsers PUBLIC ${flags})
shapefuzz_unite(watched_parsers)
add_library(parser_entry OBJECT entry.cpp)
target_link_libraries(parser_entry PUBLIC shapefuzz_options)

file(GLOB ptx_reader CONFIGURE_DEPENDS
  "${harness}/simt/ptx/*.cpp" "${harness}/simt/machine/*.cpp" "${harness}/simt/instructions/*.cpp")
add_library(watched_ptx OBJECT ${ptx_reader})
target_link_libraries(watched_ptx PUBLIC watched_parsers)
shapefuzz_unite(watched_ptx)

foreach(parser IN ITEMS bytes case_file command_line expression ptx signature)
  add_executable(fuzz-${parser} ${parser}.cpp)
  target_link_libraries(fuzz-${parser} PRIVATE parser_entry watched_parsers)
  # With no folder to write to, every run starts from the same seeds.
  file(GLOB seeds CONFIGURE_DEPENDS seeds/${parser}/*)
  list(JOIN seeds , seeds)
  add_test(NAME parsers.${parser}
    COMMAND fuzz-${parser} -seed=1 -runs=5000 -timeout=60 "-seed_inputs=${seeds}")
endforeach()
target_link_libraries(fuzz-ptx PRIVATE watched_ptx)
target_sources(fuzz-command_line PRIVATE "${harness}/cli/syntax.cpp")
