// Work runs as late as the program allows: when the host waits for it, or for work that comes after
// it. A wait that is missing therefore gives a wrong result every time.
#pragma once

#include <functional>
#include <memory>

#include "fuzz/simt/runtime/api.h"

namespace sf::simt {

struct Stream;
/// A cudaStream_t, which for the default stream is 0, 1 or 2.
using StreamHandle = Stream*;

/// All that a stream had been given at some moment.
struct Mark {
  Stream* stream = nullptr;
  uint64_t serial = 0;
};

/// A blocking stream and the default stream wait for each other.
StreamHandle new_stream(bool is_blocking);
bool is_blocking(StreamHandle stream);

/// `work` gets its serial. It is dropped if a fault stands by then.
void enqueue(StreamHandle stream, std::function<void(uint64_t serial)> work, Mark after = {});
Mark mark_of(StreamHandle stream);
void finish(Mark mark);
void finish_all();

/// Its memory is released once the work that was queued before has run.
void retire(Buffer& buffer);

/// For tensors that LibTorch takes for the CPU's, and so reads without waiting.
inline bool runs_default_stream_at_once = false;
/// For torch, which would keep the memory in its cache and not wait.
inline bool frees_without_waiting = false;

}  // namespace sf::simt
