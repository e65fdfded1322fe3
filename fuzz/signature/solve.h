// Looks ahead, so that a draw leaves the later ones a way to meet the constraints.
#pragma once

#include "fuzz/signature/signature.h"

namespace sf::signature {

/// An interval for each variable of a signature.
using Box = std::vector<Interval>;

Box box_of(const Signature& signature);

/// Whether some point of the box meets the constraints. A search that is too long says yes.
bool can_be_met(const Signature& signature, const Box& box);

/// The least and the greatest value that a variable has at such a point.
std::optional<Interval> range_within(const Signature& signature, const Box& box, size_t variable);

}  // namespace sf::signature
