// Allocations.
#include <shapefuzz/simt.h>

#include "fuzz/simt/machine/limits.h"
#include "fuzz/simt/runtime/streams.h"

namespace sf::simt {
namespace {

Error allocate_into(void** result, size_t size, Residence residence) {
  return api([&] {
    if (counts.allocations++ == 0 && !device().runs_cases) watch_device_addresses();
    *result = nullptr;
    if (size == 0) return success;
    const Buffer* buffer = allocate(size, residence);
    return buffer == nullptr ? out_of_memory : give(result, pointer_to(buffer->start));
  });
}

/// It returns no earlier fault, since its callers are destructors.
Error free_buffer(void* data, bool waits, std::optional<StreamHandle> stream = {}) {
  if (data == nullptr) return success;
  return api([&] {
    if (waits) {
      ++counts.host_synchronisations;
      finish_all();
    }
    Buffer* buffer = buffer_near(address_of(data));
    if (buffer == nullptr || buffer->start != address_of(data) || !buffer->is_live()) {
      throw Fault{cause::invalid_free, "freed what is not the start of a live buffer"};
    }
    if (stream) {
      enqueue(*stream, [buffer](const Turn& turn) {
        note_footprint(turn, {buffer, Footprint::write, {{0, buffer->size}}}, "cudaFreeAsync");
      });
    }
    retire(*buffer);
    return success;
  });
}

/// Pools differ only in when they give memory back, so one stands for all.
char the_pool = 0;

Error check_pool(const void* pool) {
  return api([&] { return pool == &the_pool ? success : invalid_value; });
}

struct PointerAttributes {
  enum : int { unregistered, host, device } type;  // NOLINT(performance-enum-size)
  int device_number;
  const void* on_device;
  const void* on_host;
};

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

SHAPEFUZZ_EXPORT Error cudaMalloc(void** result, size_t size) {
  return allocate_into(result, size, Residence::device);
}
SHAPEFUZZ_EXPORT Error cuMemAlloc_v2(void** result, size_t size) {
  return cudaMalloc(result, size);
}
SHAPEFUZZ_EXPORT Error cudaMallocFromPoolAsync(void** result, size_t size, void* pool) {
  return pool == &the_pool ? cudaMalloc(result, size) : check_pool(pool);
}
SHAPEFUZZ_EXPORT Error cudaMallocPitch(void** result, size_t* pitch, size_t width, size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(result, *pitch * height);
}
SHAPEFUZZ_EXPORT Error cudaMallocHost(void** result, size_t size) {
  return allocate_into(result, size, Residence::device_and_host);
}
SHAPEFUZZ_EXPORT Error cudaHostAlloc(void** result, size_t size) {
  return cudaMallocHost(result, size);
}
SHAPEFUZZ_EXPORT Error cudaMallocManaged(void** result, size_t size) {
  return cudaMallocHost(result, size);
}

SHAPEFUZZ_EXPORT Error cudaFree(void* data) { return free_buffer(data, !serves_torch); }
SHAPEFUZZ_EXPORT Error cuMemFree_v2(void* data) { return cudaFree(data); }
SHAPEFUZZ_EXPORT Error cudaFreeHost(void* data) { return free_buffer(data, true); }
SHAPEFUZZ_EXPORT Error cudaFreeAsync(void* data, StreamHandle stream) {
  return free_buffer(data, false, stream);
}

/// The memory stays the host's: copies take it, and kernels do not.
SHAPEFUZZ_EXPORT Error cudaHostRegister() {
  return api([] {
    ++device().registered_ranges;
    return success;
  });
}
SHAPEFUZZ_EXPORT Error cudaHostUnregister() {
  return api([] {
    --device().registered_ranges;
    return success;
  });
}
SHAPEFUZZ_EXPORT Error cudaHostGetDevicePointer(void** result, void* pinned) {
  if (buffer_near(address_of(pinned)) == nullptr)
    return lacks("device pointers to memory from cudaHostRegister");
  return give(result, pinned);
}
SHAPEFUZZ_EXPORT Error cudaMemAdvise() { return success; }
SHAPEFUZZ_EXPORT Error cudaMemPrefetchAsync() { return success; }

SHAPEFUZZ_EXPORT Error cudaPointerGetAttributes(PointerAttributes* result, const void* pointer) {
  return api([&] {
    const Buffer* buffer = buffer_near(address_of(pointer));
    if (buffer == nullptr || !buffer->is_live())
      return give(result, {PointerAttributes::unregistered, -2, nullptr, pointer});
    const bool is_pinned = buffer->is_hosts();
    return give(result, {is_pinned ? PointerAttributes::host : PointerAttributes::device, 0,
                         pointer, is_pinned ? pointer : nullptr});
  });
}

SHAPEFUZZ_EXPORT Error cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total = limits::memory_bytes;
  return success;
}

SHAPEFUZZ_EXPORT Error cudaMemPoolCreate(void** pool) { return give(pool, &the_pool); }
SHAPEFUZZ_EXPORT Error cudaDeviceGetDefaultMemPool(void** pool) { return give(pool, &the_pool); }
SHAPEFUZZ_EXPORT Error cudaDeviceGetMemPool(void** pool) { return give(pool, &the_pool); }
SHAPEFUZZ_EXPORT Error cudaMemPoolSetAttribute(void* pool) { return check_pool(pool); }
SHAPEFUZZ_EXPORT Error cudaMemPoolTrimTo(void* pool) { return check_pool(pool); }
SHAPEFUZZ_EXPORT Error cudaMemPoolDestroy(void* pool) { return check_pool(pool); }

// NOLINTEND(readability-identifier-naming)

SHAPEFUZZ_ALIAS(cudaMalloc, Async);
SHAPEFUZZ_ALIAS(cudaMalloc, Async_ptsz);
SHAPEFUZZ_ALIAS(cudaMallocFromPoolAsync, _ptsz);
SHAPEFUZZ_ALIAS(cudaFreeAsync, _ptsz);

}  // namespace sf::simt
