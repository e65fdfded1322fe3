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

/// The corpus's own file for the case if it has one, so that adding again updates it.
fs::path place_in_corpus(const Invocation& invocation, const runner::CaseFile& file,
                         const Corpus& corpus) {
  const auto is_same_case = [&](const runner::CaseFile& kept) {
    return kept.property == file.property && hash_of(kept.tree) == hash_of(file.tree);
  };
  const std::string& name = invocation.options.name;
  const auto same = std::ranges::find_if(corpus, [&](const runner::CaseFile& kept) {
    return is_same_case(kept) || fs::equivalent(kept.path, file.path);
  });
  if (same != corpus.end() && name.empty()) return same->path;
  fs::path path = runner::corpus_path(invocation.corpus().front(), file, name);
  if (fs::exists(path) && !fs::equivalent(path, file.path) &&
      !is_same_case(runner::read_case_file(path))) {
    throw InputError(path.string() + " holds another case; give this one another --name");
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

void offer_rule(runner::CaseRunner& cases, const runner::CaseFile& file) {
  if (expects_slow_failure(file)) return;
  const engine::Case item = build_stored(cases, file).item;
  runner::Finding finding{.failure = cases.run(item.tree).failure};
  runner::RunHistory history;
  add_explanation(cases, item, finding, history);
  if (finding.explanation.rule.empty()) return;
  fmt::print("  It {}. To keep that, add it again with\n    --when {}\n",
             runner::rule_text(finding.explanation), runner::shell_word(finding.explanation.rule));
}

void add_case(const Invocation& invocation, const Corpus& corpus, runner::CaseRunner& cases,
              const runner::CaseFile& given) {
  const Options& options = invocation.options;
  runner::CaseFile file = as_corpus_case(cases, annotated(given, options));
  if (options.expect_pass) file.expects_failure = false;
  if (!file.expects_failure && options.when) {
    throw InputError(given.path + ": --when is for a known fault, and this case is to pass");
  }
  if (!file.expects_failure) file.when.clear();
  const fs::path path = place_in_corpus(invocation, file, corpus);
  const bool existed = fs::exists(path);
  if (existed) carry_over(runner::read_case_file(path), file, options);
  runner::write_file(path, to_text(file));
  fmt::print("{} {} as {}\n", existed ? "updated" : "added", runner::printable(path.string()),
             file.expects_failure ? "a known fault" : "a case that must pass");
  warn_of_surprises(given, file);
  if (file.expects_failure && file.when.empty()) offer_rule(cases, file);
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
  if (!options.name.empty() && (files.size() > 1 || options.name.find('/') != std::string::npos)) {
    throw InputError("--name: expected a plain file name, for one case");
  }
  // The folder may not be there yet.
  const Corpus corpus =
      fs::is_directory(invocation.corpus().front()) ? read_corpus(invocation) : Corpus();
  for (const runner::CaseFile& given : files) {
    with_cases(invocation.program.properties(), invocation.run_options(), given.property,
               [&](runner::CaseRunner& cases) { add_case(invocation, corpus, cases, given); });
  }
}

}  // namespace sf::cli
