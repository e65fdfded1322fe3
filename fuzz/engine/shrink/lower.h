// Searches for the simplest value that `accept` keeps, which it does by returning true.
#pragma once

#include <functional>

#include "fuzz/engine/node.h"

namespace sf::engine {

using AcceptInteger = std::function<bool(int64_t)>;
using AcceptNumber = std::function<bool(Number)>;

/// The least accepted value above `rejected` and up to `accepted`, if acceptance is monotone.
uint64_t bisect(uint64_t rejected, uint64_t accepted, const std::function<bool(uint64_t)>& accept);
/// The same above 0. Most thresholds are small, so it climbs by squaring before it bisects.
uint64_t lower_count(uint64_t accepted, const std::function<bool(uint64_t)>& accept);

void lower_size(int64_t size, const Range& range, const AcceptInteger& accept);
void lower_integer(int64_t value, const Range& range, const AcceptInteger& accept);
/// In the way that suits a draw of this kind.
void lower_number(Kind kind, Number value, const Range& range, const AcceptNumber& accept);

/// Removes what it can of `length()` items, in runs of halving length from the last.
/// `erase(first, count)` tries to remove one run.
void erase_runs(const std::function<int64_t()>& length, int64_t min_length,
                const std::function<void(int64_t, int64_t)>& erase);

}  // namespace sf::engine
