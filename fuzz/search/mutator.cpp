#include "fuzz/search/mutator.h"

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/workers/coverage.h"
#include "fuzz/workers/tester.h"

namespace sf::runner {

using engine::Case;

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

std::optional<Case> Mutator::focused_mutant(uint64_t seed) {
  Focus::Parent* parent = focus_.choose();
  if (parent == nullptr) return std::nullopt;
  if (!parent->tree) parent->tree = tree_of(parent->input);
  return parent->tree ? engine::mutate(job_.generator, *parent->tree, seed) : std::nullopt;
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
        random.percent(focused_percent) ? focused_mutant(random.bits()) : make(random);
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
  focus_.add(branches_, {std::string(input), input == last_input_ ? last_tree_ : nullptr,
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
