// What the runner needs from a coverage-guided fuzzer, without knowing it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/engine/build.h"

namespace sf::runner {

inline constexpr size_t max_fuzz_input_size = size_t{1} << 16;

/// One property, as the fuzzer sees it.
struct FuzzJob {
  std::string property;
  engine::Generator generator;
  /// An input to try before any mutant, while there is one.
  std::function<std::optional<std::string>()> next_stored = [] { return std::nullopt; };
  /// Checks one input, and says whether it is worth keeping. It may end the process.
  /// `made` is its case, if that is what the generator made last; it need not then run again.
  std::function<bool(std::string_view input, const engine::Case* made)> test;
  uint64_t seed = 0;
  /// A user's own command line for libFuzzer, in place of the seed.
  std::vector<std::string> arguments;
};

struct Fuzzer {
  /// Does not return.
  void (*run)(const FuzzJob& job);
  /// The counters of the code under test, and TraitCounters'. `run` clears both before each input.
  std::span<uint8_t> branches;
  std::span<uint8_t> traits;
  /// For branches that no compiler has instrumented.
  void (*start_counting)() = nullptr;
  /// The integers in the code that has run so far, if it can be read.
  const std::vector<int64_t>* constants = nullptr;
  bool has_sanitizers = false;

  void clear_counters() const {
    std::ranges::fill(branches, 0);
    std::ranges::fill(traits, 0);
  }
};

}  // namespace sf::runner
