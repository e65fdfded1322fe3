// What happens to a failure once it is shrunk: it is confirmed, saved and explained.
#pragma once

#include <exception>
#include <map>

#include "fuzz/corpus/corpus.h"
#include "fuzz/search/result.h"
#include "fuzz/workers/case_runner.h"

namespace sf::runner {

/// What the searches of one run know of each other's findings.
struct RunHistory {
  Seconds spent_shrinking{};
  Seconds spent_explaining{};
  /// The property that reported each exception, by a hash of its target, symptom and place.
  std::map<uint64_t, std::string> reported_under;
  /// The first error in saving a finding. It waits, so that the finding is at least seen.
  std::exception_ptr save_error;
};

/// As it was met, with no further run.
Finding finding_of(CaseRunner& cases, const engine::Case& item, const Failure& failure);

/// With the rate at which it recurs in fresh workers.
Finding confirm(CaseRunner& cases, const engine::Case& item, const Failure& failure,
                const KnownFault* known = nullptr);

/// Writes its case file in Settings::out, if there is such a folder, and sets its `file`.
void save(const CaseRunner& cases, Finding& finding, RunHistory& history);
/// Whether `save` wrote this file for a finding that did not always recur.
bool is_flaky(const CaseFile& file);

/// Adds the operator, the rule and the nearest pass, within a budget of calls.
void add_explanation(CaseRunner& cases, const engine::Case& item, Finding& finding,
                     RunHistory& history);

/// See Finding::replay_options.
std::string replay_options(const Settings& settings);

}  // namespace sf::runner
