// `check`, for properties that a host program has made as it runs.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <shapefuzz/property.h>

#include "fuzz/search/result.h"
#include "fuzz/workers/settings.h"

namespace sf::embed {

struct Job {
  runner::Settings settings;
  /// For each property.
  std::optional<int64_t> cases;
  /// For all of them together.
  std::optional<runner::Seconds> time;
  /// Either may be empty, for none.
  std::filesystem::path corpus;
  std::filesystem::path out;
  bool ends_at_first_finding = false;
  /// The target has other properties, which the corpus may hold cases for.
  bool is_a_selection = false;
};

/// Stored cases run first: those of the corpus, and the findings saved in `out`. Throws InputError
/// for a bad job or a stale case, and CannotRun if a property has no verdict.
std::vector<runner::Result> search(std::vector<Property> properties, const Job& job);

/// The properties under their full ids: `id` for one without a name, else `id`'s first two parts
/// and the name.
std::vector<Property> named(Contract contract, const std::string& id);
/// With `_` for whatever a part of an id cannot hold.
std::string as_id_part(std::string name);

}  // namespace sf::embed
