// What the runner needs from a coverage-guided fuzzer, without knowing it.
#pragma once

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
  std::function<bool(std::string_view input)> test;
};

struct Fuzzer {
  /// Runs libFuzzer with this command line, and does not return.
  void (*run)(const FuzzJob& job, std::vector<std::string> arguments);
  /// The compiler's counters, and ours for traits. The fuzzer clears both before each input.
  std::span<uint8_t> branches;
  std::span<uint8_t> traits;
};

}  // namespace sf::runner
