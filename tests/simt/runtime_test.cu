// Launches and the device's description, through NVIDIA's own declarations.
#include <cooperative_groups.h>

#include <shapefuzz/simt.h>

#include "tests/simt/on_device.cuh"

namespace sf::simt {
namespace {

__global__ void store(int64_t* to, const int* from, int fallback = 7) {
  *to = from != nullptr ? *from : fallback;
}

DEVICE_TEST(Launch, ConvertsArgumentsAndEvaluatesThemOnce) {
  const DeviceArray result(i64, {});
  int calls = 0;
  store<<<2, 2>>>(result.data<int64_t>(), {}, ++calls);
  EXPECT_THAT(result.to_host().integers(), ElementsAre(1));
  store<<<1, 1>>>(result.data<int64_t>(), nullptr);
  EXPECT_THAT(result.to_host().integers(), ElementsAre(7));
}

DEVICE_TEST(Launch, AFaultStandsUntilItIsTaken) {
  const DeviceArray result(i64, {});
  const int on_the_stack = 3;
  store<<<1, 1>>>(result.data<int64_t>(), &on_the_stack);
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorLaunchFailure);
  store<<<0, 1>>>(nullptr, nullptr);
  EXPECT_THAT(take_fault(), StartsWith("host-pointer"));
  store<<<1, 1>>>(result.data<int64_t>(), nullptr);
  EXPECT_THAT(result.to_host().integers(), ElementsAre(7));
}

__global__ void large_static_tile() {
  __shared__ volatile char tile[40 << 10];
  tile[0] = 0;
}

DEVICE_TEST(Launch, StaticAndDynamicSharedMemoryShareOneLimit) {
  large_static_tile<<<1, 1, 8 << 10>>>();
  EXPECT_EQ(take_fault(), "");
  large_static_tile<<<1, 1, (8 << 10) + 1>>>();
  EXPECT_THAT(take_fault(), StartsWith("invalid-launch"));
}

DEVICE_TEST(Runtime, CountsLaunchesAndWhatMakesTheHostWait) {
  counts = {};
  int64_t* on_device = nullptr;
  int64_t* pinned = nullptr;
  cudaMallocAsync(&on_device, sizeof(int64_t), nullptr);
  cudaMallocHost(&pinned, sizeof(int64_t));
  store<<<1, 1>>>(on_device, nullptr);
  cudaMemcpyAsync(pinned, on_device, sizeof(int64_t), cudaMemcpyDeviceToHost);
  EXPECT_EQ(counts.host_synchronisations, 0);
  int64_t pageable = 0;
  cudaMemcpyAsync(&pageable, on_device, sizeof(int64_t), cudaMemcpyDeviceToHost);
  cudaStreamSynchronize(nullptr);
  cudaFree(on_device);
  EXPECT_THAT((Values{counts.launches, counts.allocations, counts.host_synchronisations, *pinned}),
              ElementsAre(1, 2, 3, 7));
  EXPECT_EQ(cudaFree(on_device), cudaErrorInvalidValue);
  EXPECT_THAT(take_fault(), StartsWith("invalid-free"));
}

DEVICE_TEST(Launch, WhatIsNotSupportedSaysSo) {
  cudaLaunchAttribute cluster{};
  cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {2, 1, 1};
  const cudaLaunchConfig_t config{2, 1, 0, nullptr, &cluster, 1};
  EXPECT_EQ(cudaLaunchKernelEx(&config, large_static_tile), cudaErrorNotSupported);
  EXPECT_THAT(take_fault(), StartsWith("unsupported: simt lacks the launch attribute 4"));
  EXPECT_EQ(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal), cudaErrorNotSupported);
  EXPECT_THAT(take_fault(), HasSubstr("CUDA graphs"));
}

__global__ void rotate(int64_t* values, bool waits) {
  values[blockIdx.x] = blockIdx.x;
  if (waits) cooperative_groups::this_grid().sync();
  values[gridDim.x + blockIdx.x] = values[(blockIdx.x + 1) % gridDim.x];
}

DEVICE_TEST(Launch, ACooperativeGridHasABarrier) {
  const DeviceArray values(i64, {6});
  int64_t* data = values.data<int64_t>();
  bool waits = true;
  std::array<void*, 2> arguments = {static_cast<void*>(&data), &waits};
  cudaLaunchCooperativeKernel(rotate, 3, 1, arguments.data());
  EXPECT_THAT(values.to_host().integers(), ElementsAre(0, 1, 2, 1, 2, 0));
  waits = false;
  cudaMemset(data, 1, 48);
  cudaLaunchCooperativeKernel(rotate, 3, 1, arguments.data());
  EXPECT_THAT(take_fault(), StartsWith("global-race"));
  cudaLaunchCooperativeKernel(rotate, 33, 1, arguments.data());
  EXPECT_THAT(take_fault(), StartsWith("invalid-launch"));
}

DEVICE_TEST(Runtime, ThePropertiesAreWhereTheHeaderHasThem) {
  cudaDeviceProp properties{};
  ASSERT_EQ(cudaGetDeviceProperties(&properties, 0), cudaSuccess);
  EXPECT_THAT((Values{properties.major, properties.minor, properties.warpSize,
                      properties.multiProcessorCount, properties.maxGridSize[1],
                      properties.maxThreadsDim[2], properties.maxThreadsPerMultiProcessor,
                      properties.maxBlocksPerMultiProcessor, properties.cooperativeLaunch}),
              ElementsAre(8, 6, 32, 2, 65535, 64, 1536, 16, 1));
  EXPECT_EQ(properties.sharedMemPerBlockOptin, 99 << 10);
  int shared = 0;
  cudaDeviceGetAttribute(&shared, cudaDevAttrMaxSharedMemoryPerBlock, 0);
  EXPECT_EQ(shared, 48 << 10);
}

}  // namespace
}  // namespace sf::simt
