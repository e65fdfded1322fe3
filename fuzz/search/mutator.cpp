#include "fuzz/search/mutator.h"

#include <ctime>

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

bool is_mostly_empty(const engine::Node& tree) {
  int64_t balance = 0;
  visit(tree, [&](const engine::Node& node) {
    if (node.fill) balance += engine::element_count(node.fill->shape) == 0 ? 1 : -1;
  });
  return balance > 0;
}

/// The clock on the wall would make an input look slow if another program took its turn.
double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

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

std::optional<Case> Mutator::with_constant(const engine::Node& tree, engine::Random& random) const {
  const int64_t value = likely_number(*fuzzer_.constants, random);
  return engine::with_number(job_.generator, tree, value, random.bits());
}

std::optional<Case> Mutator::focused_mutant(engine::Random& random) {
  const ParentPtr parent = focus_.choose();
  if (!parent || !parent->load_tree(job_.generator)) return std::nullopt;
  if (random.percent(20)) {
    std::optional<Case> item = solver_.combine(parent, random);
    last_is_solvers_ = item.has_value();
    if (item) {
      focus_.expect({solver_.last_role()});
      return item;
    }
  }
  if (fuzzer_.constants != nullptr && random.percent(40))
    return with_constant(*parent->tree, random);
  engine::Mutant mutant =
      engine::mutate_within(job_.generator, *parent->tree, focus_.risks(), random.bits());
  focus_.expect(std::move(mutant.roles));
  return std::move(mutant.item);
}

std::optional<Case> Mutator::next_case(engine::Random& random, const Make& make) {
  // The last input may not have been made, or not have passed.
  focus_.add_loss();
  const double now = processor_seconds();
  if (clock_ > 0) seconds_[origin_] += now - clock_;
  clock_ = now;
  last_is_solvers_ = true;
  if (std::optional<Case> item = solver_.next_step(random)) return item;

  constexpr std::array<double, 3> shares = {17, 70, 13};
  // By time, since the solver's cases and fresh ones may be far larger than the rest.
  origin_ = std::ranges::min({solver, focus, fuzzer}, {},
                             [&](Origin origin) { return seconds_[origin] / shares[origin]; });
  if (origin_ == solver) {
    if (std::optional<Case> item = solver_.approach(random)) return item;
  }
  last_is_solvers_ = false;
  // Python's comparisons are not traced, but its constants can be read.
  if (origin_ == solver && fuzzer_.constants != nullptr && last_tree_)
    return with_constant(*last_tree_, random);
  if (origin_ != fuzzer) {
    if (std::optional<Case> item = focused_mutant(random)) return item;
  }
  focus_.add_loss();
  return make(random);
}

std::string Mutator::next_input(size_t max_size, uint64_t seed, const Make& make) {
  last_case_.reset();
  while (std::optional<std::string> stored = job_.next_stored()) {
    if (!stored->empty() && stored->size() <= max_size) return std::move(*stored);
  }
  constexpr int most_attempts = 8;
  engine::Random random(seed);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    std::optional<Case> item = next_case(random, make);
    if (!item) continue;
    std::string bytes = engine::to_fuzz_input(item->tree, job_.property);
    if (bytes.size() > max_size) continue;
    last_case_ = std::make_shared<Case>(std::move(*item));
    last_tree_ = Tree(last_case_, &last_case_->tree);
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
  const bool is_last = input == last_input_;
  const std::shared_ptr<const Case> made = std::move(last_case_);
  const double start = is_last && made ? clock_ : processor_seconds();
  const bool has_passed = job_.test(input, is_last ? made.get() : nullptr);
  const bool is_solvers = std::exchange(last_is_solvers_, false) && is_last;
  if (!has_passed) return false;
  const std::span<const Comparison> compared = comparison_log->all();
  const auto parent = std::make_shared<Parent>(
      Parent{.input = std::string(input),
             .tree = is_last ? last_tree_ : nullptr,
             .comparisons = {compared.begin(), compared.end()},
             .seconds = processor_seconds() - start,
             .is_empty = is_last && last_tree_ && is_mostly_empty(*last_tree_)});
  focus_.add(fuzzer_, parent, is_solvers && origin_ == solver);
  solver_.add(parent, is_solvers, random_);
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
