#include "fuzz/checks/arguments.h"

#include <algorithm>

namespace sf::checks {
namespace {

bool any_array(const Arguments& arguments, const std::function<bool(const Array&)>& test) {
  return std::ranges::any_of(arguments, [&](const Argument& argument) {
    return std::ranges::any_of(argument.operands, test, &Operand::array);
  });
}

}  // namespace

Arguments with_arrays(Arguments arguments, const std::function<Array(const Operand&)>& change) {
  for (Argument& argument : arguments) {
    for (Operand& operand : argument.operands) operand.array = change(operand);
  }
  return arguments;
}

Array with_values(const Operand& operand, std::span<const double> values) {
  Array array(operand.array.dtype(), operand.array.shape(), operand.layout);
  array.assign(values);
  return array;
}

Arguments in_float64(const Arguments& arguments) {
  return with_arrays(arguments, [](const Operand& operand) {
    if (!is_floating(operand.array.dtype())) return operand.array;
    return operand.array.to(f64).copy(operand.layout);
  });
}

DType coarsest(DType one, DType other) {
  const DType found = epsilon_of(one) > epsilon_of(other) ? one : other;
  return is_floating(found) ? found : f64;
}

DType coarsest_dtype(const Arguments& arguments) {
  DType found = f64;
  for (const Argument& argument : arguments) {
    for (const Operand& operand : argument.operands) found = coarsest(found, operand.array.dtype());
  }
  return found;
}

bool is_finite(const Array& array) {
  return !is_floating(array.dtype()) ||
         std::ranges::all_of(array.reals(), [](double value) { return std::isfinite(value); });
}

bool is_finite(const Arguments& arguments) {
  return std::ranges::all_of(
             arguments, [](const Argument& argument) { return std::isfinite(argument.real); }) &&
         !any_array(arguments, [](const Array& array) { return !is_finite(array); });
}

}  // namespace sf::checks
