// Launches a second under simt, on the CPU, with every check on.
#include <benchmark/benchmark.h>

#include <shapefuzz/device_array.h>

namespace {

using Kernel = void (*)(const float* in, float* out, int length);

__global__ void copy(const float* in, float* out, int length) {
  for (unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x; i < static_cast<unsigned>(length);
       i += blockDim.x * gridDim.x) {
    out[i] = in[i];
  }
}

/// Each of 128 threads waits at 8 barriers.
__global__ void sum_in_shared_memory(const float* in, float* out, int /*length*/) {
  __shared__ float tile[128];
  tile[threadIdx.x] = in[(blockIdx.x * blockDim.x) + threadIdx.x];
  __syncthreads();
  for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) tile[threadIdx.x] += tile[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) atomicAdd(out, tile[0]);
}

__global__ void sum_by_shuffles(const float* in, float* out, int /*length*/) {
  float sum = in[(blockIdx.x * blockDim.x) + threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) sum += __shfl_down_sync(~0U, sum, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
}

struct Setup {
  Kernel kernel;
  int blocks;
  int threads;
  int length;
  double goal = 0;
};

/// Given ones, the output of each kernel adds up to their number.
bool is_right(const Setup& setup, const sf::DeviceArray& in) {
  const sf::DeviceArray out(sf::Array(sf::f32, {setup.length}));
  setup.kernel<<<setup.blocks, setup.threads>>>(in.data<float>(), out.data<float>(), setup.length);
  double total = 0;
  for (const double value : out.to_host().reals()) total += value;
  return total == setup.length;
}

void simt(benchmark::State& state, const Setup& setup) {
  const std::vector<double> ones(setup.length, 1);
  const sf::DeviceArray in(sf::Array::from_reals(sf::f32, {setup.length}, ones));
  if (!is_right(setup, in)) return state.SkipWithError("wrong result");
  const sf::DeviceArray out(sf::Array(sf::f32, {setup.length}));
  for ([[maybe_unused]] auto iteration : state) {
    setup.kernel<<<setup.blocks, setup.threads>>>(in.data<float>(), out.data<float>(),
                                                  setup.length);
  }
  if (cudaDeviceSynchronize() != cudaSuccess) return state.SkipWithError("simt found a fault");
  state.counters["rate"] = {1, benchmark::Counter::kIsIterationInvariantRate};
  if (setup.goal > 0) state.counters["goal"] = setup.goal;
  state.SetLabel("launches on the CPU, all checks on");
}

constexpr double launch_goal = 2000;

BENCHMARK_CAPTURE(simt, copy_2x128, Setup{copy, 2, 128, 256, launch_goal});
BENCHMARK_CAPTURE(simt, barriers_2x128, Setup{sum_in_shared_memory, 2, 128, 256, launch_goal});
BENCHMARK_CAPTURE(simt, shuffles_2x128, Setup{sum_by_shuffles, 2, 128, 256, launch_goal});
BENCHMARK_CAPTURE(simt, copy_262144_floats, Setup{copy, 16, 256, 262144});

}  // namespace
