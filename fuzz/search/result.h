// What a run found.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/corpus/known.h"
#include "fuzz/engine/node.h"
#include "fuzz/explain/explain.h"
#include "fuzz/property/features.h"
#include "fuzz/property/trial.h"
#include "fuzz/search/status.h"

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
  engine::Case item;
  Shown shown;
  /// The share of fresh workers in which it recurred.
  double rate = 1;
  /// The corpus case that makes it known.
  std::optional<KnownFault> known;

  Effort to_find;
  /// False while its shrink has not ended. It is then not confirmed either.
  bool is_settled = true;
  int64_t calls_to_shrink = 0;
  /// The case as it was found; no rows if it was not shrunk.
  Shown before_shrinking;
  bool shrink_ran_out_of_time = false;
  explain::Explanation explanation;
  /// The operator to blame; empty if none stands out.
  std::string culprit;
  /// See Settings::keeps_inputs.
  Inputs inputs;
  /// Where it is stored.
  std::string file;
};

/// Of one property, or in a replay of one case file.
struct Result {
  std::string id;
  Status status = Status::pass;
  /// Those that were checked. The discarded ones are not among them.
  int64_t cases = 0;
  int64_t discarded = 0;
  double seconds = 0;
  /// What a fuzzer has reached.
  int64_t branches = 0;
  int64_t traits = 0;
  std::vector<Finding> findings;
  /// Why it was skipped, is stale, is an error or stopped early.
  std::string reason;
  /// About kept cases whose files need a look. Each starts with the path.
  std::vector<std::string> warnings;
  /// The case file that was replayed.
  std::string file;
  /// The input of a case that was fixed.
  Shown shown;
  FeatureTally features;
};

}  // namespace sf::runner
