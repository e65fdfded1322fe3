// The options that several verbs share.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "fuzz/cli/options.h"
#include "fuzz/cli/syntax.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"
#include "fuzz/run/record.h"

namespace sf::cli {

[[noreturn]] inline void reject_value(std::string_view option, std::string_view text,
                                      std::string_view expected) {
  throw runner::InputError(fmt::format("{}: expected {}, found \"{}\"", option, expected, text));
}

/// Decimal digits alone.
inline uint64_t parse_count(std::string_view option, std::string_view text, uint64_t lo,
                            uint64_t hi) {
  uint64_t count = 0;
  text = engine::trimmed(text);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc() && end == text.end() && count >= lo && count <= hi) return count;
  reject_value(option, text, fmt::format("a whole number in {}..{}", lo, hi));
}

inline std::string parse_choice(std::string_view option, const std::string& text,
                                const std::vector<std::string>& choices) {
  if (std::ranges::count(choices, text) > 0) return text;
  reject_value(option, text, fmt::format("one of {}", fmt::join(choices, ", ")));
}

inline bool parse_switch(std::string_view option, std::string_view text) {
  const std::string word = engine::usual_spelling(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  reject_value(option, text, "true or false");
}

/// One verb's options.
class VerbParser {
 public:
  VerbParser(Syntax& parent, Options& options, Verb verb, const std::string& name,
             const std::string& help)
      : syntax_(parent.verbs.emplace_back(Syntax{.name = name, .help = help})), options_(options) {
    syntax_.finish = [&options, verb, name](const auto& arguments, const auto& given) {
      options.verb = verb;
      options.verb_name = name;
      options.arguments = arguments;
      options.given = given;
    };
  }

  OptionSyntax& option(std::string_view name) { return syntax_.option(name); }

  void arguments(const std::string& name, const std::string& help,
                 ArgumentSyntax::Count count = ArgumentSyntax::Count::any) {
    syntax_.arguments = {name, help, count};
  }

  void text(const std::string& name, const std::string& type, const std::string& help,
            const std::function<void(const std::string&)>& store) {
    const auto checked = [name, store](const std::string& value) {
      if (value.starts_with("--")) {
        throw runner::InputError(
            fmt::format("{}: expected a value, found the option {}", name, value));
      }
      store(value);
    };
    syntax_.options.push_back({.name = name, .value_name = type, .help = help, .store = checked});
  }

  void flag(const std::string& name, const std::string& help, const std::function<void()>& set) {
    const auto store = [name, set](const std::string& value) {
      if (parse_switch(name, value)) set();
    };
    syntax_.options.push_back({.name = name, .help = help, .store = store, .implied = "true"});
  }

  void flag(const std::string& name, const std::string& help, bool& value) {
    const auto store = [name, &value](const std::string& word) {
      value = parse_switch(name, word);
    };
    syntax_.options.push_back({.name = name, .help = help, .store = store, .implied = "true"});
  }

  void add_compute_sanitizer() {
    text("--compute-sanitizer", "",
         "Run on the GPU under NVIDIA's memcheck, or under =racecheck, =initcheck or =synccheck",
         [&to = options_](const auto& tool) {
           to.compute_sanitizer = parse_choice("--compute-sanitizer", tool,
                                               {"memcheck", "racecheck", "initcheck", "synccheck"});
         });
    option("--compute-sanitizer").implied = "memcheck";
  }

  void add_device() {
    Options& to = options_;
    text("--device", "cpu|cuda|simt",
         "Where tensors live; simt runs CUDA kernels on the CPU (default: cpu)",
         [&to](const auto& name) { to.settings.device = runner::device_named(name, "--device"); });
  }

  void add_case_options() {
    Options& to = options_;
    add_device();
    text("--timeout", "DURATION",
         fmt::format("The limit for one case (default: {:g}s)", to.settings.timeout.count()),
         [&to](const auto& value) { to.settings.timeout = parse_duration("--timeout", value); });
    text("--memory", "SIZE",
         fmt::format("The limit for one worker (default: {}G)", to.settings.memory_limit >> 30),
         [&to](const auto& value) { to.settings.memory_limit = parse_bytes("--memory", value); });
    text("--corpus", "DIR", "The folder of kept cases and known faults",
         [&to](const auto& folder) { to.corpus = folder; });
  }

  void add_explaining() {
    Options& to = options_;
    text("--explain-time", "DURATION",
         "The most time to explain each finding (default: a budget of calls)",
         [&to](const auto& value) {
           to.settings.explain_time = parse_duration("--explain-time", value, /*may_be_zero=*/true);
         });
    flag("--no-explain", "Give no rule and no operator",
         [&to] { to.settings.explain_time = runner::Seconds(0); });
  }

  void add_property() {
    text("--property", "ID", "For a crash file of libFuzzer's that does not name its property",
         [&to = options_](const auto& id) { to.property = id; });
  }

  void add_report_files() {
    Options& to = options_;
    text("--json", "FILE|-", "Also write the results as JSON",
         [&to](const auto& file) { to.json = file; });
    text("--junit", "FILE", "Also write the results as JUnit XML",
         [&to](const auto& file) { to.junit = file; });
  }

  void add_outputs(const std::string& folder = "out") {
    text("--out", "DIR", fmt::format("The folder for findings and reports (default: {})", folder),
         [&to = options_](const auto& path) {
           if (path.empty()) throw runner::InputError("--out: expected a folder, found nothing");
           to.settings.out = path;
         });
    syntax_.set_defaults = [&to = options_, folder] { to.settings.out = folder; };
    add_report_files();
  }

  void add_night(const std::string& help) {
    text("--night", "NAME", help, [&to = options_](const auto& name) {
      if (!runner::is_night_name(name)) {
        throw runner::InputError(fmt::format(
            "--night: expected up to 64 letters, digits, dots, - and _, found \"{}\"", name));
      }
      to.night = name;
    });
  }

  void add_shard() {
    text("--shard", "I/N", "Do the I-th of N parts, from 1/N to N/N; `merge` joins them",
         [&to = options_](const auto& value) {
           const size_t slash = value.find('/');
           if (slash == std::string::npos) reject_value("--shard", value, "I/N, such as 1/4");
           const uint64_t count =
               parse_count("--shard, after the /", value.substr(slash + 1), 1, runner::most_shards);
           to.shard = {static_cast<int>(
                           parse_count("--shard, before the /", value.substr(0, slash), 1, count)),
                       static_cast<int>(count)};
         });
  }

  void add_search_options(const std::string& folder) {
    Options& to = options_;
    arguments("PATTERN", "An id prefix or a glob (default: every property)");
    add_case_options();
    add_outputs(folder);
    add_shard();
    add_explaining();
    text("--time", "DURATION", "Time for the whole search, such as 90s or 8h",
         [&to](const auto& value) { to.settings.time = parse_duration("--time", value); });
    add_seed_and_jobs();
  }

  void add_seed_and_jobs() {
    Options& to = options_;
    text("--seed", "N", "The seed of the search (default: 0)", [&to](const auto& value) {
      to.settings.seed = parse_count("--seed", value, 0, std::numeric_limits<uint64_t>::max());
    });
    text("--jobs", "N", "Workers that search at once (default: one a core; on a GPU at most 4)",
         [&to](const auto& value) {
           to.settings.jobs = static_cast<int>(parse_count("--jobs", value, 1, 1024));
         });
  }

  /// For verbs that search nothing, so that a script can give every verb the same options.
  void tolerate_seed_and_jobs() {
    add_seed_and_jobs();
    for (const char* name : {"--seed", "--jobs"}) option(name).help = "Has no effect on this verb";
  }

  void add_limits(int64_t default_cases) {
    text("--cases", "N",
         fmt::format("Cases for each property (default: up to {}; no limit with --time)",
                     default_cases),
         [&to = options_](const auto& value) {
           to.settings.cases =
               static_cast<int64_t>(parse_count("--cases", value, 1, uint64_t{1} << 60));
         });
    flag("--fail-fast", "End the run at the first new finding", options_.settings.fail_fast);
  }

 private:
  Syntax& syntax_;
  Options& options_;
};

}  // namespace sf::cli
