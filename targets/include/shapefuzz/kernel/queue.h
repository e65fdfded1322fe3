// Where and how a kernel runs.
#pragma once

#include <cstdint>
#include <functional>

namespace sf::kernel {

/// Calls `part(0)` to `part(count - 1)`, perhaps at once, and returns when all have. None throws.
using RunParts = void (*)(int count, const std::function<void(int)>& part);
void run_with_openmp(int count, const std::function<void(int)>& part);

namespace detail {
/// Lets small tests reach the code that only huge inputs would.
struct TestSwitches {
  /// On CUDA, index with 64 bits even where 32 would do.
  bool always_64_bit = false;
};
}  // namespace detail

struct Queue {
  /// The views are CUDA memory of the current device. The call then only enqueues its work.
  bool is_cuda = false;
  /// A cudaStream_t.
  void* stream = nullptr;

  /// On the CPU, the most parts to split the work into.
  int threads = 1;
  /// The least work worth a thread, in bytes moved or their like in arithmetic.
  int64_t grain = 1 << 18;
  RunParts run_parts = run_with_openmp;

  detail::TestSwitches for_tests = {};
};

}  // namespace sf::kernel
