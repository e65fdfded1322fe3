// For code that writes an array's memory without the list of values that fill.h gives.
#pragma once

#include <functional>
#include <span>

#include "fuzz/engine/fill.h"

namespace sf::engine {

/// The value of each element that is not overridden, for a pattern that does not vary.
Number constant_value(const Fill& fill);

template <class T>
using TakeBlock = std::function<void(std::span<const T>)>;

/// For a pattern that varies: its elements in row-major order, a block at a time and without the
/// overrides. T is `double` for a range of reals, and else `int64_t`.
template <class T>
void varying_values(const Fill& fill, const TakeBlock<T>& take);

}  // namespace sf::engine
