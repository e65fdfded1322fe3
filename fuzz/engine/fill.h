// The contents of an array as a recipe, so that a large array costs a few draws.
// What a recipe produces is part of the case format: docs/formats.md.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

#include "fuzz/engine/number.h"

namespace sf::engine {

/// Simplest first.
enum class Pattern : uint8_t {
  zeros,
  ones,
  max,
  ramp,
  constant,
  small,
  sparse,
  eighths,
  runs,
  uniform,
  edges,
  tiny,
  level
};
inline constexpr std::array<std::string_view, 13> pattern_names = {
    "zeros",   "ones", "max",     "ramp",  "constant", "small", "sparse",
    "eighths", "runs", "uniform", "edges", "tiny",     "level"};

constexpr bool uses_seed(Pattern pattern) { return pattern >= Pattern::constant; }
constexpr bool varies(Pattern pattern) {
  return pattern == Pattern::ramp || (pattern > Pattern::constant && pattern != Pattern::level);
}

inline constexpr int64_t max_fill_seed = std::numeric_limits<uint32_t>::max();
/// Arrays up to this size are shrunk, and stored, element by element.
inline constexpr int64_t max_explicit_elements = 256;
inline constexpr int64_t crop_end = std::numeric_limits<int64_t>::max();

struct Fill {
  struct Element {
    /// Row-major. In a draft, a negative one counts from the end of whatever shape `refit` gets.
    int64_t position = 0;
    Number value;
  };

  Shape shape;
  Range range;
  Pattern pattern = Pattern::zeros;
  int64_t seed = 0;
  /// Where the array starts within the endless pattern. Empty means at its corner.
  Shape origin;
  /// Overrides, by rising position. Explicit values are overrides of `zeros`.
  std::vector<Element> set;
  /// An instruction to `refit`: the index from which an axis that got shorter loses its slices.
  int64_t crop_at = crop_end;

  bool is_simplest() const { return pattern == Pattern::zeros && set.empty(); }
};

/// One value of `pattern`, for a pattern that needs nothing but random bits.
Number pattern_value(Pattern pattern, const Range& range, uint64_t bits);

/// The elements in row-major order, for a range of that type.
std::vector<int64_t> integer_values(const Fill& fill);
std::vector<double> real_values(const Fill& fill);

/// The same elements as overrides of `zeros`.
Fill spelled_out(const Fill& fill);

/// The recipe for another shape and range, keeping the elements that survive, in its one canonical
/// form.
Fill refit(const Fill& fill, const Shape& shape, const Range& range);

Shape coordinates_of(int64_t position, const Shape& shape);
int64_t position_of(const Shape& coordinates, const Shape& shape);
/// Saturates instead of overflowing.
int64_t element_count(const Shape& shape);

// These two write an array's memory without a list of its values.

/// The value of each element that is not overridden, for a pattern that does not vary.
Number constant_value(const Fill& fill);

template <class T>
using TakeBlock = std::function<void(std::span<const T>)>;

/// For a pattern that varies: its elements in row-major order, a block at a time and without the
/// overrides. T is `double` for a range of reals, and else `int64_t`.
template <class T>
void varying_values(const Fill& fill, const TakeBlock<T>& take);

}  // namespace sf::engine
