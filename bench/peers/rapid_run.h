// Runs a plain RapidCheck property, and counts its calls.
#pragma once

#include <rapidcheck.h>

#include <functional>

#include "bench/peers/sides.h"

namespace sf::bench {

/// Draws inline with `*generator`.
using RapidProperty = std::function<Counterexample()>;

Attempts run_rapidcheck(const RapidProperty& property, const Effort& effort);

/// Grows from `lo` towards `hi` with RapidCheck's size, and shrinks back.
inline rc::Gen<int64_t> between(int64_t lo, int64_t hi) { return rc::gen::inRange(lo, hi + 1); }

}  // namespace sf::bench
