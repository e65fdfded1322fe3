// How one call on a GPU is timed.
#pragma once

#include <functional>

namespace sf::bench {

/// A stream and its clocks. Times are in seconds.
class TimedStream {
 public:
  virtual ~TimedStream() = default;
  /// Enqueues work that empties the L2 cache, and takes longer than the host needs for most calls.
  virtual void flush_cache() = 0;
  virtual void wait() = 0;
  virtual double host_time() = 0;
  /// Between events that are enqueued before and after `work`. Waits for the second.
  virtual double device_time_of(const std::function<void()>& work) = 0;
};

struct CallTime {
  /// From the call to its result, on an idle device: what the caller waits for.
  double whole = 0;
  /// The device's part alone.
  double on_device = 0;
};

/// Calls `work` twice, each time with a cold cache.
inline CallTime time_call(TimedStream& stream, const std::function<void()>& work) {
  stream.flush_cache();
  // Or the host would do its part during the flush, at no cost.
  stream.wait();
  const double start = stream.host_time();
  work();
  stream.wait();
  const double whole = stream.host_time() - start;

  stream.flush_cache();
  return {.whole = whole, .on_device = stream.device_time_of(work)};
}

}  // namespace sf::bench
