// simt runs CUDA kernels on the CPU and checks every access. docs/simt.md is the guide.
//
// compile.sh compiles a kernel file as C++, with rewrite/ and device/ in the place of nvcc. At run
// time, start at `launch` in launch.cpp: scheduler.cpp runs the threads, access.cpp checks each
// load and store, and races.cpp finds races. The cuda_*.cpp files stand in for the CUDA runtime.
#pragma once

#include "fuzz/property/backend.h"

namespace sf::simt {

/// Adds the device "simt" to `host`, which is null for properties that use no tensor library.
runner::Backend& backend(runner::Backend* host);

// Clang's source coverage of the kernels is written if LLVM_PROFILE_FILE is set. Workers are killed
// or leave by `_exit`, so they add their counts to shared memory, and the supervisor writes those.

/// Kernels add to these as they do to any variable.
bool is_line_counter(uintptr_t address);

/// In the supervisor, before it starts a worker.
void start_counting_lines();
/// In a worker, after each case.
void add_to_line_counts();

}  // namespace sf::simt
