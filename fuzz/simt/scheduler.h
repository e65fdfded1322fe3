// Runs a grid's threads, one at a time, each until it ends or has to wait.
#pragma once

#include <utility>

#include "fuzz/simt/grid.h"
#include "fuzz/simt/races.h"

namespace sf::simt {

/// Runs `grid.launch` to its end or its first fault.
void run_grid();

/// Returns when another thread has called `wake` on the running one.
void wait();
void wake(Thread& thread);

/// Records the fault as the running kernel's, and ends the launch.
[[noreturn]] void stop(Fault fault);

/// Spans a call from a kernel into the runtime. The linker may give the runtime a kernel file's
/// copy of a library function, whose accesses must not then pass for the kernel's.
class RuntimeCall {
 public:
  RuntimeCall() : thread_(std::exchange(checked_thread, nullptr)) {
    if (thread_ == nullptr) abort_on_host();
    settle_stores();
  }
  RuntimeCall(const RuntimeCall&) = delete;
  RuntimeCall& operator=(const RuntimeCall&) = delete;
  ~RuntimeCall() { checked_thread = thread_; }

  Thread& thread() const { return *thread_; }

 private:
  /// For a mistake that nvcc would refuse to compile.
  [[noreturn]] static void abort_on_host();

  Thread* thread_;
};

/// For a thread that has returned. Completes the warp collectives that waited only for it.
void leave_warp(const Thread& thread);
/// Reports why none of the block's unfinished threads can go on.
[[noreturn]] void stop_stuck(const Block& block);

/// Each `__shared__` variable has a buffer of its exact size, in each resident block.
void release_shared_memory(Block& block);

}  // namespace sf::simt
