# These need neither LibTorch nor a peer, and have tests of their own.
add_library(peer_problems STATIC challenges.cpp enumerate.cpp)
target_link_libraries(peer_problems PUBLIC shapefuzz_core)
shapefuzz_unite(peer_problems)

if(SHAPEFUZZ_RAPIDCHECK AND SHAPEFUZZ_PYTHON)
  add_executable(bench-peers
    main.cpp comparisons.cpp own.cpp python.cpp rapidcheck.cpp faults.cpp fault_checks.cpp)
  target_link_libraries(bench-peers PRIVATE bench_table peer_problems shapefuzz_aten shapefuzz_cli
    rapidcheck CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_compile_definitions(bench-peers PRIVATE
    "SHAPEFUZZ_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"" "SHAPEFUZZ_BUILD_DIR=\"${PROJECT_BINARY_DIR}\"")
  shapefuzz_unite(bench-peers)
  shapefuzz_precompile(bench-peers TORCH)
  add_dependencies(bench-peers shapefuzz_python)
endif()
