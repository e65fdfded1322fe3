#include "fuzz/simt/runtime/streams.h"

#include <algorithm>
#include <deque>

namespace sf::simt {

struct Stream {
  struct Work {
    uint64_t serial;
    std::vector<Mark> after;
    std::function<void(uint64_t)> run;
  };
  bool is_blocking = true;
  std::deque<Work> queue;
};

namespace {

/// Beyond these, the oldest work runs.
constexpr size_t most_queued = 256;
constexpr size_t most_retired_bytes = size_t{256} << 20;

struct Queues {
  Stream legacy;
  /// Those that have work.
  std::vector<Stream*> busy;
  uint64_t serial = 0;
  size_t queued = 0;
  std::deque<Buffer*> retired;
  size_t retired_bytes = 0;
};

Queues& queues() {
  static Queues& instance = *new Queues;
  return instance;
}

Stream& stream_of(StreamHandle handle) {
  return address_of(handle) <= 2 ? queues().legacy : *handle;
}

Mark oldest_work() {
  Mark oldest{nullptr, UINT64_MAX};
  for (Stream* stream : queues().busy) {
    if (stream->queue.front().serial < oldest.serial)
      oldest = {stream, stream->queue.front().serial};
  }
  return oldest;
}

void release_retired() {
  Queues& all = queues();
  while (!all.retired.empty() && all.retired.front()->freed_at <= oldest_work().serial) {
    all.retired_bytes -= all.retired.front()->size;
    release(*all.retired.front());
    all.retired.pop_front();
  }
}

void run_until(Mark mark) {
  Stream& stream = *mark.stream;
  while (!stream.queue.empty() && stream.queue.front().serial <= mark.serial) {
    for (const Mark earlier : std::exchange(stream.queue.front().after, {})) run_until(earlier);
    const Stream::Work work = std::move(stream.queue.front());
    stream.queue.pop_front();
    --queues().queued;
    if (stream.queue.empty()) std::erase(queues().busy, &stream);
    try {
      if (work.run && !device().fault) work.run(work.serial);
    } catch (Fault& fault) {
      record(std::move(fault));
    }
  }
}

void keep_within_limits() {
  while (queues().queued > most_queued || queues().retired_bytes > most_retired_bytes)
    finish(oldest_work());
}

}  // namespace

// A stream is never destroyed, since events and other streams' work may name it.
StreamHandle new_stream(bool is_blocking) { return new Stream{is_blocking}; }

bool is_blocking(StreamHandle stream) { return stream_of(stream).is_blocking; }

void enqueue(StreamHandle handle, std::function<void(uint64_t)> work, Mark after) {
  Queues& all = queues();
  Stream& stream = stream_of(handle);
  std::vector<Mark> marks;
  if (after.stream != nullptr) marks.push_back(after);
  for (Stream* other : all.busy) {
    const bool has_legacy = (&stream == &all.legacy) != (other == &all.legacy);
    if (has_legacy && stream.is_blocking && other->is_blocking)
      marks.push_back({other, all.serial});
  }
  if (stream.queue.empty()) all.busy.push_back(&stream);
  stream.queue.push_back({++all.serial, std::move(marks), std::move(work)});
  ++all.queued;
  if (runs_default_stream_at_once && &stream == &all.legacy) finish({&stream, all.serial});
  keep_within_limits();
}

Mark mark_of(StreamHandle handle) {
  Stream& stream = stream_of(handle);
  // Even with no work of its own, it comes after the streams that it blocks on.
  if (queues().busy.size() > (stream.queue.empty() ? 0 : 1)) enqueue(handle, nullptr);
  return {&stream, queues().serial};
}

void finish(Mark mark) {
  if (mark.stream != nullptr) run_until(mark);
  release_retired();
}

void finish_all() {
  // The latest work first, since it is what may have been meant to wait.
  while (!queues().busy.empty()) {
    Stream* latest = std::ranges::max(queues().busy, {},
                                      [](const Stream* one) { return one->queue.back().serial; });
    finish({latest, queues().serial});
  }
}

void retire(Buffer& buffer) {
  Queues& all = queues();
  buffer.freed_at = all.serial + 1;
  all.retired.push_back(&buffer);
  all.retired_bytes += buffer.size;
  release_retired();
  keep_within_limits();
}

}  // namespace sf::simt
