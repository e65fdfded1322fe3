#include "fuzz/cli/options.h"

#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "fuzz/cli/verb_parser.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"
#include "fuzz/engine/text.h"
#include "fuzz/property/errors.h"

namespace sf::cli {
namespace {

using Count = ArgumentSyntax::Count;

/// The sum of numbers that each have a unit; NaN if the text is anything else. Only a lone number
/// may have the empty unit.
double sum_of(std::string_view typed, const std::map<std::string, double>& units) {
  const std::string text(engine::trimmed(typed).substr(0, 100));
  const std::regex amount(R"((\d+\.?\d*|\.\d+)([^\d.]*))");
  double total = text.empty() ? NAN : 0;
  for (auto rest = text.begin(); rest != text.end();) {
    std::smatch match;
    if (!std::regex_search(rest, text.end(), match, amount, std::regex_constants::match_continuous))
      return NAN;
    const auto unit = units.find(engine::usual_spelling(match.str(2)));
    if (unit == units.end() || (unit->first.empty() && match.str() != text)) return NAN;
    double number = 0;
    std::from_chars(&*rest, &*rest + match.length(1), number);
    total += number * unit->second;
    rest = match[0].second;
  }
  return total;
}

void add_corpus_verbs(Syntax& app, Options& options) {
  Syntax& corpus =
      app.verbs.emplace_back(Syntax{.name = "corpus", .help = "Keep cases: `corpus add FILE...`"});
  VerbParser add(corpus, options, Verb::corpus_add, "add",
                 "Keep a case: as a known fault if it fails now, else as a regression test");
  add.arguments("FILE", "A finding, or a typed case", Count::one_or_more);
  add.add_case_options();
  add.add_property();
  add.add_explaining();
  add.text("--when", "EXPRESSION", "Which failures it makes known, such as 'B == 3'",
           [&](const auto& text) { options.when = text; });
  add.text("--note", "TEXT", "What a reader should know",
           [&](const auto& text) { options.note = text; });
  add.flag("--with-rule", "Take the rule that explains the failure for its `when`",
           options.with_rule);
  add.option("--with-rule").excludes = {"--when", "--expect-pass", "--no-explain"};
  add.text("--name", "NAME", "The file's name without .json, or FOLDER/NAME within the corpus",
           [&](const auto& text) { options.name = text; });
  add.text("--like", "KEPT", "Keep them beside this case, as further cases of its fault",
           [&](const auto& text) { options.like = text; });
  add.option("--like").excludes = {"--name"};
  add.text("--fingerprint", "HASH", "Record this in a known fault's own file, and run nothing",
           [&](const auto& text) { options.fingerprint = text; });
  add.text("--statement", "TEXT", "With --fingerprint: the statement at which it fails",
           [&](const auto& text) { options.statement = text; });
  add.option("--statement").needs = {"--fingerprint"};
  add.flag("--expect-pass", "Keep a failing case as a test that must come to pass",
           options.expect_pass);
  add.option("--fingerprint").excludes = {"--name", "--like", "--with-rule", "--expect-pass"};
}

void add_nightly_verbs(Syntax& app, Options& options) {
  VerbParser nightly(app, options, Verb::nightly, "nightly",
                     "Replay, fuzz on every device, benchmark and report, unattended");
  nightly.add_search_options("out/nightly");
  nightly.option("--time").is_required = true;
  nightly.option("--device").help = "Only this one (default: all that there are)";
  nightly.add_night("What the shards of one night share (default: the date)");
  nightly.flag("--no-benchmarks", "Leave out the kernel benchmarks", options.no_benchmarks);
  // For the program that `nightly` starts to work on one device.
  nightly.text("--night-device", "", "",
               [&](const auto& name) { options.settings.device = runner::device_named(name); });

  VerbParser merge(app, options, Verb::merge, "merge", "Join the folders of shards in one report");
  merge.arguments("DIR", "The --out of a shard, of a whole run or of a merge", Count::one_or_more);
  merge.add_outputs("out/merged");
  merge.add_night("A shard of any other night counts as missing (default: the last)");

  VerbParser report(app, options, Verb::report, "report",
                    "Write the report of a folder's last run");
  report.arguments("DIR", "The --out of a run or of a merge", Count::one);
  report.add_report_files();
}

void add_single_case_verbs(Syntax& app, Options& options) {
  VerbParser shrink(app, options, Verb::shrink, "shrink",
                    "Shrink one failing case, found or typed");
  VerbParser explain(app, options, Verb::explain, "explain",
                     "Shrink one failing case, and say when it fails and in which operator");
  VerbParser repro(app, options, Verb::repro, "repro",
                   "Print a program that builds a case's inputs with torch alone");
  for (VerbParser* verb : {&shrink, &explain, &repro}) {
    verb->arguments("FILE", "A case file", Count::one);
    verb->add_case_options();
    verb->add_property();
  }
  for (VerbParser* verb : {&shrink, &explain}) {
    verb->add_outputs();
    verb->tolerate_seed_and_jobs();
  }
  shrink.add_explaining();
  explain.add_explaining();
  repro.text("--language", "cpp|python", "Default: that of the property", [&](const auto& name) {
    options.language = parse_choice("--language", name, {"cpp", "python"});
  });
  repro.flag("--issue", "Print a report in Markdown, to paste into a library's tracker",
             options.issue);
  repro.add_explaining();
  for (const char* name : {"--explain-time", "--no-explain"})
    repro.option(name).needs = {"--issue"};
}

void add_verbs(Syntax& app, Options& options) {
  VerbParser list(app, options, Verb::list, "list", "List property ids");
  list.arguments("PATTERN", "An id prefix or a glob");
  list.add_device();

  VerbParser check(app, options, Verb::check, "check", "Search at random, and shrink what fails");
  check.add_search_options("out");
  check.add_limits(runner::default_check_cases);
  check.flag("--stats", "Show how often each feature was drawn", options.settings.count_features);
  check.add_compute_sanitizer();

  VerbParser fuzz(app, options, Verb::fuzz, "fuzz",
                  "Search where coverage leads; in C++, under sanitizers");
  fuzz.add_search_options("out");
  fuzz.add_limits(runner::default_fuzz_cases);

  VerbParser replay(app, options, Verb::replay, "replay", "Run case files");
  replay.arguments("PATH", "A case file or a folder of them (default: the corpus)");
  replay.add_case_options();
  replay.add_property();
  replay.add_outputs();
  replay.add_shard();
  replay.tolerate_seed_and_jobs();
  replay.add_compute_sanitizer();
  replay.flag("--strict", "Also fail if a known fault passes, or a case is not run",
              options.strict);

  add_single_case_verbs(app, options);
  add_corpus_verbs(app, options);
  add_nightly_verbs(app, options);
}

}  // namespace

bool is_verb(const std::string& word) {
  Syntax app;
  Options unused;
  add_verbs(app, unused);
  return std::ranges::count(app.verb_names(), word) > 0;
}

std::optional<Options> parse_options(const std::vector<std::string>& words,
                                     const runner::Settings& settings) {
  Options options{.settings = settings};
  if (settings.command.empty()) options.settings.command = runner::shell_word(words[0]);
  options.settings.jobs = 0;
  Syntax app{
      .name = words[0],
      .help = "Finds the shapes that break tensor code, and shrinks each to the smallest.",
      .version = "shapefuzz " SHAPEFUZZ_VERSION,
      .footer =
          "Exit status: 0 nothing new, 1 a new finding, 2 bad usage or input, 3 could not run."};
  add_verbs(app, options);
  if (words.size() > 2 && words[1] == "corpus" && words[2] != "add" && !words[2].starts_with('-')) {
    throw runner::InputError(fmt::format(
        "no verb \"corpus {}\"; there is only \"corpus add\", and \"replay\" shows each kept case",
        words[2]));
  }
  if (const auto answer = parse_words(app, std::span(words).subspan(1))) {
    fmt::print("{}", *answer);
    return std::nullopt;
  }
  options.settings.explains_known = options.verb == Verb::explain;
  return options;
}

report::TextStyle Options::text_style() const {
  return {.program = settings.command,
          .replay_options = property.empty() ? "" : " --property " + runner::shell_word(property)};
}

void remove_requested_files(const Options& options) {
  if (options.json != "-") runner::remove_old_output(options.json);
  runner::remove_old_output(options.junit);
}

runner::Seconds parse_duration(std::string_view option, std::string_view text, bool may_be_zero) {
  std::map<std::string, double> units = {{"", 1},   {"ms", 1e-3}, {"s", 1},
                                         {"m", 60}, {"h", 3600},  {"d", 86400}};
  for (const std::string word : {"sec", "second", "min", "minute", "hr", "hour", "day"}) {
    units[word] = units[word + "s"] = units.at(word.substr(0, 1));
  }
  const double seconds = sum_of(text, units);
  if (!(seconds <= 365 * units["d"]))
    reject_value(option, text, "a duration within a year, such as 250ms, 90s, 10m or 8h");
  if (seconds == 0 && !may_be_zero) reject_value(option, text, "a duration above zero");
  return runner::Seconds(seconds);
}

int64_t parse_bytes(std::string_view option, std::string_view text) {
  const double bytes = sum_of(text, {{"m", 0x1p20},
                                     {"mb", 0x1p20},
                                     {"mib", 0x1p20},
                                     {"g", 0x1p30},
                                     {"gb", 0x1p30},
                                     {"gib", 0x1p30}});
  if (!(bytes >= 0x1p20 && bytes <= 0x1p60))
    reject_value(option, text, "a size with its unit, such as 512M or 4G");
  return static_cast<int64_t>(bytes);
}

}  // namespace sf::cli
