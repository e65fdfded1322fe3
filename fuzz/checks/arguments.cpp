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

Arguments widened(const Arguments& arguments, DType dtype) {
  return with_arrays(arguments, [&](const Operand& operand) {
    if (epsilon_of(operand.array.dtype()) <= epsilon_of(dtype)) return operand.array;
    Array wide(dtype, operand.array.shape(), operand.layout);
    wide.assign(operand.array);
    return wide;
  });
}

bool is_contiguous(const Arguments& arguments) {
  return !any_array(arguments, [](const Array& array) {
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
  return any_array(arguments, [&](const Array& array) { return test(array.dtype()); });
}

bool has_reals(const Arguments& arguments) {
  return has_array(arguments, is_floating) ||
         std::ranges::count(arguments, detail::ArgumentKind::real, &Argument::kind) > 0;
}

int64_t count_elements(const Arguments& arguments) {
  int64_t count = 0;
  for (const Argument& argument : arguments) {
    for (const Operand& operand : argument.operands) count += operand.array.numel();
  }
  return count;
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
