#include "bench/kernels/call_time.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace sf::bench {
namespace {

/// A host and a device with clocks of their own. The device starts a job once it has been sent.
class SimulatedStream final : public TimedStream {
 public:
  void call(double on_host, double on_device) {
    host_ += on_host;
    device_ = std::max(device_, host_) + on_device;
  }

  void flush_cache() override { call(1, 200); }
  void wait() override { host_ = std::max(host_, device_); }
  double host_time() override { return host_; }
  double device_time_of(const std::function<void()>& work) override {
    const double start = std::max(device_, host_);
    work();
    wait();
    return host_ - start;
  }

 private:
  double host_ = 0;
  double device_ = 0;
};

TEST(CallTime, TheWholeCountsTheHostsPartAndNeitherCountsTheFlush) {
  SimulatedStream stream;
  for (int repeat = 0; repeat < 2; ++repeat) {
    const CallTime time = time_call(stream, [&] { stream.call(30, 5); });
    EXPECT_EQ(time.whole, 35);
    EXPECT_EQ(time.on_device, 5);
  }
}

}  // namespace
}  // namespace sf::bench
