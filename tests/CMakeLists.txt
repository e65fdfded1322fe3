# `./run test` leaves out a test with "Thorough" in its name, unless it is given --thorough.
# A new build folder has no times of earlier runs, so a COST keeps a long test from starting last.
include(GoogleTest)

add_library(test_support STATIC support/program.cpp support/started.cpp)
target_link_libraries(test_support
  PUBLIC shapefuzz_cli nlohmann_json::nlohmann_json GTest::gmock GTest::gtest_main)
target_compile_definitions(test_support PUBLIC
  "SHAPEFUZZ_BIN_DIR=\"${CMAKE_RUNTIME_OUTPUT_DIRECTORY}\""
  "SHAPEFUZZ_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
shapefuzz_precompile(test_support GTEST)

# add_suite(FOLDER [library...] [TORCH] [RUNS program...]) makes FOLDER-tests from the folder's
# files. TORCH says that they include LibTorch.
function(add_suite folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "TORCH" "" "RUNS")
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${folder}-tests ${sources})
  target_link_libraries(${folder}-tests PRIVATE test_support ${arg_UNPARSED_ARGUMENTS})
  shapefuzz_add_dependencies(${folder}-tests ${arg_RUNS})
  shapefuzz_unite(${folder}-tests)
  if(folder STREQUAL "compatibility")
    # A user's frozen files must compile with no header but those that they include.
    target_compile_options(${folder}-tests PRIVATE -O0)
  elseif(arg_TORCH)
    shapefuzz_precompile(${folder}-tests GTEST TORCH)
  else()
    shapefuzz_precompile(${folder}-tests GTEST)
  endif()
  gtest_discover_tests(${folder}-tests TEST_PREFIX ${folder}. DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

shapefuzz_add_library(planted_faults SOURCES targets/planted.cpp LINK shapefuzz_core PRECOMPILE)
shapefuzz_add_program(planted PARTS planted_faults)
shapefuzz_add_library(condition_targets SOURCES targets/conditions.cpp LINK shapefuzz_core PRECOMPILE)
shapefuzz_add_program(conditions PARTS condition_targets)
shapefuzz_add_library(unruly_targets SOURCES targets/unruly.cpp LINK shapefuzz_core PRECOMPILE TRUSTED)
shapefuzz_add_program(unruly NO_SANITIZERS PARTS unruly_targets)
shapefuzz_add_library(kept_case_targets SOURCES targets/kept_cases.cpp LINK shapefuzz_core PRECOMPILE TRUSTED)
shapefuzz_add_program(kept_cases PARTS kept_case_targets)

add_suite(engine shapefuzz_rapidcheck shapefuzz_properties)
add_suite(aten shapefuzz_aten TORCH)
add_suite(domains shapefuzz_properties RUNS shapefuzz)
add_suite(fused shapefuzz_fused TORCH)
add_suite(signature)
add_suite(large)
add_suite(explain)
shapefuzz_add_test(repro_inputs repro/shown.cpp LINK shapefuzz_options ARGS --cases 10)
shapefuzz_precompile(repro_inputs TORCH)
add_test(NAME repro.CompilesAndBuildsTheSameBytes COMMAND_EXPAND_LISTS
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/repro/compile_and_run.sh" $<TARGET_FILE:repro_inputs>
    $<TARGET_FILE_DIR:c10> "${CMAKE_CXX_COMPILER}" "-I$<JOIN:${TORCH_INCLUDE_DIRS},;-I>")
add_suite(checks shapefuzz_aten TORCH)
shapefuzz_add_library(ordinary_functions SOURCES targets/ordinary.cpp
  LINK shapefuzz_aten PRECOMPILE TORCH TRUSTED)
shapefuzz_add_program(ordinary ATEN NO_SANITIZERS PARTS ordinary_functions)
add_test(NAME checks.Thorough.OrdinaryFunctionsRaiseNoAlarm COMMAND ordinary check --cases 300)
add_suite(report)
# Named as the real driver is, by which name the harness looks for it.
add_library(stand_in_driver SHARED embed/programs/driver.cpp)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY stand_in_driver)
add_executable(user_tests embed/programs/user_tests.cpp)
target_link_libraries(user_tests PRIVATE kept_case_targets shapefuzz_cli stand_in_driver GTest::gtest_main)
shapefuzz_precompile(user_tests GTEST)
add_suite(embed RUNS user_tests)
shapefuzz_add_test(plain_forms contracts/user/plain_forms.cpp contracts/user/optimizers.cpp
  LINK shapefuzz::fused ARGS collate/correct --seed 1)
shapefuzz_precompile(plain_forms TORCH)
add_suite(contracts shapefuzz::shapefuzz TORCH RUNS plain_forms)
shapefuzz_add_test(frozen compatibility/programs/properties.cpp
  CORPUS compatibility/format1/cpp ARGS --cases 100)
add_suite(compatibility shapefuzz::shapefuzz shapefuzz::fused RUNS frozen shapefuzz)
add_subdirectory(package)
add_library(count_forks MODULE cli/programs/count_forks.cpp)
target_link_libraries(count_forks PRIVATE pthread)
set_target_properties(count_forks PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
add_suite(cli RUNS shapefuzz planted unruly kept_cases count_forks)
if(SHAPEFUZZ_LIBFUZZER)
  add_subdirectory(parsers)
  add_suite(fuzz RUNS shapefuzz shapefuzz-fuzz planted planted-fuzz conditions conditions-fuzz)
  add_suite(nightly pugixml::pugixml RUNS planted planted-fuzz)
  add_test(NAME slurm.Thorough.ACancelledShardShowsInTheMergedReport
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/slurm/cancelled_shard_test.sh" $<TARGET_FILE:planted>)
  set_tests_properties(slurm.Thorough.ACancelledShardShowsInTheMergedReport
    PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 180)
endif()

if(SHAPEFUZZ_BENCHMARKS)
  add_suite(bench bench_table peer_problems)
  add_test(NAME bench.Thorough.EnginePartsRunAndLargeFailuresShrink
    COMMAND bench-engine --check-only --benchmark_min_time=0)
  if(TARGET bench-peers)
    add_test(NAME bench.Thorough.PeersRunAndEveryMinimumIsProved COMMAND bench-peers --check-only
      --seeds 10 --peer-seeds 1 --peer-cases 100 --passing-cases 20)
  endif()
  add_test(NAME bench.Thorough.EveryPlantedFaultIsFound COMMAND bench-faults --seeds 1 --shallow)
  if(SHAPEFUZZ_SIMT)
    add_test(NAME bench.EveryDeepFaultIsThere
      COMMAND deep-faults replay "${PROJECT_SOURCE_DIR}/bench/faults/deep/cases" --device simt)
    set_tests_properties(bench.EveryDeepFaultIsThere PROPERTIES
      PASS_REGULAR_EXPRESSION "s: [0-9]+ known\n")
  endif()
  add_test(NAME bench.Thorough.KernelsAreRightAndRun COMMAND bench-kernels --check-only)
  set_tests_properties(bench.Thorough.EveryPlantedFaultIsFound bench.Thorough.KernelsAreRightAndRun
    PROPERTIES COST 30)
endif()

if(SHAPEFUZZ_SIMT)
  shapefuzz_add_simt_library(tensor_kernels SOURCES simt/tensors.cu LINK torch)
  shapefuzz_add_program(tensors ATEN SIMT tensor_kernels)
  shapefuzz_add_simt_library(test_kernels
    SOURCES simt/conditions.cu simt/harmless.cu simt/idioms.cu simt/memory_faults.cu
            simt/thread_faults.cu)
  shapefuzz_add_program(kernels SIMT test_kernels)
  add_suite(simt shapefuzz_simt RUNS kernels kernels-simt tensors tensors-simt row_sums row_sums-simt planted)
  add_test(NAME simt.CoverageSeesEveryLineOfTheExample
    COMMAND "${PROJECT_SOURCE_DIR}/scripts/coverage.sh" $<TARGET_FILE:row_sums-simt> --cases 50)
  set_tests_properties(simt.CoverageSeesEveryLineOfTheExample PROPERTIES
    PASS_REGULAR_EXPRESSION "row_sums.cu +[0-9]+ +0 +100.00%")

  shapefuzz_add_library(launch_counts SOURCES targets/launches.cpp
    LINK shapefuzz_aten PRECOMPILE TORCH)
  shapefuzz_add_program(launches ATEN
    PARTS launch_counts shapefuzz_tensor_kernels shapefuzz_host_kernels
    CUDA ${device_kernels} SIMT shapefuzz_simt_kernels)
  add_test(NAME simt.LaunchesDoNotGrowAndNeverWait COMMAND launches check --device simt --cases 100)
  add_test(NAME simt.FusedCorpusPasses
    COMMAND shapefuzz replay "${PROJECT_SOURCE_DIR}/corpus/segmentation/fused" --device simt)
  add_test(NAME simt.FusedKernelsPass COMMAND shapefuzz check */fused --device simt --cases 40)
  add_test(NAME simt.Thorough.FusedKernelsPass
    COMMAND shapefuzz check */fused --device simt --cases 300)
  set_tests_properties(simt.Thorough.FusedKernelsPass PROPERTIES COST 30)

  shapefuzz_add_simt_library(device_tests LINK GTest::gmock SOURCES simt/device_test.cu
    simt/libraries_test.cu simt/races_test.cu simt/runtime_test.cu simt/streams_test.cu)
  add_executable(simt-device-tests)
  target_link_libraries(simt-device-tests PRIVATE device_tests GTest::gtest_main)
  add_test(NAME simt.IntrinsicsAndRuntimeCalls COMMAND simt-device-tests)
  if(SHAPEFUZZ_BENCHMARKS)
    add_test(NAME bench.SimtKernelsAreRightAndRun
      COMMAND simt-launches --check-only --benchmark_min_time=0)
  endif()
endif()

# Not a suite like the others: it must link with neither the harness nor LibTorch.
add_executable(kernels-tests kernels/memory_test.cpp $<$<BOOL:${SHAPEFUZZ_CUDA}>:kernels/stream_test.cpp>)
target_link_libraries(kernels-tests PRIVATE shapefuzz::kernels GTest::gmock GTest::gtest_main)
target_include_directories(kernels-tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(kernels-tests PRIVATE -O0)
gtest_discover_tests(kernels-tests TEST_PREFIX kernels. DISCOVERY_MODE PRE_TEST)

set(devices "")
set(planted_gpu_kernels "")
if(SHAPEFUZZ_CUDA AND TARGET torch_cuda)
  list(APPEND devices \"cuda\")
  add_library(planted_gpu_cuda OBJECT gpu/planted.cu)
  target_include_directories(planted_gpu_cuda PRIVATE "${PROJECT_SOURCE_DIR}/fuzz/include" ..)
  target_link_libraries(planted_gpu_cuda PUBLIC torch CUDA::cudart)
  target_compile_options(planted_gpu_cuda PRIVATE --expt-relaxed-constexpr)
  set(planted_gpu_kernels planted_gpu_cuda)
endif()
add_executable(cuda-tests gpu/programs/libtorch_test.cpp)
target_link_libraries(cuda-tests PRIVATE test_support shapefuzz_aten shapefuzz_fused)
shapefuzz_precompile(cuda-tests GTEST TORCH)
if(TARGET torch_cuda)
  # One process, since a test follows another's use of CUDA.
  add_test(NAME gpu.AfterCuda COMMAND cuda-tests)
  set_tests_properties(gpu.AfterCuda PROPERTIES SKIP_REGULAR_EXPRESSION "PASSED  . 0 tests")
endif()
if(SHAPEFUZZ_SIMT)
  list(APPEND devices \"simt\")
endif()
if(devices)
  shapefuzz_add_simt_library(planted_gpu_simt SOURCES gpu/planted.cu LINK shapefuzz_aten)
  shapefuzz_add_program(planted_gpu ATEN CUDA ${planted_gpu_kernels} SIMT planted_gpu_simt)
  add_suite(gpu RUNS planted_gpu planted_gpu-simt)
  list(JOIN devices , devices)
  target_compile_definitions(gpu-tests PRIVATE SHAPEFUZZ_DEVICES=${devices})
endif()
if(planted_gpu_kernels AND SHAPEFUZZ_BENCHMARKS)
  add_custom_target(gpu-programs)
  shapefuzz_add_dependencies(gpu-programs
    shapefuzz bench-kernels kernels-tests gpu-tests cuda-tests shapefuzz_python)
endif()

if(SHAPEFUZZ_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  file(GLOB pages CONFIGURE_DEPENDS ../README.md ../docs/*.md)
  # Copied only if it differs, so that a change of prose compiles nothing.
  add_custom_command(OUTPUT samples.new BYPRODUCTS samples.cpp DEPENDS docs/extract.py ${pages}
    COMMAND Python::Interpreter "${CMAKE_CURRENT_SOURCE_DIR}/docs/extract.py" samples.new ${pages}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different samples.new samples.cpp VERBATIM)
  add_suite(docs shapefuzz::shapefuzz shapefuzz::fused shapefuzz_rapidcheck TORCH)
  target_sources(docs-tests PRIVATE samples.new samples.cpp)
  # A sample names its results for the reader.
  set_source_files_properties(samples.cpp PROPERTIES COMPILE_OPTIONS -Wno-unused-variable)

  add_test(NAME simt.Instructions WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMAND scripts/python.sh "${PROJECT_BINARY_DIR}" -m pytest --quiet tests/simt/isa/test_instructions.py)
  foreach(subject IN ITEMS extension torch triton)
    add_test(NAME simt.Thorough.${subject} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
      COMMAND scripts/pypi-python.sh "${PROJECT_BINARY_DIR}" tests/simt/python/requirements.txt
        -m pytest --quiet tests/simt/python/test_${subject}.py)
    set_tests_properties(simt.Thorough.${subject} PROPERTIES TIMEOUT 1200 COST 60)
  endforeach()

  file(GLOB python_tests CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
    python/test_*.py ../examples/python/test_*.py)
  foreach(file IN LISTS python_tests)
    cmake_path(GET file STEM name)
    string(REGEX REPLACE "^test_(torch|plain_optimizers)$" "Thorough.\\0" name ${name})
    add_test(NAME python.${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
      COMMAND scripts/python.sh "${PROJECT_BINARY_DIR}" -m pytest --quiet ${file})
    # Hypothesis is there for the benchmark, and its plugin adds a second to every pytest.
    set_tests_properties(python.${name} PROPERTIES TIMEOUT 900 COST 30
      ENVIRONMENT "PYTEST_ADDOPTS=-p no:hypothesispytest")
  endforeach()
endif()
