// Makes a fuzzer's next input, by editing inputs as case trees.
#pragma once

#include <unordered_map>

#include "fuzz/engine/random.h"
#include "fuzz/search/focus.h"
#include "fuzz/workers/fuzzer.h"

namespace sf::runner {

class Mutator {
 public:
  Mutator(const FuzzJob& job, const Fuzzer& fuzzer) : job_(job), fuzzer_(fuzzer) {}

  // Both give a stored input while one is waiting, and nothing if no case that they make fits.
  std::string mutate(std::string_view parent, size_t max_size, uint64_t seed);
  std::string cross(std::string_view parent, std::string_view donor, size_t max_size,
                    uint64_t seed);

  /// The job's test. It notes the branches of an input that is worth keeping.
  bool test(std::string_view input);

 private:
  using Tree = std::shared_ptr<const engine::Node>;
  using Make = std::function<std::optional<engine::Case>(engine::Random&)>;

  /// Null if the generator discards the input.
  Tree tree_of(std::string_view input);
  std::optional<engine::Case> focused_mutant(engine::Random& random);
  std::string next_input(size_t max_size, uint64_t seed, const Make& make);

  const FuzzJob& job_;
  const Fuzzer& fuzzer_;
  Focus focus_;
  /// Running the generator costs as much as many a check, and a parent is a kept input or the last
  /// mutant. So their trees are remembered.
  std::unordered_map<uint64_t, Tree> trees_;
  size_t input_bytes_ = 0;
  std::string last_input_;
  Tree last_tree_;
};

/// In libFuzzer's place, for code that clang has not compiled. It keeps each input that sets a new
/// counter, and mutates those.
[[noreturn]] void fuzz_without_libfuzzer(const FuzzJob& job, const Fuzzer& fuzzer);

}  // namespace sf::runner
