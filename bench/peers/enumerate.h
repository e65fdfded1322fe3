// Lists the cases below a given one, to prove it a minimum without trusting the shrinker.
#pragma once

#include <cstdint>
#include <functional>

#include "fuzz/engine/build.h"

namespace sf::bench {

/// Calls `action` with each case that the order puts below `limit`, just after the generator made
/// it.
///
/// Every size, length, choice, integer and reference is enumerated. Contents cannot be, so each
/// shape gets every fill pattern and, up to 40 elements, every way to set one or two of them: to
/// any integer of a range of up to 256, or else to 1, -1 and the ends of the range.
///
/// A larger size must never give fewer elements. Throws std::invalid_argument for a generator that
/// discards a case or draws a real or a permutation.
void for_each_case_below(const engine::Generator& generator, const engine::Node& limit,
                         const std::function<void(const engine::Case&)>& action);

}  // namespace sf::bench
