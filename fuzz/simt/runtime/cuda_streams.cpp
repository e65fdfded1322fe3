// Streams and events.
#include <chrono>

#include <shapefuzz/simt.h>

#include "fuzz/simt/runtime/streams.h"

namespace sf::simt {
namespace {

struct Event {
  Mark mark;
  std::chrono::steady_clock::time_point recorded;
};

Error wait_for(const Mark& mark) {
  finish(mark);
  return fault_status();
}

template <class Body>
Error with_event(const Event* event, const Body& body) {
  return api([&] { return event == nullptr ? invalid_handle : body(); });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)

SHAPEFUZZ_EXPORT Error cudaDeviceSynchronize() {
  return api([] {
    ++counts.host_synchronisations;
    finish_all();
    return fault_status();
  });
}

SHAPEFUZZ_EXPORT Error cuCtxSynchronize() { return cudaDeviceSynchronize(); }
/// Memory stays, for the program to free.
SHAPEFUZZ_EXPORT Error cudaDeviceReset() { return cudaDeviceSynchronize(); }

SHAPEFUZZ_EXPORT Error cudaStreamCreateWithFlags(StreamHandle* stream, unsigned flags) {
  return give(stream, new_stream(flags % 2 == 0));
}
SHAPEFUZZ_EXPORT Error cudaStreamCreate(StreamHandle* stream) {
  return cudaStreamCreateWithFlags(stream, 0);
}
SHAPEFUZZ_EXPORT Error cudaStreamCreateWithPriority(StreamHandle* stream, unsigned flags,
                                                    int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}
SHAPEFUZZ_EXPORT Error cudaStreamDestroy(StreamHandle stream) {
  return api([&] {
    destroy_stream(stream);
    return success;
  });
}
SHAPEFUZZ_EXPORT Error cudaStreamGetFlags(StreamHandle stream, unsigned* flags) {
  return give(flags, is_blocking(stream) ? 0 : 1);
}
SHAPEFUZZ_EXPORT Error cudaStreamGetPriority(StreamHandle /*stream*/, int* priority) {
  return give(priority, 0);
}
SHAPEFUZZ_EXPORT Error cudaStreamGetDevice(StreamHandle /*stream*/, int* device) {
  return give(device, 0);
}

SHAPEFUZZ_EXPORT Error cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  if (least != nullptr) *least = 0;
  if (greatest != nullptr) *greatest = -5;
  return success;
}

/// It finishes the work, or a loop that asks would never end.
SHAPEFUZZ_EXPORT Error cudaStreamQuery(StreamHandle stream) {
  return api([&] { return wait_for(mark_of(stream)); });
}

SHAPEFUZZ_EXPORT Error cudaStreamSynchronize(StreamHandle stream) {
  ++counts.host_synchronisations;
  return cudaStreamQuery(stream);
}

SHAPEFUZZ_EXPORT Error cudaStreamWaitEvent(StreamHandle stream, Event* event, unsigned /*flags*/) {
  return with_event(event, [&] {
    enqueue(stream, nullptr, event->mark);
    return success;
  });
}

SHAPEFUZZ_EXPORT Error cudaLaunchHostFunc(StreamHandle stream, void (*function)(void*),
                                          void* data) {
  return api([&] {
    enqueue(stream, [=](const Turn&) { function(data); });
    // The host may wait for what the function does, and not through CUDA.
    finish(mark_of(stream));
    return success;
  });
}

SHAPEFUZZ_EXPORT Error cudaStreamAddCallback(StreamHandle stream,
                                             void (*function)(StreamHandle, Error, void*),
                                             void* data, unsigned /*flags*/) {
  const Error error = cudaStreamQuery(stream);
  function(stream, error, data);
  return error;
}

SHAPEFUZZ_EXPORT Error cudaStreamIsCapturing(StreamHandle /*stream*/, int* status) {
  return give(status, 0);
}
SHAPEFUZZ_EXPORT Error cudaStreamGetCaptureInfo(StreamHandle /*stream*/, int* status) {
  return give(status, 0);
}
SHAPEFUZZ_EXPORT Error cudaThreadExchangeStreamCaptureMode(int* /*mode*/) { return success; }

SHAPEFUZZ_EXPORT Error cudaEventCreate(Event** event) { return give(event, new Event); }
SHAPEFUZZ_EXPORT Error cudaEventDestroy(Event* event) {
  return with_event(event, [&] {
    delete event;
    return success;
  });
}

SHAPEFUZZ_EXPORT Error cudaEventRecord(Event* event, StreamHandle stream) {
  return with_event(event, [&] {
    *event = {mark_of(stream), std::chrono::steady_clock::now()};
    return success;
  });
}

SHAPEFUZZ_EXPORT Error cudaEventQuery(Event* event) {
  return with_event(event, [&] { return wait_for(event->mark); });
}

SHAPEFUZZ_EXPORT Error cudaEventSynchronize(Event* event) {
  ++counts.host_synchronisations;
  return cudaEventQuery(event);
}

/// Between the host's two calls, which says nothing of a GPU.
SHAPEFUZZ_EXPORT Error cudaEventElapsedTime(float* milliseconds, Event* start, Event* end) {
  if (start == nullptr || end == nullptr) return api([] { return invalid_handle; });
  return give(milliseconds,
              std::chrono::duration<float, std::milli>(end->recorded - start->recorded).count());
}

// NOLINTEND(readability-identifier-naming)

// The flags come last, and change nothing here.
SHAPEFUZZ_ALIAS(cudaEventCreate, WithFlags);
SHAPEFUZZ_ALIAS(cudaEventRecord, WithFlags);
SHAPEFUZZ_ALIAS(cudaEventRecord, WithFlags_ptsz);
SHAPEFUZZ_ALIAS(cudaEventRecord, _ptsz);
SHAPEFUZZ_ALIAS(cudaEventElapsedTime, _v2);
SHAPEFUZZ_ALIAS(cudaLaunchHostFunc, _ptsz);
SHAPEFUZZ_ALIAS(cudaStreamGetCaptureInfo, _v2);
SHAPEFUZZ_ALIAS(cudaStreamGetCaptureInfo, _v3);
SHAPEFUZZ_ALIAS(cudaStreamIsCapturing, _ptsz);
SHAPEFUZZ_ALIAS(cudaStreamQuery, _ptsz);
SHAPEFUZZ_ALIAS(cudaStreamSynchronize, _ptsz);
SHAPEFUZZ_ALIAS(cudaStreamWaitEvent, _ptsz);

}  // namespace sf::simt
