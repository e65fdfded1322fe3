#include "fuzz/checks/arguments.h"

#include <algorithm>
#include <array>
#include <ranges>

#include "fuzz/engine/random.h"
#include "fuzz/tensor/element.h"
#include "fuzz/tensor/tensor.h"

namespace sf::checks {
namespace {

auto arrays_in(const Arguments& arguments) {
  using namespace std::views;
  return arguments | transform(&Argument::operands) | join | transform(&Operand::array);
}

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

/// As far as its invariant allows.
void replace_values(Operand& operand, Array values) {
  if (operand.invariant == detail::Invariant::fixed || values.data() == operand.array.data())
    return;
  operand.array = std::move(values);
  operand.array = tensor::conformed(operand);
}

/// Whether rounding in the function is that of this dtype.
bool is_computed_with(DType dtype) { return is_floating(dtype) && !tensor::is_float8(dtype); }

/// With `change(operand)` for each array, and for each real scalar as an array of one element.
Arguments with_numbers(Arguments arguments, const std::function<Array(const Operand&)>& change) {
  for (Argument& argument : arguments) {
    for (Operand& operand : argument.operands) replace_values(operand, change(operand));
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
constexpr std::array<Reach, 6> reaches = {{{4, 0.5, 0},
                                           {4, 0.5, 1.0 / 16},
                                           {256, 4, 0},
                                           {256, 4, 1.0 / 16},
                                           {4096, 6, 0},
                                           {4096, 6, 0.5}}};

}  // namespace

std::vector<OperandPlace> places_in(const Arguments& arguments) {
  std::vector<OperandPlace> places;
  for (size_t argument = 0; argument < arguments.size(); ++argument) {
    for (size_t position = 0; position < arguments[argument].operands.size(); ++position)
      places.push_back({argument, position});
  }
  return places;
}

Arguments with_arrays(Arguments arguments, const std::function<Array(const Operand&)>& change) {
  for (Argument& argument : arguments) {
    for (Operand& operand : argument.operands) operand.array = change(operand);
  }
  return arguments;
}

Array with_values(const Operand& operand, std::span<const double> values) {
  Array array(operand.array.dtype(), operand.array.shape(), operand.layout);
  array.assign(values);
  // A step may leave the other invariants: the function's gradient is defined there too.
  if (operand.invariant != detail::Invariant::spd) return array;
  return tensor::conformed({.array = array, .invariant = operand.invariant});
}

Arguments widened(const Arguments& arguments, DType dtype) {
  return with_arrays(arguments, [&](const Operand& operand) {
    if (coarsest(dtype, operand.array.dtype()) == dtype) return operand.array;
    Array wide(dtype, operand.array.shape(), operand.layout);
    wide.assign(operand.array);
    return wide;
  });
}

bool is_contiguous(const Arguments& arguments) {
  return std::ranges::none_of(arrays_in(arguments), [](const Array& array) {
    int64_t stride = 1;
    for (int64_t axis = array.rank(); axis-- > 0;) {
      if (array.strides()[axis] != stride) return true;
      stride *= std::max<int64_t>(array.size(axis), 1);
    }
    return array.offset() != 0;
  });
}

Arguments contiguous(const Arguments& arguments) {
  Arguments copies = arguments;
  for (Argument& argument : copies) {
    for (Operand& operand : argument.operands) {
      operand.array = operand.array.copy();
      operand.layout = {};
    }
  }
  return copies;
}

bool has_array(const Arguments& arguments, const std::function<bool(DType)>& test) {
  return std::ranges::any_of(arrays_in(arguments), test, &Array::dtype);
}

bool has_reals(const Arguments& arguments) {
  const auto can_vary = [](const Operand& operand) {
    return is_floating(operand.array.dtype()) && operand.invariant != detail::Invariant::fixed &&
           operand.lo != operand.hi;
  };
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return argument.kind == detail::ArgumentKind::real ||
           std::ranges::any_of(argument.operands, can_vary);
  });
}

int64_t count_elements(const Arguments& arguments) {
  int64_t count = 0;
  for (const Array& array : arrays_in(arguments)) count += array.numel();
  return count;
}

DType coarsest(DType one, DType other) {
  if (!is_computed_with(one)) one = f64;
  return is_computed_with(other) && epsilon_of(other) >= epsilon_of(one) ? other : one;
}

DType coarsest_dtype(const Arguments& arguments) {
  DType found = f64;
  for (const Array& array : arrays_in(arguments)) found = coarsest(found, array.dtype());
  return found;
}

bool is_finite(const Array& array) {
  return !is_floating(array.dtype()) ||
         std::ranges::all_of(array.reals(), [](double value) { return std::isfinite(value); });
}

bool is_finite(const Arguments& arguments) {
  return std::ranges::all_of(
             arguments, [](const Argument& argument) { return std::isfinite(argument.real); }) &&
         std::ranges::all_of(arrays_in(arguments),
                             [](const Array& array) { return is_finite(array); });
}

Arguments nudged(const Arguments& arguments, Nudge kind, DType least, uint64_t trial) {
  const Reach reach = reaches.at(static_cast<size_t>(kind));
  engine::Random random(trial / 2);
  return with_numbers(arguments, [&](const Operand& operand) {
    const DType dtype = operand.array.dtype();
    if (!is_computed_with(dtype)) return operand.array;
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
    const Array values = changed(operand.array, [&](double, int64_t) {
      // An odd step visits every part.
      const uint64_t order = orders.bits();
      const uint64_t part = (order + (trial * ((order >> 32) | 1))) % parts;
      const double share = (static_cast<double>(part) + fraction_of(places.bits())) / parts;
      const double value = (lo * (1 - share)) + ((is_whole ? hi + 1 : hi) * share);
      return std::clamp(is_whole ? std::floor(value) : value, lo, hi);
    });
    return tensor::conformed_afresh({.array = values, .invariant = operand.invariant});
  });
}

Arguments small(const Arguments& arguments, double divisor) {
  return with_reals(ordinary(arguments, is_floating, 0),
                    [&](double value) { return value / divisor; });
}

Arguments with_reals(const Arguments& arguments, const std::function<double(double)>& change) {
  return with_arrays(arguments, [&](const Operand& operand) {
    if (!is_floating(operand.array.dtype()) || operand.invariant != detail::Invariant::none)
      return operand.array;
    return changed(operand.array, [&](double value, int64_t) {
      const double made = change(value);
      return std::isfinite(made) ? std::clamp(made, operand.lo, operand.hi) : made;
    });
  });
}

Arguments mixed(const Arguments& base, const Arguments& other, int64_t period) {
  Arguments result = base;
  engine::Random random(static_cast<uint64_t>(period));
  for (const OperandPlace place : places_in(base)) {
    const std::vector<double> others = place.in(other).reals();
    replace_values(result[place.argument].operands[place.position],
                   changed(place.in(base), [&](double value, int64_t position) {
                     return random.below(period) == 0 ? others[position] : value;
                   }));
  }
  return result;
}

}  // namespace sf::checks

sf::detail::Operand sf::detail::operand_of(Array array) {
  Operand operand{.array = std::move(array)};
  // Integers are indices, lengths or masks more often than not.
  if (!is_floating(operand.array.dtype())) {
    operand.invariant = Invariant::fixed;
    return operand;
  }
  std::vector<double> values = operand.array.reals();
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return operand;
  const auto [least, greatest] = std::ranges::minmax(values);
  if (least >= 0) operand.lo = 0;
  operand.ordinary_lo = least >= 0 ? 0 : std::min(least, -1.0);
  operand.ordinary_hi = std::max(greatest, 1.0);
  return operand;
}
