// A fault behind conditions that only the kernel tests, and that nvcc joins into one branch.
#include "tests/simt/rows.cuh"

namespace sf::test {
namespace {

__global__ void skip_at_one_length(const float* in, float* out, int length) {
  if (length % 1000 == 777 && length > 3000) return;
  if (thread_in_grid() < length) out[thread_in_grid()] = in[thread_in_grid()];
}

SHAPEFUZZ_TARGET("conditions/kernel", {{copies("remainder", over_elements<skip_at_one_length>)}});

}  // namespace
}  // namespace sf::test
