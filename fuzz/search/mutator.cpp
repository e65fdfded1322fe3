#include "fuzz/search/mutator.h"

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/workers/coverage.h"
#include "fuzz/workers/tester.h"

namespace sf::runner {

using engine::Case;

namespace {

/// One that may pass `n == 37`, `n > 100`, `3 * n == 129`, `n % 13 == 5` or `n // 8 == 6`; or any.
int64_t likely_number(const std::vector<int64_t>& constants, engine::Random& random) {
  if (constants.empty() || random.percent(25))
    return random.between(0, int64_t{1} << random.between(4, 12));
  const int64_t constant = random.one_of(constants);
  if (random.percent(50)) return constant;
  if (random.percent(50)) return constant + random.between(-1, 1);
  const int64_t other = random.one_of(constants);
  if (other != 0 && random.percent(33)) return constant / other;
  return random.percent(50) ? (constant * random.between(1, 8)) + other : constant * other;
}

}  // namespace

Mutator::Tree Mutator::tree_of(std::string_view input) {
  if (input == last_input_ && last_tree_) return last_tree_;
  const uint64_t key = engine::combine(0, input);
  if (const auto found = trees_.find(key); found != trees_.end()) return found->second;
  constexpr size_t most_input_bytes = 1 << 20;
  if (input_bytes_ > most_input_bytes) {
    trees_.clear();
    input_bytes_ = 0;
  }
  input_bytes_ += input.size() + 64;
  std::optional<Case> item = case_from_fuzz_input(job_.generator, input);
  return trees_[key] = item ? std::make_shared<engine::Node>(std::move(item->tree)) : nullptr;
}

std::optional<Case> Mutator::focused_mutant(engine::Random& random) {
  Focus::Parent* parent = focus_.choose();
  if (parent == nullptr) return std::nullopt;
  if (!parent->tree) parent->tree = tree_of(parent->input);
  if (!parent->tree) return std::nullopt;
  if (fuzzer_.constants != nullptr && random.percent(40)) {
    const int64_t value = likely_number(*fuzzer_.constants, random);
    return engine::with_number(job_.generator, *parent->tree, value, random.bits());
  }
  return engine::mutate(job_.generator, *parent->tree, random.bits());
}

std::string Mutator::next_input(size_t max_size, uint64_t seed, const Make& make) {
  while (std::optional<std::string> stored = job_.next_stored()) {
    if (!stored->empty() && stored->size() <= max_size) return std::move(*stored);
  }
  constexpr int most_attempts = 8;
  // The rest start from what the fuzzer chose, which follows the traits too.
  constexpr int focused_percent = 70;
  engine::Random random(seed);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    std::optional<Case> item =
        random.percent(focused_percent) ? focused_mutant(random) : make(random);
    if (!item) continue;
    std::string bytes = engine::to_fuzz_input(item->tree, job_.property);
    if (bytes.size() > max_size) continue;
    last_tree_ = std::make_shared<engine::Node>(std::move(item->tree));
    return last_input_ = std::move(bytes);
  }
  return {};
}

std::string Mutator::mutate(std::string_view parent, size_t max_size, uint64_t seed) {
  return next_input(max_size, seed, [&](engine::Random& random) {
    const uint64_t bits = random.bits();
    // Fresh cases reach what coverage cannot point to, such as a branch inside LibTorch.
    const Tree tree = random.percent(50) ? nullptr : tree_of(parent);
    return tree ? engine::mutate(job_.generator, *tree, bits)
                : engine::generate(job_.generator, bits, random.between(0, 200));
  });
}

std::string Mutator::cross(std::string_view parent, std::string_view donor, size_t max_size,
                           uint64_t seed) {
  return next_input(max_size, seed, [&](engine::Random& random) -> std::optional<Case> {
    const Tree first = tree_of(parent);
    const Tree second = tree_of(donor);
    if (!first || !second) return std::nullopt;
    return engine::crossover(job_.generator, *first, *second, random.bits());
  });
}

bool Mutator::test(std::string_view input) {
  const auto start = Clock::now();
  if (!job_.test(input)) return false;
  focus_.add(fuzzer_.branches, {std::string(input), input == last_input_ ? last_tree_ : nullptr,
                                Seconds(Clock::now() - start).count()});
  return true;
}

void fuzz_without_libfuzzer(const FuzzJob& job, const Fuzzer& fuzzer) {
  Mutator mutator(job, fuzzer);
  Coverage coverage(fuzzer);
  engine::Random random(job.seed);
  std::vector<std::string> kept = {""};
  for (;;) {
    const std::string& parent = random.one_of(kept);
    const std::string& donor = random.one_of(kept);
    constexpr int crossover_percent = 20;
    std::string input = random.percent(crossover_percent)
                            ? mutator.cross(parent, donor, max_fuzz_input_size, random.bits())
                            : mutator.mutate(parent, max_fuzz_input_size, random.bits());
    // Other bytes seed a random case. It spends a run, so a generator that discards all cannot
    // spin.
    if (input.empty()) input = std::to_string(random.bits());
    fuzzer.clear_counters();
    if (mutator.test(input) && coverage.add_last_input()) kept.push_back(std::move(input));
  }
}

}  // namespace sf::runner
