# The body of shapefuzz_add_simt_library.
set(simt "${shapefuzz_SOURCE_DIR}/fuzz/simt")
get_target_property(rewriter simt-rewrite RUNTIME_OUTPUT_DIRECTORY)
string(APPEND rewriter /simt-rewrite)

# Of undefined behaviour, what would make the CPU's answer differ from a GPU's.
set(undefined signed-integer-overflow,shift,integer-divide-by-zero,float-cast-overflow,return)
set(flags
  "SHELL:-include fuzz/simt/device/prelude.h"
  -O1 -gline-tables-only -fno-omit-frame-pointer -fno-optimize-sibling-calls
  # CUDA code reads floats as float4, and shared memory as anything.
  -fno-strict-aliasing
  -femulated-tls
  # AddressSanitizer calls the runtime for every access, even one that it has just checked.
  -fsanitize=address -fsanitize-address-outline-instrumentation
  -fsanitize-address-use-after-return=never -fno-sanitize-address-use-after-scope
  "SHELL:-mllvm -asan-memory-access-callback-prefix=sf_simt_"
  "SHELL:-mllvm -asan-opt-same-temp=0" "SHELL:-mllvm -asan-opt-globals=0"
  "SHELL:-mllvm -asan-redzone-byval-args=0"
  # Merged calls would lose their source lines.
  "SHELL:-mllvm -enable-tail-merge=0"
  -fsanitize=alignment,${undefined} -fno-sanitize-recover=${undefined}
  -fsanitize-coverage=inline-8bit-counters,pc-table
  # About `extern __shared__`, and nvcc's pragmas.
  -Wno-ignored-attributes -Wno-undefined-internal -Wno-unknown-pragmas -Wno-pass-failed)

set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX
  OBJECT_DEPENDS "${simt}/compile.sh;${simt}/check_copies.sed;${rewriter}")
foreach(library IN ITEMS ${name} ${name}-coverage)
  add_library(${library} OBJECT ${sources})
  add_dependencies(${library} simt-rewrite)
  set_property(TARGET ${library} PROPERTY CXX_COMPILER_LAUNCHER
    "${simt}/compile.sh" "${rewriter}" "${SHAPEFUZZ_OBJCOPY}" ${CMAKE_CXX_COMPILER_LAUNCHER})
  target_link_libraries(${library} PUBLIC shapefuzz_simt ${arg_LINK})
  target_compile_options(${library} PRIVATE ${flags})
endforeach()
target_compile_options(${name}-coverage PRIVATE -fprofile-instr-generate -fcoverage-mapping)
set_target_properties(${name}-coverage PROPERTIES EXCLUDE_FROM_ALL ON EXPORT_COMPILE_COMMANDS OFF)
