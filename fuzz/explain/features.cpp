#include "fuzz/explain/features.h"

#include <algorithm>
#include <map>

namespace sf::explain {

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
    if (condition.names().empty() || !std::ranges::all_of(condition.names(), is_dim))
      return std::nullopt;
    const std::vector<std::string_view>& operators = condition.root().operators;
    const bool compares = operators.size() == 1 && opposites.contains(operators[0]);
    const bool is_bare = compares || operators.empty();
    Feature feature(Form::flag, cost, is_bare ? text : "(" + text + ")", "", names);
    // With brackets, the first sign in the text may be another comparison's.
    const size_t sign = text.find_first_of("=!<>");
    if (compares && text.find_last_of("=!<>") < sign + operators[0].size())
      feature.negation =
          std::string(text).replace(sign, operators[0].size(), opposites.at(operators[0]));
    return feature;
  } catch (const engine::ExpressionError&) {
    return std::nullopt;
  }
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
