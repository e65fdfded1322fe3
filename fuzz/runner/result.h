// What a run found.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fuzz/engine/node.h"
#include "fuzz/runner/features.h"
#include "fuzz/runner/known.h"
#include "fuzz/runner/trial.h"

namespace sf::runner {

struct Finding {
  Failure failure;
  std::string fingerprint;
  engine::Case item;
  Shown shown;
  /// The share of fresh workers in which it recurred.
  double rate = 1;
  /// The corpus case that makes it known.
  std::optional<KnownFault> known;

  int64_t calls_to_find = 0;
  int64_t calls_to_shrink = 0;
  /// The case as it was found; no rows if it was not shrunk.
  Shown before_shrinking;
  bool shrink_ran_out_of_time = false;
  /// Where it is stored.
  std::string file;
};

enum class Status : uint8_t { pass, fail, known, fixed, stale, skip, error, incomplete };

inline std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 8> names = {"pass",  "fail", "known", "fixed",
                                                     "stale", "skip", "error", "incomplete"};
  return names.at(static_cast<size_t>(status));
}

/// Of one property, or in a replay of one case file.
struct Result {
  std::string id;
  Status status = Status::pass;
  /// Those that were checked. The discarded ones are not among them.
  int64_t cases = 0;
  int64_t discarded = 0;
  double seconds = 0;
  std::vector<Finding> findings;
  /// Why it was skipped, is stale, is an error or stopped early.
  std::string reason;
  /// The case file that was replayed.
  std::string file;
  FeatureTally features;
};

}  // namespace sf::runner
