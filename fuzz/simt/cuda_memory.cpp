// The CUDA runtime's allocations and copies. Everything happens at once, whatever the stream.
#include <cuda_runtime_api.h>

#include <cstring>

#include <shapefuzz/simt.h>

#include "fuzz/simt/fault.h"
#include "fuzz/simt/memory.h"

namespace sf::simt {
namespace {

cudaError_t allocate_into(void** result, size_t size, Space space) {
  ++counts.allocations;
  *result = size == 0 ? nullptr : allocate(size, space);
  return noted(size == 0 || *result != nullptr ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t free_buffer(void* data, Site site) {
  if (data == nullptr || release(data)) return cudaSuccess;
  record({cause::invalid_free, "freed what is not the start of a live buffer", {{"called", site}}});
  return noted(cudaErrorInvalidValue);
}

/// Records the fault if it is not. AddressSanitizer checks the host's memory during the copy.
bool is_valid(std::string_view verb, const void* data, size_t size, bool on_device, Site site) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  const Buffer* buffer = buffer_near(address);
  if (buffer == nullptr) buffer = variables_at(address);
  if (buffer == nullptr ? !on_device : buffer->holds(address, size)) return true;
  Fault fault = bad_access(verb, address, size);
  fault.steps.push_back({"asked of the runtime", site});
  record(std::move(fault));
  return false;
}

cudaError_t copy(void* to, const void* from, size_t size, cudaMemcpyKind kind, Site site) {
  if (has_fault()) return noted(cudaErrorLaunchFailure);
  if (size == 0) return cudaSuccess;
  const bool within_device = kind == cudaMemcpyDeviceToDevice;
  if (!is_valid("read", from, size, within_device || kind == cudaMemcpyDeviceToHost, site) ||
      !is_valid("write", to, size, within_device || kind == cudaMemcpyHostToDevice, site)) {
    return noted(cudaErrorInvalidValue);
  }
  std::memmove(to, from, size);
  return cudaSuccess;
}

cudaError_t fill(void* to, int byte, size_t size, Site site) {
  if (has_fault()) return noted(cudaErrorLaunchFailure);
  if (size == 0) return cudaSuccess;
  if (!is_valid("write", to, size, true, site)) return noted(cudaErrorInvalidValue);
  std::memset(to, byte, size);
  return cudaSuccess;
}

bool is_pageable(const void* data) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  return buffer_near(address) == nullptr && variables_at(address) == nullptr;
}

/// Pools differ only in when they give memory back, so one stands for all.
cudaMemPool_t the_pool() {
  static char pool = 0;
  return reinterpret_cast<cudaMemPool_t>(&pool);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

cudaError_t cudaMalloc(void** result, size_t size) {
  return allocate_into(result, size, Space::device);
}
cudaError_t cudaMallocAsync(void** result, size_t size, cudaStream_t /*stream*/) {
  return allocate_into(result, size, Space::device);
}
cudaError_t cudaMallocFromPoolAsync(void** result, size_t size, cudaMemPool_t pool,
                                    cudaStream_t /*stream*/) {
  if (pool != the_pool()) return noted(cudaErrorInvalidValue);
  return allocate_into(result, size, Space::device);
}
cudaError_t cudaMallocManaged(void** result, size_t size, unsigned /*flags*/) {
  return allocate_into(result, size, Space::device_and_host);
}
cudaError_t cudaMallocHost(void** result, size_t size) {
  return allocate_into(result, size, Space::device_and_host);
}
cudaError_t cudaHostAlloc(void** result, size_t size, unsigned /*flags*/) {
  return allocate_into(result, size, Space::device_and_host);
}
cudaError_t cudaHostGetDevicePointer(void** result, void* pinned, unsigned /*flags*/) {
  *result = pinned;
  return noted(is_pageable(pinned) ? cudaErrorInvalidValue : cudaSuccess);
}

cudaError_t cudaFree(void* data) {
  if (data != nullptr) ++counts.host_synchronisations;
  return free_buffer(data, SHAPEFUZZ_CALL_SITE);
}
cudaError_t cudaFreeHost(void* data) {
  if (data != nullptr) ++counts.host_synchronisations;
  return free_buffer(data, SHAPEFUZZ_CALL_SITE);
}
cudaError_t cudaFreeAsync(void* data, cudaStream_t /*stream*/) {
  return free_buffer(data, SHAPEFUZZ_CALL_SITE);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  *pool = the_pool();
  return cudaSuccess;
}
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*device*/) {
  *pool = the_pool();
  return cudaSuccess;
}
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr /*attribute*/,
                                    void* /*value*/) {
  return noted(pool == the_pool() ? cudaSuccess : cudaErrorInvalidValue);
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return noted(pool == the_pool() ? cudaSuccess : cudaErrorInvalidValue);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  if (kind != cudaMemcpyDeviceToDevice) ++counts.host_synchronisations;
  return copy(to, from, size, kind, SHAPEFUZZ_CALL_SITE);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  if (size > 0 && is_pageable(to)) ++counts.host_synchronisations;
  if (size > 0 && is_pageable(from)) ++counts.pageable_uploads;
  return copy(to, from, size, kind, SHAPEFUZZ_CALL_SITE);
}
cudaError_t cudaMemset(void* to, int byte, size_t size) {
  return fill(to, byte, size, SHAPEFUZZ_CALL_SITE);
}
cudaError_t cudaMemsetAsync(void* to, int byte, size_t size, cudaStream_t /*stream*/) {
  return fill(to, byte, size, SHAPEFUZZ_CALL_SITE);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

}  // namespace sf::simt
