#include "fuzz/search/drivers/libfuzzer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "fuzz/search/drivers/allocator.h"
#include "fuzz/search/mutator.h"
#include "fuzz/workers/process.h"

// The linker marks the ends of the section that holds the compiler's counters.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::weak]] uint8_t __start___sancov_cntrs[];
extern "C" [[gnu::weak]] uint8_t __stop___sancov_cntrs[];
// It has no public name, so another version of the sanitizer may lack it.
namespace __asan {
[[gnu::weak]] void SetMallocContextSize(uint32_t frames);
}  // namespace __asan
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv, int (*test)(const uint8_t*, size_t));

namespace sf::drivers {
namespace {

// libFuzzer's callbacks take no context.
runner::Mutator* mutator = nullptr;

[[gnu::section("__libfuzzer_extra_counters"),
  gnu::used]] alignas(64) std::array<uint8_t, 1 << 15> trait_counters;

// ClusterFuzzLite takes a file for a fuzzer only if it holds this text. It is no symbol, which
// stripping would remove, and which a user's own sources may define.
[[gnu::used, gnu::retain]] constexpr std::array fuzzer_mark =
    std::to_array("LLVMFuzzerTestOneInput");

std::string_view as_text(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

size_t write_input(std::string_view input, uint8_t* out) {
  return std::ranges::copy(input, out).out - out;
}

int test_input(const uint8_t* data, size_t size) {
  constexpr int keep_out_of_corpus = -1;
  return mutator->test(as_text(data, size)) ? 0 : keep_out_of_corpus;
}

/// The supervisor watches time, memory and signals, so that `fuzz` reports them as `check` does.
std::vector<std::string> fuzzer_arguments(uint64_t seed) {
  std::vector<std::string> arguments = {"shapefuzz-fuzz",
                                        fmt::format("-seed={}", 1 + (seed >> 34)),
                                        "-timeout=0",
                                        "-rss_limit_mb=0",
                                        "-malloc_limit_mb=0",
                                        "-verbosity=0",
                                        "-print_funcs=0",
                                        "-report_slow_units=1000000",
                                        "-exact_artifact_path=/dev/null"};
  for (const char* signal :
       {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
    arguments.push_back(fmt::format("-handle_{}=0", signal));
  }
  return arguments;
}

void run(const runner::FuzzJob& job) {
  // The code under test gets what the generator makes for the mutator.
  runner::FuzzJob watched = job;
  watched.generator = [&](Source& source) {
    const PoolEverything under_test(false);
    job.generator(source);
  };
  runner::Mutator own(watched, libfuzzer());
  mutator = &own;
  start_pooling();
  // Noting who allocates takes a tenth of the time. A finding's report comes from another worker.
  if (job.arguments.empty() && __asan::SetMallocContextSize != nullptr)
    __asan::SetMallocContextSize(0);
  std::vector<std::string> arguments =
      job.arguments.empty() ? fuzzer_arguments(job.seed) : job.arguments;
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
                                     .traits = trait_counters,
                                     .has_sanitizers = true};
  return fuzzer;
}

}  // namespace sf::drivers

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  using namespace sf::drivers;
  const PoolEverything not_under_test;
  const size_t written = write_input(mutator->mutate(as_text(data, size), max_size, seed), data);
  // An unchanged input still spends a run, so a generator that discards everything cannot spin.
  return written > 0 ? written : std::max<size_t>(size, 1);
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* first, size_t first_size,
                                            const uint8_t* second, size_t second_size, uint8_t* out,
                                            size_t max_size, unsigned seed) {
  using namespace sf::drivers;
  const PoolEverything not_under_test;
  return write_input(
      mutator->cross(as_text(first, first_size), as_text(second, second_size), max_size, seed),
      out);
}
// NOLINTEND(readability-identifier-naming)
