// Splits off one alternative of a rule with `or`.
#pragma once

#include "fuzz/explain/table.h"

namespace sf::explain {

/// Large subsets of `failing`, each of which some short clause tells from all passing cases. The
/// likeliest comes first.
std::vector<Set> alternatives(const Table& table, const Set& failing);

}  // namespace sf::explain
