// What an input has reached: the compiler's branches, and the traits that we count beside them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "fuzz/property/comparisons.h"
#include "fuzz/workers/fuzzer.h"

namespace sf::runner {

/// Calls `visit` with the index of each counter that is not zero.
template <class Visit>
void for_each_set(std::span<const uint8_t> counters, const Visit& visit) {
  constexpr size_t block = 32;
  for (size_t first = 0; first < counters.size(); first += block) {
    const size_t end = std::min(first + block, counters.size());
    // Nearly all are zero.
    if (end - first == block) {
      std::array<uint64_t, block / 8> words{};
      std::memcpy(words.data(), &counters[first], block);
      if ((words[0] | words[1] | words[2] | words[3]) == 0) continue;
    }
    for (size_t index = first; index < end; ++index) {
      if (counters[index] != 0) visit(index);
    }
  }
}

/// Sets the fuzzer's extra counters: for the branches of simulated kernels, for operands that
/// meet, and for each constant that one comes near. There can be one in a process.
class TraitCounters {
 public:
  /// From now on, this thread's `comparison_log` has the comparisons of its last case.
  explicit TraitCounters(const Fuzzer& fuzzer);
  ~TraitCounters() { comparison_log = nullptr; }
  TraitCounters(const TraitCounters&) = delete;
  TraitCounters& operator=(const TraitCounters&) = delete;

  void start_case() { log_->clear(); }
  void end_case();

 private:
  std::span<uint8_t> counters_;
  std::unique_ptr<ComparisonLog> log_ = std::make_unique<ComparisonLog>();
};

/// What the inputs so far have reached. libFuzzer knows it too, but does not tell.
class Coverage {
 public:
  explicit Coverage(const Fuzzer& fuzzer);

  /// Whether the input that just ran reached something new, by libFuzzer's own rule: a counter
  /// that was never set, or never to a count of that magnitude.
  bool add_last_input();
  int64_t branches() const { return branches_.reached; }
  int64_t traits() const { return traits_.reached; }

 private:
  struct Counters {
    std::span<const uint8_t> now;
    /// For each counter, a bit for each magnitude.
    std::vector<uint8_t> seen;
    int64_t reached = 0;

    bool add();
  };

  Counters branches_;
  Counters traits_;
};

}  // namespace sf::runner
