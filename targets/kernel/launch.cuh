// Launches, and the tables that they read.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <span>

#include <shapefuzz/kernel/queue.h>

namespace sf::kernel {

constexpr int warp_threads = 32;
constexpr unsigned whole_warp = 0xffffffffU;
/// What every device gives a block without being asked.
constexpr size_t shared_memory_limit = 48 << 10;

/// Throws std::runtime_error unless `status` is success.
void check_cuda(cudaError_t status, const char* doing);

inline cudaStream_t stream_of(const Queue& queue) {
  return static_cast<cudaStream_t>(queue.stream);
}

/// A grid for kernels that loop over `tiles`: one block each, up to what fills the device.
unsigned blocks_for(int64_t tiles, int blocks_per_multiprocessor);

/// Calls `call(Index{})`. A GPU divides far faster in 32 bits, and half their range is left free
/// so that adding a grid's threads to an index below `extent` cannot wrap.
template <class Call>
void with_index(const Queue& queue, int64_t extent, const Call& call) {
  if (queue.for_tests.always_64_bit || extent > INT32_MAX) return call(int64_t{});
  call(uint32_t{});
}

struct Grid {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes = 0;
};

template <class... Parameters, class... Arguments>
void launch(const Queue& queue, const Grid& grid, void (*kernel)(Parameters...),
            const Arguments&... arguments) {
  cudaLaunchConfig_t config{};
  config.gridDim = grid.blocks;
  config.blockDim = grid.threads;
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = stream_of(queue);
  check_cuda(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

/// A copy of a host table in device memory, for the launches that are enqueued while it lives.
/// One launch can so take any number of tensors. It waits for the device only to grow its pool.
class DeviceTable {
 public:
  DeviceTable(const Queue& queue, std::span<const std::byte> bytes);
  template <class Row>
  DeviceTable(const Queue& queue, std::span<const Row> rows)
      : DeviceTable(queue, std::as_bytes(rows)) {}
  DeviceTable(const DeviceTable&) = delete;
  DeviceTable& operator=(const DeviceTable&) = delete;
  ~DeviceTable();

  /// Null for an empty table.
  template <class Row>
  const Row* rows() const {
    return static_cast<const Row*>(on_device_);
  }

 private:
  cudaStream_t stream_;
  void* on_device_ = nullptr;
};

}  // namespace sf::kernel
