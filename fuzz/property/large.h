// A very large case may go past bounds that nobody stated. Its target is then free to refuse it.
#pragma once

#include <shapefuzz/large.h>

#include "fuzz/property/backend.h"

namespace sf::runner {

// Of the case that was drawn last.
inline bool is_case_very_large = false;
inline bool is_past_usual_bounds = false;

/// Whether the running case is past its usual bounds, and `thrown` is a refusal. It is then noted
/// as skipped, and must be discarded.
bool skips_refused_size(const Thrown& thrown);

}  // namespace sf::runner
