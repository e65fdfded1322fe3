// The values between a bound and the nearest passing case, of which the evidence says nothing.
#pragma once

#include "fuzz/explain/features.h"

namespace sf::explain {

/// Of a bound's feature, among the passing cases that meet the rest of the clause. The atom's own
/// constant if there is none, or if it is no bound.
int64_t nearest_passing_value(const Evidence& evidence, const Clause& clause, const Atom& atom);

/// With each bound at the roundest number of its gap: `L > 64` for `L > 71`, if 8 divides L.
Rule with_round_bounds(Rule rule, const Evidence& evidence);

}  // namespace sf::explain
