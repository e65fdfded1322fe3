#include "fuzz/signature/signature.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "fuzz/engine/text.h"
#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

std::string with_caret(std::string_view text, size_t place, const std::string& cause) {
  place = std::min(place, text.size());
  const size_t start = text.substr(0, place).rfind('\n') + 1;
  std::string line(text.substr(start, text.find_first_of("\r\n", place) - start));
  std::ranges::replace(line, '\t', ' ');
  const auto column = std::ranges::count_if(text.substr(start, place - start), [](char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
  });
  return fmt::format("{}\n  {}\n  {}^", cause, line, std::string(column, ' '));
}

std::optional<Number> number_of(const Bound& bound, const engine::Dims& dims) {
  if (const auto* real = std::get_if<double>(&bound)) return *real;
  return std::get<Formula>(bound).expression.evaluate(dims);
}

Number just_below(Number number, DType dtype) {
  const auto* whole = std::get_if<int64_t>(&number);
  if (whole != nullptr && !is_floating(dtype) && *whole > std::numeric_limits<int64_t>::min()) {
    return *whole - 1;
  }
  return std::nextafter(engine::to_real(number), -HUGE_VAL);
}

}  // namespace

SignatureError::SignatureError(std::string_view text, size_t place, const std::string& cause)
    : InputError(with_caret(text, place, cause)) {}

std::optional<size_t> Signature::variable(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  if (found == variables.end()) return std::nullopt;
  return found - variables.begin();
}

std::vector<std::string> Signature::variable_names() const {
  std::vector<std::string> names;
  names.reserve(variables.size());
  for (const Variable& one : variables) names.push_back(one.name);
  return names;
}

std::optional<size_t> Signature::lengths_behind(std::string_view name) const {
  if (!name.starts_with("sum_") && !name.starts_with("min_") && !name.starts_with("max_"))
    return std::nullopt;
  const auto found = std::ranges::find(parameters, name.substr(4), &Parameter::name);
  if (found == parameters.end() || !found->is(Sequences::Part::lengths)) return std::nullopt;
  return found - parameters.begin();
}

std::string_view name_of(ElementType type) {
  if (!type.is_complex) return sf::name_of(type.dtype);
  return type.dtype == f32 ? "c64" : "c128";
}

std::optional<ElementType> element_type_named(std::string_view spelling) {
  if (const auto dtype = tensor::dtype_named(spelling)) return ElementType{*dtype};
  for (const ElementType type : {ElementType{f32, true}, {f64, true}}) {
    if (engine::usual_spelling(spelling) == name_of(type)) return type;
  }
  return std::nullopt;
}

std::vector<std::string> element_type_names() {
  std::vector<std::string> names = tensor::dtype_names();
  names.insert(names.end(), {"c64", "c128"});
  return names;
}

std::vector<Formula> formulas_of(const TensorType& type) {
  std::vector<Formula> formulas;
  for (const Axis& axis : type.axes) {
    if (axis.size) formulas.push_back(*axis.size);
  }
  return formulas;
}

std::vector<Formula> formulas_of(const std::optional<Bounds>& bounds) {
  std::vector<Formula> formulas;
  if (!bounds) return formulas;
  for (const Bound* bound : {&bounds->lo, &bounds->hi}) {
    if (const auto* formula = std::get_if<Formula>(bound)) formulas.push_back(*formula);
  }
  return formulas;
}

bool mentions(const Formula& formula, std::string_view name) {
  return std::ranges::count(formula.expression.names(), name) > 0;
}

std::optional<Values> values_of(const Parameter& parameter, DType dtype, const engine::Dims& dims) {
  if (parameter.invariant == Invariant::probabilities) return Values::between(0.0, 1.0);
  if (is_structured(parameter.invariant) && parameter.invariant != Invariant::sorted)
    return Values::between(-1.0, 1.0);
  if (!parameter.values) return parameter.takes_any_value ? Values::any() : Values::moderate();
  const std::optional<Number> lo = number_of(parameter.values->lo, dims);
  std::optional<Number> hi = number_of(parameter.values->hi, dims);
  if (!lo || !hi) return std::nullopt;
  if (parameter.values->excludes_hi) hi = just_below(*hi, dtype);
  const Values values = Values::between(*lo, *hi);
  const engine::Range range = tensor::range_of(dtype, values);
  const bool is_empty = range.is_real ? range.real_lo > range.real_hi : range.lo > range.hi;
  const bool is_beyond =
      engine::to_real(*lo) > max_of(dtype) || engine::to_real(*hi) < -max_of(dtype) - 1;
  return is_empty || is_beyond ? std::nullopt : std::optional(values);
}

std::string step_to(const Form& container, size_t child) {
  if (container.kind == Form::Kind::dict)
    return fmt::format("['{}']", container.children[child].key);
  return container.kind == Form::Kind::tuple ? fmt::format(".{}", child)
                                             : fmt::format("[{}]", child);
}

std::string operand_name(const Parameter& parameter, size_t position) {
  if (parameter.kind != ArgumentKind::list) return parameter.path;
  return fmt::format("{}[{}]{}", parameter.path, position, parameter.path_in_element);
}

}  // namespace sf::signature
