#include "fuzz/drivers/libfuzzer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/mutate.h"
#include "fuzz/engine/random.h"
#include "fuzz/runner/serve.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace sf::drivers {
namespace {

using engine::Case;

// libFuzzer's callbacks take no context.
const runner::FuzzJob* current_job = nullptr;
bool has_mutated = false;

std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

std::optional<Case> case_of(const uint8_t* data, size_t size) {
  return runner::case_from_fuzz_input(current_job->generator, as_text(data, size));
}

/// Writes the first case that `make` gives and that fits. Returns its size, or 0.
template <class Make>
size_t write_case(uint8_t* out, size_t max_size, unsigned seed, const Make& make) {
  constexpr int most_attempts = 8;
  has_mutated = true;
  engine::Random random(seed);
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    const std::optional<Case> item = make(random);
    const std::string bytes = item ? engine::to_fuzz_input(item->tree) : "";
    if (bytes.empty() || bytes.size() > max_size) continue;
    std::ranges::copy(bytes, out);
    return bytes.size();
  }
  return 0;
}

size_t mutate(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  const std::optional<Case> parent = case_of(data, size);
  const size_t written = write_case(data, max_size, seed, [&](engine::Random& random) {
    const uint64_t bits = random.bits();
    // Fresh cases reach what coverage cannot point to, such as a branch inside LibTorch.
    if (!parent || random.percent(20)) {
      return engine::generate(current_job->generator, bits, random.between(0, 200));
    }
    return engine::mutate(current_job->generator, parent->tree, bits);
  });
  // An unchanged input still spends a run, so a generator that discards everything cannot spin.
  return written > 0 ? written : std::max<size_t>(size, 1);
}

size_t cross(const std::optional<Case>& parent, const std::optional<Case>& donor, uint8_t* out,
             size_t max_size, unsigned seed) {
  if (!parent || !donor) return 0;
  return write_case(out, max_size, seed, [&](engine::Random& random) {
    return engine::crossover(current_job->generator, parent->tree, donor->tree, random.bits());
  });
}

int test_input(const uint8_t* data, size_t size) {
  constexpr int keep_out_of_corpus = -1;
  return current_job->test(as_text(data, size), has_mutated) ? 0 : keep_out_of_corpus;
}

}  // namespace

void run_libfuzzer(const runner::FuzzJob& job) {
  current_job = &job;
  // The supervisor watches time, memory and signals, so that `fuzz` reports them as `check` does.
  std::vector<std::string> flags = {"shapefuzz-fuzz",
                                    job.folder,
                                    fmt::format("-seed={}", 1 + (job.seed >> 34)),
                                    fmt::format("-max_len={}", job.max_input_size),
                                    "-len_control=0",
                                    "-timeout=0",
                                    "-rss_limit_mb=0",
                                    "-malloc_limit_mb=0",
                                    "-detect_leaks=0",
                                    "-verbosity=0",
                                    "-print_funcs=0",
                                    "-report_slow_units=1000000",
                                    "-exact_artifact_path=/dev/null"};
  for (const char* signal :
       {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
    flags.push_back(fmt::format("-handle_{}=0", signal));
  }
  std::vector<char*> pointers;
  pointers.reserve(flags.size() + 1);
  for (std::string& flag : flags) pointers.push_back(flag.data());
  auto count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  char** arguments = pointers.data();
  LLVMFuzzerRunDriver(&count, &arguments, test_input);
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
  using sf::drivers::case_of;
  return sf::drivers::cross(case_of(first, first_size), case_of(second, second_size), out, max_size,
                            seed);
}
// NOLINTEND(readability-identifier-naming)
