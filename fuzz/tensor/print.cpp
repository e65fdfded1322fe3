#include "fuzz/tensor/print.h"

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "fuzz/engine/fill.h"

namespace sf {
namespace {

std::string scalar_string(const Array& scalar) {
  if (!is_floating(scalar.dtype())) return std::to_string(scalar.integers()[0]);
  const double value = scalar.reals()[0];
  if (std::isnan(value)) return "nan";
  if (scalar.dtype() == f64 || engine::fraction_bits(std::isinf(value) ? 0 : value) <= 6) {
    return fmt::format("{}", value);
  }
  return fmt::format("{}", static_cast<float>(value));
}

/// Stops once `budget` elements are written.
void append_values(const Array& array, int64_t& budget, std::string& text) {
  if (array.rank() == 0) {
    text += scalar_string(array);
    --budget;
    return;
  }
  text += '[';
  for (int64_t index = 0; index < array.size(0); ++index) {
    if (index > 0) text += ", ";
    if (budget <= 0) {
      text += "...";
      break;
    }
    append_values(array[index], budget, text);
  }
  text += ']';
}

}  // namespace

std::string tensor::element_string(const Array& array, int64_t position) {
  Array element = array;
  for (const int64_t index : engine::coordinates_of(position, array.shape())) {
    element = element[index];
  }
  return scalar_string(element);
}

std::string tensor::place_string(const Array& array, int64_t position) {
  if (array.numel() == 1) return "";
  return " at " + to_string(engine::coordinates_of(position, array.shape()));
}

std::string tensor::difference_string(const Array& got, const Array& want, int64_t first,
                                      int64_t differing) {
  return fmt::format("got {}, want {}{}{}", element_string(got, first), element_string(want, first),
                     place_string(got, first),
                     differing > 1 ? fmt::format("; {} of {} differ", differing, got.numel()) : "");
}

std::string type_string(const Array& array, std::string_view axes) {
  if (!array.defined()) return "undefined";
  std::istringstream names{std::string(axes)};
  std::string text = std::string(name_of(array.dtype())) + "[";
  for (int64_t axis = 0; axis < array.rank(); ++axis) {
    if (axis > 0) text += axes.empty() ? "," : ", ";
    if (std::string name; names >> name && name != "_") text += name + "=";
    text += std::to_string(array.size(axis));
  }
  return text + "]";
}

std::string values_string(const Array& array) {
  if (!array.defined()) return "undefined";
  if (array.numel() == 0) return "[]";
  int64_t budget = array.numel() <= 36 ? array.numel() : 8;
  std::string text;
  append_values(array, budget, text);
  return text;
}

}  // namespace sf
