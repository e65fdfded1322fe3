#include "fuzz/signature/signature.h"

#include <fmt/format.h>

#include <algorithm>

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

}  // namespace sf::signature
