// The cheapest clause that holds for given failing cases and for no passing one.
#pragma once

#include <optional>

#include "fuzz/explain/table.h"

namespace sf::explain {

/// Nothing if there is none that costs less than `limit`.
std::optional<Clause> cheapest_clause(const Table& table, const Set& failing, int limit);

}  // namespace sf::explain
