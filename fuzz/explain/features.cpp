#include "fuzz/explain/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace sf::explain {
namespace {

using Term = engine::Expression::Term;

/// Higher binds tighter.
int level_of(std::string_view sign) {
  static const std::map<std::string_view, int> levels = {
      {"or", 0}, {"and", 1}, {"not", 2}, {"+", 4}, {"-", 4}, {"*", 5}, {"//", 5}, {"%", 5}};
  constexpr int of_comparisons = 3;
  return levels.contains(sign) ? levels.at(sign) : of_comparisons;
}

/// In brackets only if it binds no tighter than `outer`, since a tracer writes them everywhere.
std::string text_of(const Term& term, int outer) {
  if (term.operands.empty()) return term.name.empty() ? std::to_string(term.number) : term.name;
  constexpr int of_signs = 6;
  const std::string_view first = term.operators[0];
  const bool is_prefix = term.operands.size() == 1;
  const int level = is_prefix && first != "not" ? of_signs : level_of(first);
  std::string text = text_of(term.operands[0], level);
  if (is_prefix) text.insert(0, first == "not" ? "not " : first);
  for (size_t index = 1; index < term.operands.size(); ++index)
    text += fmt::format(" {} {}", term.operators[index - 1], text_of(term.operands[index], level));
  return level > outer ? text : "(" + text + ")";
}

/// `B > 1` for `B >= 2`, so that a rule reads the same with and without its guard.
std::string usual_text_of(Term condition, int outer) {
  if (condition.operators.size() == 1 && condition.operators[0] == ">=") {
    if (Term& bound = condition.operands[1]; bound.name.empty() && bound.number > 0) {
      condition.operators[0] = ">";
      --bound.number;
    }
  }
  return text_of(condition, outer);
}

}  // namespace

Feature::Feature(Form form, int cost, std::string left, std::string right, const Names& names)
    : form(form),
      cost(cost),
      left(std::move(left)),
      right(std::move(right)),
      negation(form == Form::flag ? "not " + this->left : ""),
      formula_(form == Form::difference ? this->left + " - (" + this->right + ")" : this->left) {
  for (const std::string& name : formula_.names()) {
    dims.push_back(std::ranges::find(names, name) - names.begin());
    values_.emplace_back(name, 0);
  }
}

std::optional<int64_t> Feature::at(const Point& point) const {
  for (size_t index = 0; index < dims.size(); ++index) values_[index].second = point[dims[index]];
  const std::optional<int64_t> value = formula_.evaluate(values_);
  return value && form == Form::flag ? std::optional<int64_t>(*value != 0) : value;
}

std::optional<Feature> condition_of(const std::string& text, const Names& names) {
  // Less than any comparison that is only a guess.
  constexpr int cost = 18;
  static const std::map<std::string_view, std::string_view> opposites = {
      {"==", "!="}, {"!=", "=="}, {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}};
  try {
    const engine::Expression condition(text);
    const auto is_dim = [&](const std::string& name) {
      return std::ranges::count(names, name) > 0;
    };
    Term root = condition.root();
    // A bare name is a candidate anyway.
    if (root.operators.empty() || condition.names().empty() ||
        !std::ranges::all_of(condition.names(), is_dim))
      return std::nullopt;
    const int level = level_of("not");
    Feature feature(Form::flag, cost, usual_text_of(root, level), "", names);
    if (root.operators.size() == 1 && opposites.contains(root.operators[0])) {
      root.operators[0] = opposites.at(root.operators[0]);
      feature.negation = usual_text_of(root, level);
    }
    return feature;
  } catch (const engine::ExpressionError&) {
    return std::nullopt;
  }
}

bool is_flag(const Evidence& evidence, size_t dim) {
  const auto is_bit = [&](const Point& point) { return point[dim] == 0 || point[dim] == 1; };
  return std::ranges::all_of(evidence.failing, is_bit) &&
         std::ranges::all_of(evidence.passing, is_bit);
}

std::vector<size_t> distinct_dims(const Evidence& evidence) {
  const auto always = [&](const auto& test) {
    return std::ranges::all_of(evidence.failing, test) &&
           std::ranges::all_of(evidence.passing, test);
  };
  const auto rank = [&](size_t dim) { return std::pair(evidence.names[dim].size(), dim); };
  std::vector<size_t> distinct;
  for (size_t dim = 0; dim < evidence.names.size(); ++dim) {
    bool is_needless =
        always([&](const Point& point) { return point[dim] == evidence.failing.front()[dim]; });
    for (size_t other = 0; other < evidence.names.size() && !is_needless; ++other) {
      is_needless = rank(other) < rank(dim) &&
                    always([&](const Point& point) { return point[other] == point[dim]; });
    }
    if (!is_needless) distinct.push_back(dim);
  }
  return distinct;
}

}  // namespace sf::explain
