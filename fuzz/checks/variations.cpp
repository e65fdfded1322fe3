#include "fuzz/checks/variations.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/random.h"
#include "fuzz/tensor/element.h"
#include "fuzz/tensor/walk.h"

namespace sf::checks {
namespace {

/// A copy in the same layout, in which each element is `change(value, position)`.
template <class Change>
Array changed(const Array& array, const Change& change) {
  const Array copy = array.clone();
  tensor::with_element_type(array.dtype(), [&]<class T>(T) {
    auto* elements = reinterpret_cast<T*>(copy.data());
    tensor::walk(copy, [&](int64_t position, int64_t offset) {
      elements[offset] =
          tensor::convert<T>(change(tensor::convert<double>(elements[offset]), position));
    });
  });
  return copy;
}

/// In 0..<1.
double fraction_of(uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// With `change(operand)` for each array, and for each real scalar as an array of one element.
Arguments with_numbers(Arguments arguments, const std::function<Array(const Operand&)>& change) {
  for (Argument& argument : arguments) {
    for (Operand& operand : argument.operands) operand.array = change(operand);
    if (argument.kind != detail::ArgumentKind::real) continue;
    const double lo = argument.real_lo;
    const double hi = argument.real_hi;
    const Array number = Array::from_reals(f64, {}, std::span(&argument.real, 1));
    argument.real =
        change({number, {}, std::min(lo, argument.real), std::max(hi, argument.real), lo, hi})
            .reals()[0];
  }
  return arguments;
}

struct Reach {
  /// In epsilons.
  double full;
  double half;
  /// A value moves as if it were at least this share of its ordinary range.
  double least_size;
};

/// In the order of Nudge.
constexpr std::array<Reach, 5> reaches = {
    {{4, 0.5, 0}, {256, 4, 0}, {256, 4, 1.0 / 16}, {4096, 6, 0}, {4096, 6, 0.5}}};

}  // namespace

Arguments nudged(const Arguments& arguments, Nudge kind, DType least, uint64_t trial) {
  const Reach reach = reaches.at(static_cast<size_t>(kind));
  engine::Random random(trial / 2);
  return with_numbers(arguments, [&](const Operand& operand) {
    const DType dtype = operand.array.dtype();
    if (!is_floating(dtype)) return operand.array;
    const DType precision = coarsest(dtype, least);
    const double longest =
        (sf::size_of(precision) == 2 ? reach.half : reach.full) * epsilon_of(precision);
    // At least to the next value of its dtype.
    const double shortest = 0.51 * epsilon_of(dtype);
    const double lo = std::max(operand.lo, -max_of(dtype));
    const double hi = std::min(operand.hi, max_of(dtype));
    const double width = operand.ordinary_hi - operand.ordinary_lo;
    const double size_of_zero = std::min(1.0, width);
    const double smallest = std::max(tiny_of(dtype), reach.least_size * std::min(width, 16.0));
    return changed(operand.array, [&](double value, int64_t) {
      const uint64_t bits = random.bits();
      if (!std::isfinite(value)) return value;
      const double size = std::max(value == 0 ? size_of_zero : std::abs(value), smallest);
      const double move = std::max(shortest, longest * fraction_of(bits)) * size;
      return std::clamp((bits + trial) % 2 == 0 ? value + move : value - move, lo, hi);
    });
  });
}

Arguments ordinary(const Arguments& arguments, const Selection& selected, uint64_t trial) {
  constexpr uint64_t parts = 8;
  engine::Random orders(engine::combine(1, trial / parts));
  engine::Random places(engine::combine(2, trial));
  return with_numbers(arguments, [&](const Operand& operand) {
    if (!selected(operand.array.dtype())) return operand.array;
    const bool is_whole = !is_floating(operand.array.dtype());
    const double lo = operand.ordinary_lo;
    const double hi = operand.ordinary_hi;
    return changed(operand.array, [&](double, int64_t) {
      // An odd step visits every part.
      const uint64_t order = orders.bits();
      const uint64_t part = (order + (trial * ((order >> 32) | 1))) % parts;
      const double share = (static_cast<double>(part) + fraction_of(places.bits())) / parts;
      const double value = (lo * (1 - share)) + ((is_whole ? hi + 1 : hi) * share);
      return std::clamp(is_whole ? std::floor(value) : value, lo, hi);
    });
  });
}

Arguments small(const Arguments& arguments, double divisor) {
  return with_arrays(ordinary(arguments, is_floating, 0), [&](const Operand& operand) {
    if (!is_floating(operand.array.dtype())) return operand.array;
    return changed(operand.array, [&](double value, int64_t) {
      return std::clamp(value / divisor, operand.lo, operand.hi);
    });
  });
}

Arguments mixed(const Arguments& base, const Arguments& other, int64_t period) {
  Arguments result = base;
  engine::Random random(static_cast<uint64_t>(period));
  for (size_t index = 0; index < result.size(); ++index) {
    for (size_t place = 0; place < result[index].operands.size(); ++place) {
      const std::vector<double> others = other[index].operands[place].array.reals();
      Array& array = result[index].operands[place].array;
      array = changed(array, [&](double value, int64_t position) {
        return random.below(period) == 0 ? others[position] : value;
      });
    }
  }
  return result;
}

}  // namespace sf::checks
