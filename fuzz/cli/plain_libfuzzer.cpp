// The sanitizer build as an ordinary libFuzzer program, for one property: docs/fuzzing.md.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <map>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/known.h"
#include "fuzz/engine/bytes.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/registry.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/report/text.h"
#include "fuzz/search/kept_cases.h"
#include "fuzz/workers/coverage.h"
#include "fuzz/workers/tester.h"

namespace sf::cli {
namespace {

namespace fs = std::filesystem;
using runner::InputError;

/// By this ending ClusterFuzzLite knows a fuzzer, which it runs with no option of ours.
constexpr std::string_view name_ending = "_fuzzer";

std::string property_in_name(const fs::path& program) {
  const std::string name = program.filename();
  for (const Property& property : runner::registered_properties()) {
    std::string dashed = property.id;
    std::ranges::replace(dashed, '/', '-');
    if (dashed.append(name_ending) == name) return property.id;
  }
  throw InputError(fmt::format(
      "no property is called {}; name the program for an id, with - for /, or give --property=ID",
      name));
}

/// libFuzzer ignores what starts with two dashes, and passes it on to the processes that it starts.
std::map<std::string, std::string> own_options(const std::vector<std::string>& words,
                                               const Program& program) {
  std::map<std::string, std::string> options = {{"--property", ""},
                                                {"--device", program.has_simt ? "simt" : "cpu"},
                                                {"--corpus", program.corpus.front()}};
  for (const std::string& word : words) {
    if (!word.starts_with("--") || word == "--") continue;
    const size_t equals = word.find('=');
    const auto option = options.find(word.substr(0, equals));
    if (option == options.end() || equals == std::string::npos) {
      throw InputError(word +
                       ": beside libFuzzer's flags there are only --property=ID, "
                       "--device=NAME and --corpus=DIR");
    }
    option->second = word.substr(equals + 1);
    if (option->first == "--corpus" && !fs::is_directory(option->second)) {
      throw InputError("--corpus: there is no folder " + option->second);
    }
  }
  if (const std::string& device = options["--device"];
      device != "cuda" && device != (program.has_simt ? "simt" : "cpu")) {
    throw InputError("--device: expected cpu or cuda, or simt for the program that ends in -simt");
  }
  if (options["--property"].empty()) options["--property"] = property_in_name(words.front());
  return options;
}

/// Those of the property, and the known faults of its target.
runner::Corpus kept_cases_for(const std::string& property, const std::string& folder) {
  runner::Corpus files = fs::is_directory(folder) ? runner::read_cases(folder) : runner::Corpus();
  std::erase_if(files, [&](const runner::CaseFile& file) {
    return file.property != property &&
           !(file.expects_failure &&
             runner::target_of(file.property) == runner::target_of(property));
  });
  return files;
}

/// In workers, since one may crash. It prints those that stop the run.
ExitStatus replay_kept_cases(const std::string& property, runner::RunOptions options) {
  // libFuzzer starts this program many times, and a known hang would cost a timeout each time.
  std::erase_if(*options.replay, [&](const runner::CaseFile& file) {
    return file.property != property || expects_slow_failure(file);
  });
  runner::Listener silent;
  const runner::RunResult replayed = runner::run(runner::registered_properties(), options, silent);
  report::ResultWriter writer({});
  for (const runner::Result& result : replayed.results) {
    if (exit_status_of(result.status) != nothing_new) fmt::print(stderr, "{}", writer.text(result));
  }
  return exit_status_of(replayed.status());
}

void warn_if_foreign(std::string_view input, const std::string& property) {
  static bool has_warned = false;
  const std::string_view named = engine::property_of_fuzz_input(input);
  if (named.empty() || named == property || std::exchange(has_warned, true)) return;
  fmt::print(stderr, "shapefuzz: an input was made for {}, and is another case here\n",
             runner::printable(engine::excerpt(named)));
}

/// A run that checks nothing is not a pass. It has no end at which to say so, so its start decides.
void exit_if_unchecked(const runner::Verdict& verdict) {
  constexpr int64_t cases_judged = 1000;
  static runner::UncheckedCounts counts;
  static int64_t cases = 0;
  static int64_t accepted = 0;
  std::string reason = runner::refusal_in(verdict.unchecked).value_or("");
  if (reason.empty() && cases < cases_judged) {
    const bool is_accepted = verdict.outcome != runner::Outcome::discard;
    counts.add(is_accepted, verdict.unchecked);
    accepted += is_accepted ? 1 : 0;
    if (++cases == cases_judged) reason = counts.shortfall(accepted, cases - accepted);
  }
  if (reason.empty()) return;
  fmt::print(stderr, "shapefuzz: {}\n", reason);
  std::_Exit(could_not_run);
}

}  // namespace

bool is_plain_libfuzzer_call(const std::vector<std::string>& words) {
  if (words[0].ends_with(name_ending)) return true;
  const auto is_ours = [](std::string_view word) { return word.starts_with("--property"); };
  return words.size() > 1 && !is_verb(words[1]) &&
         std::any_of(words.begin() + 1, words.end(), is_ours);
}

ExitStatus run_plain_libfuzzer(const std::vector<std::string>& words, const Program& program) {
  const runner::Fuzzer* fuzzer = program.settings.fuzzer;
  if (fuzzer == nullptr || program.is_python()) {
    throw InputError(
        "libFuzzer's command line is for this program's sanitizer build, which ends in -fuzz");
  }
  std::map<std::string, std::string> options = own_options(words, program);
  const Property& property = runner::find_property(program.properties(), options["--property"]);
  const runner::RunOptions run{
      .settings = {.device = runner::device_named(options["--device"]), .fuzzer = fuzzer},
      .replay = kept_cases_for(property.id, options["--corpus"])};
  if (const ExitStatus status = replay_kept_cases(property.id, run); status != nothing_new)
    return status;
  runner::KnownFaults known(property.id, {});
  with_cases(program.properties(), run, property.id,
             [&](runner::CaseRunner& cases) { known = known_faults(cases, *run.replay); });
  runner::open_device(run.settings.device);
  runner::TraitCounters traits(*fuzzer);

  std::unique_ptr<detail::Trial> trial;
  const engine::Generator generator = runner::generator_of(property, trial);
  const auto test = [&](std::string_view input, const engine::Case* /*made*/) {
    // libFuzzer's own first inputs would make crash files that name no property.
    if (input.size() < 2) {
      exit_if_unchecked({.outcome = runner::Outcome::discard});
      return true;
    }
    warn_if_foreign(input, property.id);
    const std::optional<engine::Case> item = runner::case_from_fuzz_input(generator, input);
    runner::Verdict verdict{.outcome = runner::Outcome::discard};
    if (item) {
      traits.start_case();
      verdict = runner::judge(std::move(trial));
      traits.end_case();
    }
    exit_if_unchecked(verdict);
    if (verdict.outcome != runner::Outcome::fail) return verdict.outcome == runner::Outcome::pass;
    if (!verdict.spoils_worker && known.covering(verdict.failure, item->dims) != nullptr)
      return false;
    fmt::print(stderr, "FAIL  {}  {}\n{}\nGive the crash file to `shapefuzz shrink`.\n",
               property.id, runner::printable(runner::symptom_text(verdict.failure)),
               runner::printable(verdict.failure.message));
    std::abort();
  };
  fuzzer->run({.property = property.id, .generator = generator, .test = test, .arguments = words});
  return could_not_run;
}

}  // namespace sf::cli
