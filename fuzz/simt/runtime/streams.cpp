#include "fuzz/simt/runtime/streams.h"

#include <algorithm>
#include <deque>
#include <utility>

namespace sf::simt {

struct Stream {
  struct Work {
    Turn turn;
    std::vector<Mark> after;
    std::function<void(const Turn&)> run;
    /// The one that queued it.
    std::string test;
  };
  bool is_blocking = true;
  bool is_destroyed = false;
  std::deque<Work> queue;
  /// With all that it has been given.
  Past past{};
};

namespace {

/// Beyond these, the oldest work runs.
constexpr size_t most_queued = 256;
constexpr size_t most_retired_bytes = size_t{256} << 20;

struct Queues {
  Stream legacy;
  /// Those that have work.
  std::vector<Stream*> busy;
  /// What the host has waited for, and what all blocking streams have been given.
  Past of_host;
  Past of_blocking;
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
    if (stream->queue.front().turn.serial < oldest.serial)
      oldest = {stream, stream->queue.front().turn.serial};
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

void run_until(const Mark& mark) {
  Stream& stream = *mark.stream;
  while (!stream.queue.empty() && stream.queue.front().turn.serial <= mark.serial) {
    for (const Mark& earlier : std::exchange(stream.queue.front().after, {})) run_until(earlier);
    const Stream::Work work = std::move(stream.queue.front());
    stream.queue.pop_front();
    --queues().queued;
    if (stream.queue.empty()) std::erase(queues().busy, &stream);
    try {
      if (work.run && !(device().fault && device().runs_cases)) work.run(work.turn);
    } catch (Fault& fault) {
      record(std::move(fault), work.test);
    }
  }
}

void keep_within_limits() {
  while (queues().queued > most_queued || queues().retired_bytes > most_retired_bytes)
    run_early(oldest_work());
}

/// What the stream's next work comes after.
Past past_of(const Stream& stream) {
  const Queues& all = queues();
  Past past = stream.past;
  past.add(all.of_host);
  if (stream.is_blocking) past.add(&stream == &all.legacy ? all.of_blocking : all.legacy.past);
  return past;
}

}  // namespace

// A stream is never destroyed, since events and other streams' work may name it.
StreamHandle new_stream(bool is_blocking) { return new Stream{is_blocking}; }

void destroy_stream(StreamHandle stream) {
  stream_of(stream).is_destroyed = address_of(stream) > 2;
}

bool is_blocking(StreamHandle stream) { return stream_of(stream).is_blocking; }

void enqueue(StreamHandle handle, std::function<void(const Turn&)> work, const Mark& after) {
  Queues& all = queues();
  Stream& stream = stream_of(handle);
  if (stream.is_destroyed) {
    throw Fault{cause::use_after_free, "work is given to a stream that has been destroyed"};
  }
  std::vector<Mark> marks;
  if (after.stream != nullptr) marks.push_back(after);
  for (Stream* other : all.busy) {
    const bool has_legacy = (&stream == &all.legacy) != (other == &all.legacy);
    if (has_legacy && stream.is_blocking && other->is_blocking)
      marks.push_back({other, all.serial});
  }
  if (stream.queue.empty()) all.busy.push_back(&stream);
  stream.past = past_of(stream);
  stream.past.add(after.past);
  stream.past.add(&stream, ++all.serial);
  if (stream.is_blocking) all.of_blocking.add(stream.past);
  stream.queue.push_back({{&stream, all.serial, stream.past},
                          std::move(marks),
                          std::move(work),
                          device().runs_cases ? "" : current_test()});
  ++all.queued;
  if (runs_default_stream_at_once && &stream == &all.legacy)
    finish({&stream, all.serial, stream.past});
  keep_within_limits();
}

Mark mark_of(StreamHandle handle) {
  Stream& stream = stream_of(handle);
  // Even with no work of its own, it comes after the streams that it blocks on.
  if (queues().busy.size() > (stream.queue.empty() ? 0 : 1)) enqueue(handle, nullptr);
  return {&stream, queues().serial, past_of(stream)};
}

void run_early(const Mark& mark) {
  if (mark.stream != nullptr) run_until(mark);
  release_retired();
}

bool may_run_unseen() {
  return !host_sees_memory && queues().busy.size() == 1 && queues().busy[0] == &queues().legacy;
}

void finish(const Mark& mark) {
  run_early(mark);
  queues().of_host.add(mark.past);
}

void finish_all() {
  // The latest work first, since it is what may have been meant to wait.
  while (!queues().busy.empty()) {
    Stream* latest = std::ranges::max(
        queues().busy, {}, [](const Stream* one) { return one->queue.back().turn.serial; });
    run_early({latest, queues().serial});
  }
  queues().of_host = Past(queues().serial);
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
