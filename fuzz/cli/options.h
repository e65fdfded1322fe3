// The command line, parsed: docs/command-line.md.
#pragma once

#include <cstdio>
#include <set>

#include "fuzz/report/text.h"
#include "fuzz/run/run.h"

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

struct Options {
  Verb verb = Verb::list;
  std::string verb_name;
  /// Patterns or paths, as the verb takes.
  std::vector<std::string> arguments;
  runner::Settings settings;
  runner::Shard shard;
  /// The names of the options that the command line has, such as "--device".
  std::set<std::string> given;
  std::optional<std::string> corpus;
  std::string json;
  std::string junit;
  /// Of a crash file that does not name its own.
  std::string property;
  /// For `check` and `replay`: the tool of NVIDIA's to run under, if any.
  std::string compute_sanitizer;

  /// For `repro`; empty for the program's own.
  std::string language;
  bool issue = false;

  /// For `replay`.
  bool strict = false;

  // For `nightly`.
  std::string night;
  bool no_benchmarks = false;

  // For `corpus add`.
  std::optional<std::string> when;
  std::optional<std::string> note;
  std::string name;
  std::string like;
  std::string fingerprint;
  std::string statement;
  bool expect_pass = false;
  bool with_rule = false;

  bool has(const std::string& option) const { return given.contains(option); }
  report::TextStyle text_style() const;
  /// Standard error when the JSON takes standard output.
  std::FILE* text_out() const { return json == "-" ? stderr : stdout; }
};

bool is_verb(const std::string& word);

/// `settings` has the defaults. Gives nothing if it has printed the help instead. Throws
/// InputError.
std::optional<Options> parse_options(const std::vector<std::string>& words,
                                     const runner::Settings& settings);

/// Those of `--json` and `--junit`, so that a run that is killed leaves no earlier results on show.
void remove_requested_files(const Options& options);

// Both throw InputError, which starts with `option`.
/// "250ms", "90s", "1.5h", "1h30m"; a bare number is seconds.
runner::Seconds parse_duration(std::string_view option, std::string_view text,
                               bool may_be_zero = false);
/// "512M", "4G", "4GiB", in powers of 1024.
int64_t parse_bytes(std::string_view option, std::string_view text);

}  // namespace sf::cli
