#include "fuzz/search/drivers/libfuzzer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/hash.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/engine/random.h"
#include "fuzz/search/drivers/allocator.h"
#include "fuzz/search/drivers/focus.h"
#include "fuzz/workers/argv.h"
#include "fuzz/workers/tester.h"

// The linker marks the ends of the section that holds the compiler's counters.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] uint8_t __start___sancov_cntrs[];
extern "C" [[gnu::weak]] uint8_t __stop___sancov_cntrs[];
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace sf::drivers {
namespace {

using engine::Case;

// libFuzzer's callbacks take no context.
const runner::FuzzJob* current_job = nullptr;

[[gnu::section("__libfuzzer_extra_counters"),
  gnu::used]] alignas(64) std::array<uint8_t, 1 << 15> trait_counters;

// ClusterFuzzLite takes a file for a fuzzer only if it holds this text. It is no symbol, which
// stripping would remove, and which a user's own sources may define.
[[gnu::used, gnu::retain]] constexpr std::array fuzzer_mark =
    std::to_array("LLVMFuzzerTestOneInput");

std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

/// Running the generator costs as much as many a check, and a parent is a kept input or the last
/// mutant. So their trees are remembered.
class Parents {
 public:
  using Tree = std::shared_ptr<const engine::Node>;

  /// Null if the generator discards the input.
  Tree tree_of(std::string_view input) {
    if (Tree tree = if_last(input)) return tree;
    const uint64_t key = engine::combine(0, input);
    if (const auto found = trees_.find(key); found != trees_.end()) return found->second;
    constexpr size_t most_input_bytes = 1 << 20;
    if (input_bytes_ > most_input_bytes) {
      trees_.clear();
      input_bytes_ = 0;
    }
    input_bytes_ += input.size() + 64;
    std::optional<Case> item = runner::case_from_fuzz_input(current_job->generator, input);
    return trees_[key] = item ? std::make_shared<engine::Node>(std::move(item->tree)) : nullptr;
  }

  Tree if_last(std::string_view input) const { return input == last_input_ ? last_tree_ : nullptr; }

  void set_last(std::string input, engine::Node tree) {
    last_input_ = std::move(input);
    last_tree_ = std::make_shared<engine::Node>(std::move(tree));
  }

 private:
  std::unordered_map<uint64_t, Tree> trees_;
  size_t input_bytes_ = 0;
  std::string last_input_;
  Tree last_tree_;
};

Parents parents;
Focus focus;

std::optional<Case> focused_mutant(uint64_t seed) {
  Focus::Parent* parent = focus.choose();
  if (parent == nullptr) return std::nullopt;
  if (!parent->tree) parent->tree = parents.tree_of(parent->input);
  return parent->tree ? engine::mutate(current_job->generator, *parent->tree, seed) : std::nullopt;
}

/// Writes a stored input if one is waiting, or else the first case that `make` gives and that fits.
/// Returns its size, or 0.
template <class Make>
size_t write_case(uint8_t* out, size_t max_size, unsigned seed, const Make& make) {
  while (const std::optional<std::string> stored = current_job->next_stored()) {
    if (stored->empty() || stored->size() > max_size) continue;
    return std::ranges::copy(*stored, out).out - out;
  }
  constexpr int most_attempts = 8;
  // The rest start from what libFuzzer chose, which follows the traits too.
  constexpr int focused_percent = 70;
  const PoolEverything not_under_test;
  engine::Random random(seed);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    std::optional<Case> item =
        random.percent(focused_percent) ? focused_mutant(random.bits()) : make(random);
    if (!item) continue;
    const std::string bytes = engine::to_fuzz_input(item->tree, current_job->property);
    if (bytes.size() > max_size) continue;
    parents.set_last(bytes, std::move(item->tree));
    return std::ranges::copy(bytes, out).out - out;
  }
  return 0;
}

size_t mutate(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  const size_t written = write_case(data, max_size, seed, [&](engine::Random& random) {
    const uint64_t bits = random.bits();
    // Fresh cases reach what coverage cannot point to, such as a branch inside LibTorch.
    const Parents::Tree parent =
        random.percent(50) ? nullptr : parents.tree_of(as_text(data, size));
    return parent ? engine::mutate(current_job->generator, *parent, bits)
                  : engine::generate(current_job->generator, bits, random.between(0, 200));
  });
  // An unchanged input still spends a run, so a generator that discards everything cannot spin.
  return written > 0 ? written : std::max<size_t>(size, 1);
}

size_t cross(std::string_view first, std::string_view second, uint8_t* out, size_t max_size,
             unsigned seed) {
  return write_case(out, max_size, seed, [&](engine::Random& random) -> std::optional<Case> {
    const Parents::Tree parent = parents.tree_of(first);
    const Parents::Tree donor = parents.tree_of(second);
    if (!parent || !donor) return std::nullopt;
    return engine::crossover(current_job->generator, *parent, *donor, random.bits());
  });
}

int test_input(const uint8_t* data, size_t size) {
  constexpr int keep_out_of_corpus = -1;
  const std::string_view input = as_text(data, size);
  const auto start = runner::Clock::now();
  if (!current_job->test(input)) return keep_out_of_corpus;
  focus.add(libfuzzer().branches, {std::string(input), parents.if_last(input),
                                   runner::Seconds(runner::Clock::now() - start).count()});
  return 0;
}

void run(const runner::FuzzJob& job, std::vector<std::string> arguments) {
  current_job = &job;
  start_pooling();
  // Later flags win. LibTorch keeps memory to the end by design.
  arguments.insert(arguments.begin() + 1,
                   {fmt::format("-max_len={}", runner::max_fuzz_input_size), "-len_control=0",
                    "-detect_leaks=0", "-entropic_scale_per_exec_time=1"});
  std::vector<char*> pointers = runner::argv_of(arguments);
  auto count = static_cast<int>(arguments.size());
  char** words = pointers.data();
  std::exit(LLVMFuzzerRunDriver(&count, &words, test_input));
}

}  // namespace

const runner::Fuzzer& libfuzzer() {
  static const runner::Fuzzer fuzzer{.run = run,
                                     .branches = {+__start___sancov_cntrs, +__stop___sancov_cntrs},
                                     .traits = trait_counters};
  return fuzzer;
}

}  // namespace sf::drivers

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  return sf::drivers::mutate(data, size, max_size, seed);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t max_size, unsigned seed) {
  using sf::drivers::as_text;
  return sf::drivers::cross(as_text(first, first_size), as_text(second, second_size), out, max_size,
                            seed);
}
// NOLINTEND(readability-identifier-naming)
