// The command line, parsed: docs/command-line.md.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/cli/shard.h"
#include "fuzz/workers/settings.h"

namespace sf::cli {

enum class Verb : uint8_t {
  list,
  check,
  fuzz,
  replay,
  shrink,
  explain,
  repro,
  corpus_add,
  nightly,
  merge,
  report
};

inline constexpr int64_t default_check_cases = 1000;
inline constexpr int64_t default_fuzz_cases = 2000;

/// For the verb `explain`, which is asked for nothing else.
inline constexpr int thorough_explain_seconds = 30;

struct Options {
  Verb verb = Verb::list;
  std::string verb_name;
  /// Patterns or paths, as the verb takes.
  std::vector<std::string> arguments;
  runner::Settings settings;
  bool is_device_given = false;
  Shard shard;
  bool fail_fast = false;
  std::optional<int64_t> cases;
  std::optional<runner::Seconds> time;
  std::optional<runner::Seconds> explain_time;
  std::optional<std::string> corpus;
  std::string out;
  std::string json;
  std::string junit;
  /// Of a crash file that does not name its own.
  std::string property;
  /// For `check` and `replay`: the tool of NVIDIA's to run under, if any.
  std::string compute_sanitizer;

  /// For `repro`; empty for the program's own.
  std::string language;

  // For `nightly`, which gives `lane` to the child that is to work on that device.
  std::string night;
  std::string lane;
  bool no_benchmarks = false;

  // For `corpus add`.
  std::optional<std::string> when;
  std::optional<std::string> note;
  std::string name;
  std::string fingerprint;
  std::string statement;
  bool expect_pass = false;

  /// Standard error when the JSON takes standard output.
  std::FILE* text_out() const { return json == "-" ? stderr : stdout; }
};

bool is_verb(const std::string& word);

/// Gives nothing if it has printed the help instead. Throws runner::InputError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace sf::cli
