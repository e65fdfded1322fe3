// `corpus add`.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <regex>

#include "fuzz/cli/verbs.h"
#include "fuzz/corpus/corpus.h"
#include "fuzz/corpus/escape.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"
#include "fuzz/search/kept_cases.h"

namespace sf::cli {
namespace {

namespace fs = std::filesystem;
using runner::Corpus;
using runner::InputError;

runner::CaseFile annotated(runner::CaseFile file, const Options& options) {
  file.when = options.when.value_or(file.when);
  file.note = options.note.value_or(file.note);
  // Through the reader, which checks the new fields as it would in a file.
  std::ignore = runner::parse_case_file(to_text(file), file.path);
  return file;
}

bool is_same_case(const runner::CaseFile& one, const runner::CaseFile& other) {
  return one.property == other.property && hash_of(one.tree) == hash_of(other.tree);
}

bool may_hold(const fs::path& path, const runner::CaseFile& file) {
  return !fs::exists(path) || fs::equivalent(path, file.path) ||
         is_same_case(runner::read_case_file(path), file);
}

/// FIRST--words.json, with the words of the property's id.
fs::path further_case_path(const fs::path& first, const runner::CaseFile& file) {
  static const std::regex unneeded("^[^/]*/(test_)?|/holds$");
  std::string words = std::regex_replace(file.property, unneeded, "");
  std::ranges::replace_if(words, [](char letter) { return letter == '/' || letter == '_'; }, '-');
  const std::string stem = first.stem();
  const std::string start = first.parent_path() / (stem.substr(0, stem.find("--")) + "--" + words);
  return start + (may_hold(start + ".json", file) ? "" : "-" + identity_of(file)) + ".json";
}

/// The corpus's own file for the case if it has one, so that adding again updates it. `first` is
/// the first case of the same fault, if there is one.
fs::path place_in_corpus(const Invocation& invocation, const runner::CaseFile& file,
                         const Corpus& corpus, const fs::path& first) {
  const std::string& name = invocation.options.name;
  const auto same = std::ranges::find_if(corpus, [&](const runner::CaseFile& kept) {
    return is_same_case(kept, file) || fs::equivalent(kept.path, file.path);
  });
  if (same != corpus.end() && (name.empty() || !first.empty())) return same->path;
  const fs::path folder = invocation.corpus().front();
  fs::path path = fs::path(name).has_parent_path() ? folder / (name + ".json")
                                                   : runner::corpus_path(folder, file, name);
  if (!first.empty()) path = may_hold(first, file) ? first : further_case_path(first, file);
  if (!may_hold(path, file)) {
    throw InputError(path.string() + " holds another case; give this one another --name, or " +
                     "keep it --like that one");
  }
  return path;
}

/// What was typed into the kept file stays, unless the new one or an option replaces it.
void carry_over(const runner::CaseFile& kept, runner::CaseFile& file, const Options& options) {
  if (file.note.empty() && !options.note) file.note = kept.note;
  const bool is_same_fault = file.expects_failure && file.fingerprint == kept.fingerprint;
  if (is_same_fault && file.when.empty() && !options.when) file.when = kept.when;
  if (file.requirements.empty()) file.requirements = kept.requirements;
}

void warn_of_surprises(const runner::CaseFile& given, const runner::CaseFile& kept) {
  if (kept.expects_failure && kept.when.empty()) {
    fmt::print("  Without --when, it covers only the failures that shrink to this case.\n");
  }
  if (!given.fingerprint.empty() && kept.fingerprint.empty()) {
    fmt::print(
        "  It failed once and passes now. For a hang or a memory fault, give the --timeout or "
        "--memory that found it.\n");
  }
}

explain::Explanation explanation_of(runner::CaseRunner& cases, const runner::CaseFile& file) {
  if (expects_slow_failure(file)) return {};
  const engine::Case item = build_stored(cases, file).item;
  runner::Finding finding{.failure = cases.run(item.tree).failure};
  runner::RunHistory history;
  add_explanation(cases, item, finding, history);
  return finding.explanation;
}

/// Empty if there is no rule, or if the sizes say nothing of a fault that only some values show.
std::string condition_of(const explain::Explanation& explanation) {
  if (!explanation.always_fails) return explanation.rule;
  return explanation.needs_values || explanation.needs_layouts ? "" : "True";
}

/// Returns where it is kept.
fs::path add_case(const Invocation& invocation, const Corpus& corpus, runner::CaseRunner& cases,
                  const runner::CaseFile& given, const fs::path& first) {
  const Options& options = invocation.options;
  runner::CaseFile file = as_corpus_case(cases, annotated(given, options));
  if (options.expect_pass) file.expects_failure = false;
  if (!file.expects_failure && options.when) {
    throw InputError(given.path + ": --when is for a known fault, and this case is to pass");
  }
  if (!file.expects_failure) file.when.clear();
  fs::path path = place_in_corpus(invocation, file, corpus, first);
  const bool existed = fs::exists(path);
  if (existed) carry_over(runner::read_case_file(path), file, options);
  if (!first.empty() && file.note.empty() && !options.note)
    file.note = runner::read_case_file(first).note;
  // Before it is explained, which may take long.
  runner::write_file(path, to_text(file));
  fmt::print("{} {} as {}\n", existed ? "updated" : "added", runner::printable(path.string()),
             file.expects_failure ? "a known fault" : "a case that must pass");
  if (!file.expects_failure || !file.when.empty()) {
    warn_of_surprises(given, file);
    return path;
  }
  const explain::Explanation explanation = explanation_of(cases, file);
  const std::string condition = condition_of(explanation);
  if (options.with_rule && !condition.empty()) {
    file.when = condition;
    runner::write_file(path, to_text(file));
    fmt::print("  It {}, and is known there.\n", runner::rule_text(explanation));
    return path;
  }
  warn_of_surprises(given, file);
  if (!condition.empty()) {
    fmt::print("  It {}. To keep that, add it again with\n    --when {}\n",
               runner::rule_text(explanation), runner::shell_word(condition));
  } else if (options.with_rule) {
    fmt::print("  No rule over its dims was found.\n");
  }
  return path;
}

void record_fingerprint(const Options& options) {
  if (!std::regex_match(options.fingerprint, std::regex("v1-[0-9a-f]{16}"))) {
    throw InputError("--fingerprint: expected v1- and 16 hexadecimal digits, as a run prints it");
  }
  if (options.arguments.size() > 1) throw InputError("--fingerprint is for one case file");
  runner::CaseFile file = annotated(runner::read_case_file(options.arguments.front()), options);
  if (!file.expects_failure) {
    throw InputError(file.path + R"(: --fingerprint is for a known fault, with "expect": "fail")");
  }
  file.fingerprint = options.fingerprint;
  file.statement = options.statement;
  runner::write_file(file.path, to_text(file));
  fmt::print("updated {} as a known fault\n", runner::printable(file.path));
}

}  // namespace

void corpus_add(const Invocation& invocation) {
  const Options& options = invocation.options;
  if (!options.fingerprint.empty()) return record_fingerprint(options);
  const Corpus files = cases_to_run(invocation);
  const fs::path name = options.name;
  if (name.is_absolute() || std::ranges::count(name, "..") > 0 || options.name.ends_with('/'))
    throw InputError("--name: expected NAME or FOLDER/NAME, within the corpus");
  fs::path first = options.like;
  // The folder may not be there yet.
  const Corpus corpus =
      fs::is_directory(invocation.corpus().front()) ? read_corpus(invocation) : Corpus();
  // It may be a case of a test that this program does not have.
  const auto is_first = [&](const runner::CaseFile& kept) {
    std::error_code missing;
    return fs::equivalent(kept.path, first, missing);
  };
  if (options.has("--like") &&
      std::ranges::none_of(runner::read_corpus(invocation.corpus()), is_first))
    throw InputError(fmt::format("--like: {} is not a case of the corpus", options.like));
  for (const runner::CaseFile& given : files) {
    with_cases(invocation.program.properties(), invocation.run_options(), given.property,
               [&](runner::CaseRunner& cases) {
                 const fs::path path = add_case(invocation, corpus, cases, given, first);
                 if (first.empty() && !name.empty()) first = path;
               });
  }
}

}  // namespace sf::cli
