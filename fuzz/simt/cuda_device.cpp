// The CUDA runtime's errors, its description of the one device, and its streams and events.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <utility>

#include <shapefuzz/simt.h>

#include "fuzz/simt/fault.h"
#include "fuzz/simt/limits.h"
#include "fuzz/simt/memory.h"

namespace sf::simt {
namespace {

struct ErrorText {
  cudaError_t error;
  const char* name;
  const char* meaning;
};

ErrorText text_of(cudaError_t error) {
  constexpr auto texts = std::to_array<ErrorText>({
      {cudaSuccess, "cudaSuccess", "no error"},
      {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
      {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
      {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration", "invalid launch"},
      {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "invalid device ordinal"},
      {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle", "invalid handle"},
      {cudaErrorNotReady, "cudaErrorNotReady", "device not ready"},
      {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "simt has found a fault"},
      {cudaErrorNotSupported, "cudaErrorNotSupported", "not supported by simt"},
  });
  const auto* found = std::ranges::find(texts, error, &ErrorText::error);
  return found != texts.end() ? *found : ErrorText{error, "unknown", "an error that simt lacks"};
}

std::optional<size_t> value_of(cudaDeviceAttr attribute) {
  constexpr auto values = std::to_array<std::pair<cudaDeviceAttr, size_t>>({
      {cudaDevAttrComputeCapabilityMajor, limits::major_version},
      {cudaDevAttrComputeCapabilityMinor, limits::minor_version},
      {cudaDevAttrMultiProcessorCount, limits::multiprocessors},
      {cudaDevAttrWarpSize, limits::warp_size},
      {cudaDevAttrMaxGridDimX, limits::grid[0]},
      {cudaDevAttrMaxGridDimY, limits::grid[1]},
      {cudaDevAttrMaxGridDimZ, limits::grid[2]},
      {cudaDevAttrMaxBlockDimX, limits::block[0]},
      {cudaDevAttrMaxBlockDimY, limits::block[1]},
      {cudaDevAttrMaxBlockDimZ, limits::block[2]},
      {cudaDevAttrMaxThreadsPerBlock, limits::threads_per_block},
      {cudaDevAttrMaxThreadsPerMultiProcessor, limits::threads_per_multiprocessor},
      {cudaDevAttrMaxBlocksPerMultiprocessor, limits::blocks_per_multiprocessor},
      {cudaDevAttrMaxSharedMemoryPerBlock, limits::shared_bytes},
      {cudaDevAttrMaxSharedMemoryPerBlockOptin, limits::shared_bytes_opt_in},
      {cudaDevAttrMaxSharedMemoryPerMultiprocessor, limits::shared_bytes_per_multiprocessor},
      {cudaDevAttrMemoryPoolsSupported, 1},
      {cudaDevAttrUnifiedAddressing, 1},
      {cudaDevAttrCooperativeLaunch, 0},
  });
  for (const auto& [known, value] : values) {
    if (known == attribute) return value;
  }
  return std::nullopt;
}

/// Distinct from every other, and from the special streams 0, 1 and 2.
template <class Handle>
cudaError_t create(Handle* handle) {
  static std::atomic<uintptr_t> next = 16;
  *handle = static_cast<Handle>(pointer_to(next++));
  return cudaSuccess;
}

cudaError_t status() { return noted(has_fault() ? cudaErrorLaunchFailure : cudaSuccess); }

cudaError_t status_of(cudaEvent_t event) {
  return event == nullptr ? noted(cudaErrorInvalidResourceHandle) : status();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cudaError_t cudaPeekAtLastError() { return static_cast<cudaError_t>(last_error); }
cudaError_t cudaGetLastError() { return static_cast<cudaError_t>(std::exchange(last_error, 0)); }
const char* cudaGetErrorName(cudaError_t error) { return text_of(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}
cudaError_t cudaGetDevice(int* device) {
  *device = 0;
  return cudaSuccess;
}
cudaError_t cudaSetDevice(int device) {
  return noted(device == 0 ? cudaSuccess : cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceGetAttribute(int* result, cudaDeviceAttr attribute, int device) {
  if (device != 0) return noted(cudaErrorInvalidDevice);
  const std::optional<size_t> value = value_of(attribute);
  if (!value) {
    record({cause::unsupported,
            fmt::format("simt has no value for device attribute {}", static_cast<int>(attribute)),
            {{"asked for", SHAPEFUZZ_CALL_SITE}}});
    return noted(cudaErrorNotSupported);
  }
  *result = static_cast<int>(*value);
  return cudaSuccess;
}

// Work is done when it is queued, so streams and events are always idle.

cudaError_t cudaDeviceSynchronize() {
  ++counts.host_synchronisations;
  return status();
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return create(stream); }
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return create(stream);
}
cudaError_t cudaStreamDestroy(cudaStream_t /*stream*/) { return cudaSuccess; }
cudaError_t cudaStreamQuery(cudaStream_t /*stream*/) { return status(); }
cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaDeviceSynchronize(); }
cudaError_t cudaStreamWaitEvent(cudaStream_t /*stream*/, cudaEvent_t event, unsigned /*flags*/) {
  return status_of(event);
}
cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* capture) {
  *capture = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return create(event); }
cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return create(event);
}
cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return noted(event == nullptr ? cudaErrorInvalidResourceHandle : cudaSuccess);
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t /*stream*/) { return status_of(event); }
cudaError_t cudaEventQuery(cudaEvent_t event) { return status_of(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  ++counts.host_synchronisations;
  return status_of(event);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace sf::simt
