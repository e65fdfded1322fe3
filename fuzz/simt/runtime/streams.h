// Work runs as late as the program allows: when the host waits for it, or for work that comes after
// it. A host that does not wait therefore gets a wrong result every time.
#pragma once

#include <functional>
#include <memory>

#include "fuzz/simt/runtime/api.h"
#include "fuzz/simt/runtime/stream_races.h"

namespace sf::simt {

/// A cudaStream_t, which for the default stream is 0, 1 or 2.
using StreamHandle = Stream*;

/// All that a stream had been given at some moment.
struct Mark {
  Stream* stream = nullptr;
  uint64_t serial = 0;
  Past past{};
};

/// A blocking stream and the default stream wait for each other.
StreamHandle new_stream(bool is_blocking);
void destroy_stream(StreamHandle stream);
bool is_blocking(StreamHandle stream);

/// In a case, `work` is dropped if a fault stands by then.
void enqueue(StreamHandle handle, std::function<void(const Turn&)> work, const Mark& after = {});
Mark mark_of(StreamHandle handle);
/// The host waits.
void finish(const Mark& mark);
void finish_all();
/// Runs the work though the program has not waited, and so orders nothing.
void run_early(const Mark& mark);
/// Whether the program could not tell that the work which is queued runs now.
bool may_run_unseen();

/// Its memory is released once the work that was queued before has run.
void retire(Buffer& buffer);

/// For tensors that LibTorch takes for the CPU's, and so reads without waiting.
inline bool runs_default_stream_at_once = false;
/// Its operators then run on the host. Its cudaFree does not wait, as its cache would not.
inline bool serves_torch = false;

}  // namespace sf::simt
