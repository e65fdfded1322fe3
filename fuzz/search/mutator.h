// Makes a fuzzer's next input, by editing inputs as case trees. Most are mutants of the parents
// that focus.h chooses; solver.h aims some at comparisons.
#pragma once

#include <unordered_map>

#include "fuzz/engine/random.h"
#include "fuzz/search/solver.h"
#include "fuzz/workers/fuzzer.h"

namespace sf::runner {

class Mutator {
 public:
  Mutator(const FuzzJob& job, const Fuzzer& fuzzer)
      : job_(job), fuzzer_(fuzzer), solver_(job.generator), random_(job.seed) {}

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
  std::optional<engine::Case> with_constant(const engine::Node& tree, engine::Random& random) const;
  std::optional<engine::Case> focused_mutant(engine::Random& random);
  std::optional<engine::Case> next_case(engine::Random& random, const Make& make);
  std::string next_input(size_t max_size, uint64_t seed, const Make& make);

  const FuzzJob& job_;
  const Fuzzer& fuzzer_;
  Focus focus_;
  Solver solver_;
  engine::Random random_;
  /// Running the generator costs as much as many a check, and a parent is a kept input or the last
  /// mutant. So their trees are remembered.
  std::unordered_map<uint64_t, Tree> trees_;
  size_t input_bytes_ = 0;
  std::string last_input_;
  Tree last_tree_;
  /// Null once the generator has run again, or the case has been checked.
  std::shared_ptr<const engine::Case> last_case_;
  bool last_is_solvers_ = false;
  /// Where an input comes from: the solver, the focus, or the fuzzer's own choice.
  enum Origin : uint8_t { solver, focus, fuzzer };
  Origin origin_ = fuzzer;
  /// The time that has gone to each.
  std::array<double, 3> seconds_{};
  /// When the last input was begun.
  double clock_ = 0;
};

/// In libFuzzer's place, for code that clang has not compiled. It keeps each input that sets a new
/// counter, and mutates those.
[[noreturn]] void fuzz_without_libfuzzer(const FuzzJob& job, const Fuzzer& fuzzer);

}  // namespace sf::runner
