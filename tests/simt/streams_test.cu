// When queued work runs, and what orders the work of two streams.
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "tests/simt/on_device.cuh"

namespace sf::simt {
namespace {

__global__ void append(int64_t* number, int digit) { *number = (*number * 10) + digit; }

__managed__ int64_t digits;

DEVICE_TEST(Streams, WorkRunsAsLateAsTheProgramAllows) {
  std::array<cudaStream_t, 2> streams{};
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  const auto order = [&](bool waits) {
    digits = 0;
    append<<<1, 1, 0, streams[0]>>>(&digits, 1);
    cudaEvent_t done = nullptr;
    cudaEventCreate(&done);
    cudaEventRecord(done, streams[0]);
    if (waits) cudaStreamWaitEvent(streams[1], done);
    cudaEventDestroy(done);
    append<<<1, 1, 0, streams[1]>>>(&digits, 2);
    Values seen = {digits};
    cudaStreamSynchronize(nullptr);
    seen.push_back(digits);
    cudaDeviceSynchronize();
    seen.push_back(digits);
    return seen;
  };
  EXPECT_THAT(order(true), ElementsAre(0, 0, 12));
  EXPECT_EQ(take_fault(), "");
  EXPECT_THAT(order(false), ElementsAre(0, 0, 21));
  EXPECT_THAT(take_fault(), StartsWith("stream-race"));
}

DEVICE_TEST(Streams, TheDefaultStreamAndABlockingOneWaitForEachOther) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  digits = 0;
  append<<<1, 1>>>(&digits, 1);
  append<<<1, 1, 0, stream>>>(&digits, 2);
  append<<<1, 1>>>(&digits, 3);
  append<<<1, 1, 0, stream>>>(&digits, 4);
  cudaStreamSynchronize(nullptr);
  EXPECT_EQ(digits, 1234);
}

DEVICE_TEST(Streams, ACopyReadsPinnedMemoryLateAndPageableMemoryAtOnce) {
  const DeviceArray result(i64, {2});
  int64_t* pinned = nullptr;
  cudaMallocHost(&pinned, sizeof *pinned);
  int64_t pageable = *pinned = 1;
  cudaMemcpyAsync(result.data<int64_t>(), pinned, 8, cudaMemcpyHostToDevice);
  cudaMemcpyAsync(result.data<int64_t>() + 1, &pageable, 8, cudaMemcpyHostToDevice);
  pageable = *pinned = 2;
  EXPECT_THAT(result.to_host().integers(), ElementsAre(2, 1));
  cudaFreeHost(pinned);
}

__global__ void set(int64_t* to, int step, int value) { to[threadIdx.x * step] = value; }
__global__ void copy(int64_t* to, const int64_t* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void count(int* total) { atomicAdd(total, 1); }

struct TwoStreams {
  TwoStreams() {
    cudaStreamCreate(&first);
    cudaStreamCreate(&second);
  }

  /// In the order that hides a missing wait.
  std::string fault() const {
    cudaStreamSynchronize(first);
    cudaStreamSynchronize(second);
    return take_fault();
  }

  cudaStream_t first = nullptr;
  cudaStream_t second = nullptr;
  DeviceArray memory{i64, {8}};
  int64_t* data = memory.data<int64_t>();
};

DEVICE_TEST(Streams, AMissingWaitIsFoundThoughTheResultIsRight) {
  const TwoStreams two;
  set<<<1, 4, 0, two.first>>>(two.data, 1, 5);
  copy<<<1, 2, 0, two.second>>>(two.data + 6, two.data + 3);
  EXPECT_THAT(two.fault(), testing::ContainsRegex("^stream-race: two streams touch byte 24 .*"
                                                  "write by kernel .*set.*read by kernel .*copy"));
  copy<<<1, 1, 0, two.first>>>(two.data + 5, two.data);
  cudaMemsetAsync(two.data, 0, 8, two.second);
  EXPECT_THAT(two.fault(), HasSubstr("write by a copy or a fill"));

  int64_t* own = nullptr;
  cudaMallocAsync(&own, 8, two.first);
  set<<<1, 1, 0, two.first>>>(own, 1, 5);
  cudaFreeAsync(own, two.second);
  EXPECT_THAT(two.fault(), HasSubstr("write by cudaFreeAsync"));
}

DEVICE_TEST(Streams, MayShareABufferInWaysThatNeedNoOrder) {
  const TwoStreams two;
  set<<<1, 4, 0, two.first>>>(two.data, 2, 5);
  set<<<1, 4, 0, two.second>>>(two.data + 1, 2, 6);
  EXPECT_EQ(two.fault(), "");
  for (cudaStream_t stream : {two.first, two.second}) {
    set<<<1, 1, 0, stream>>>(two.data, 1, 7);
    copy<<<1, 1, 0, stream>>>(two.data + (stream == two.first ? 2 : 3), two.data + 1);
    count<<<1, 1, 0, stream>>>(reinterpret_cast<int*>(two.data + 4));
  }
  EXPECT_EQ(two.fault(), "");
}

DEVICE_TEST(Streams, AreOrderedThroughTheHostAndThroughAThirdStream) {
  const TwoStreams two;
  set<<<1, 1, 0, two.first>>>(two.data, 1, 1);
  cudaStreamSynchronize(two.first);
  set<<<1, 1, 0, two.second>>>(two.data, 1, 2);
  set<<<1, 1>>>(two.data + 1, 1, 0);
  set<<<1, 1, 0, two.first>>>(two.data, 1, 3);
  cudaEvent_t done = nullptr;
  cudaEventCreate(&done);
  cudaEventRecord(done, two.first);
  cudaEventSynchronize(done);
  set<<<1, 1, 0, two.second>>>(two.data, 1, 4);
  EXPECT_EQ(two.fault(), "");
  cudaEventDestroy(done);
}

DEVICE_TEST(Streams, ADestroyedOneTakesNoWork) {
  const TwoStreams two;
  cudaStreamDestroy(two.first);
  set<<<1, 1, 0, two.first>>>(two.data, 1, 1);
  EXPECT_THAT(take_fault(), StartsWith("use-after-free"));
}

DEVICE_TEST(Streams, ACopyWithinTheHostEndsBeforeItsCallDoes) {
  int64_t* pinned = nullptr;
  cudaMallocHost(&pinned, 16);
  pinned[0] = 7;
  cudaMemcpyAsync(pinned + 1, pinned, 8, cudaMemcpyHostToHost);
  EXPECT_EQ(pinned[1], 7);
  cudaFreeHost(pinned);
}

DEVICE_TEST(Streams, AForkBesideABusyThreadCanUseTheDevice) {
  std::atomic<bool> has_started = false;
  const auto linger = [](void* flag) {
    *static_cast<std::atomic<bool>*>(flag) = true;
    usleep(100'000);
  };
  const std::jthread busy([&] { cudaLaunchHostFunc(nullptr, linger, &has_started); });
  while (!has_started) std::this_thread::yield();
  if (fork() == 0) {
    alarm(20);
    _exit(cudaDeviceSynchronize());
  }
  int status = -1;
  wait(&status);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace sf::simt
