// What a search found. The terminal, the run's folder, GoogleTest and Python all present these.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/corpus/expectation.h"
#include "fuzz/explain/explain.h"
#include "fuzz/property/features.h"

namespace sf::runner {

/// What a search had spent when it met a failure.
struct Effort {
  int64_t calls = 0;
  double seconds = 0;
};

struct Finding {
  Failure failure;
  std::string fingerprint;
  /// See statement_of. Empty until it is confirmed.
  std::string statement;
  /// Equal when property, fingerprint and case are.
  std::string identity;
  /// The case, as a case file holds it.
  engine::Node tree;
  engine::Dims dims;
  Shown shown;
  /// See Settings::keeps_inputs.
  Inputs inputs;
  /// The share of fresh workers in which it recurred.
  double rate = 1;
  /// The corpus case that makes it known.
  std::optional<KnownFault> known;

  Effort to_find;
  /// False while its shrink has not ended. It is then not confirmed either.
  bool is_shrunk = true;
  int64_t calls_to_shrink = 0;
  /// The case as it was found; no rows if shrinking changed nothing.
  Shown before_shrinking;
  bool shrink_ran_out_of_time = false;

  explain::Explanation explanation;
  /// The operator to blame; empty if none stands out.
  std::string op;

  /// Where it is stored, and whether that is in the run's folder, with which it moves.
  std::string file;
  bool is_in_folder = false;
  /// Those that a replay needs to fail as the run did, each after a space.
  std::string replay_options;
  /// For one that was read from a run's folder, which keeps its `rows_of` and not all the above.
  Rows recorded_rows;
};

/// Of one property on one device, or in a replay of one case file.
struct Result {
  std::string id;
  std::string device;
  /// The case file that was replayed; empty for a search.
  std::string file;
  Status status = Status::pass;
  /// Why it was skipped, is stale, is an error or stopped early.
  std::string reason;
  /// About kept cases whose files need a look. Each starts with the path.
  std::vector<std::string> warnings;
  /// Which limits the very large cases passed, and what ruled out the next; empty if none was
  /// tried.
  std::vector<std::string> very_large;
  /// Those that were checked. The discarded ones are not among them.
  int64_t cases = 0;
  int64_t discarded = 0;
  double seconds = 0;
  /// What a fuzzer has reached.
  int64_t branches = 0;
  int64_t traits = 0;
  std::vector<Finding> findings;
  FeatureTally features;
  /// The input of a case that was fixed.
  Shown shown;
};

/// The most urgent of their statuses.
Status status_of(const std::vector<Result>& results);

/// For the result of a case file: its reason, which then starts with that file.
std::string reason_with_file(const Result& result);

/// "1 case", "2 properties"
std::string counted(int64_t count, std::string_view thing);
/// Such as "wrong result, no exception".
std::string symptom_text(const Failure& failure);
/// Empty if there is no rule.
std::string rule_text(const explain::Explanation& explanation);
/// The input, the error and how it was found.
Rows rows_of(const Finding& finding);

}  // namespace sf::runner
