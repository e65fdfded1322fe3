// What an expression can be while its names are known only within bounds.
#pragma once

#include <vector>

#include "fuzz/signature/signature.h"

namespace sf::signature {

/// An interval for each variable of a signature.
using Box = std::vector<Interval>;

enum class Truth : uint8_t { never, maybe, always };

/// Exact once each of its names has one value.
Truth truth_of(const Expression& condition, const Signature& signature, const Box& box);

}  // namespace sf::signature
