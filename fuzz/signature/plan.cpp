// The order of a signature's draws.
#include <fmt/format.h>

#include <algorithm>

#include "fuzz/signature/resolve.h"

namespace sf::signature {
namespace {

bool have_one_length(const Parameter& a, const Parameter& b) {
  return a.list_name == b.list_name ||
         (a.length && b.length && a.length->expression.text() == b.length->expression.text());
}

std::vector<Formula> element_formulas(const Parameter& parameter) {
  std::vector<Formula> formulas = formulas_of(parameter.type);
  std::ranges::move(formulas_of(parameter.values), std::back_inserter(formulas));
  for (const Axis& axis : parameter.type.axes) {
    if (axis.may_broadcast) formulas.push_back({Expression(axis.flag)});
  }
  return formulas;
}

bool any_mentions(const std::vector<Formula>& formulas, std::string_view name) {
  return std::ranges::any_of(formulas, [&](const Formula& one) { return mentions(one, name); });
}

void group_lists(Signature& signature) {
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    if (parameter.kind != ArgumentKind::list) continue;
    const auto shared = std::ranges::find_if(signature.lists, [&](const ListGroup& group) {
      return have_one_length(signature.parameters[group.parameters[0]], parameter);
    });
    (shared == signature.lists.end() ? signature.lists.emplace_back() : *shared)
        .parameters.push_back(index);
  }
}

void assign_ragged(Signature& signature, size_t index) {
  const std::string& name = signature.variables[index].name;
  ListGroup* owner = nullptr;
  for (size_t position = 0; position < signature.parameters.size(); ++position) {
    const Parameter& parameter = signature.parameters[position];
    const bool is_length = parameter.length && mentions(*parameter.length, name);
    if (!is_length && parameter.name != name && !any_mentions(element_formulas(parameter), name)) {
      continue;
    }
    const auto group = std::ranges::find_if(signature.lists, [&](const ListGroup& one) {
      return std::ranges::count(one.parameters, position) > 0;
    });
    if (is_length || group == signature.lists.end() || (owner != nullptr && owner != &*group)) {
      throw SignatureError(signature.text, parameter.place,
                           fmt::format("~{} differs from element to element, so only the elements "
                                       "of lists with one named length can share it",
                                       name));
    }
    owner = &*group;
  }
  if (owner != nullptr) owner->ragged_variables.push_back(index);
}

/// The variables that must have values before a group's elements are drawn.
std::vector<size_t> needs_of(const Signature& signature, const ListGroup& group) {
  std::vector<Formula> formulas;
  for (const size_t index : group.parameters) {
    std::ranges::move(element_formulas(signature.parameters[index]), std::back_inserter(formulas));
  }
  std::ranges::copy_if(signature.constraints, std::back_inserter(formulas), [&](const auto& one) {
    return std::ranges::any_of(group.ragged_variables, [&](size_t ragged) {
      return mentions(one, signature.variables[ragged].name);
    });
  });
  std::vector<size_t> needs;
  for (size_t index = 0; index < signature.variables.size(); ++index) {
    const Variable& variable = signature.variables[index];
    if (std::ranges::count(group.ragged_variables, index) > 0 ||
        !any_mentions(formulas, variable.name)) {
      continue;
    }
    if (variable.is_ragged) {
      throw SignatureError(
          signature.text, variable.place,
          fmt::format("~{} is tied to the elements of another list", variable.name));
    }
    needs.push_back(index);
  }
  return needs;
}

/// Lets each group draw its own length where it can, and returns what each group waits for.
std::vector<std::vector<size_t>> settle_lengths(Signature& signature) {
  std::vector<std::vector<size_t>> needs;
  needs.reserve(signature.lists.size());
  for (const ListGroup& group : signature.lists) needs.push_back(needs_of(signature, group));
  for (size_t index = 0; index < needs.size(); ++index) {
    const auto& length = signature.parameters[signature.lists[index].parameters[0]].length;
    if (!length || !length->expression.root().name.empty()) continue;
    for (const std::string& name : length->expression.names()) {
      needs[index].push_back(signature.variable(name).value_or(0));
    }
  }
  for (size_t index = 0; index < needs.size(); ++index) {
    const auto& length = signature.parameters[signature.lists[index].parameters[0]].length;
    const auto variable =
        length ? signature.variable(length->expression.root().name) : std::nullopt;
    if (!variable) continue;
    const bool is_needed = std::ranges::any_of(
        needs, [&](const auto& some) { return std::ranges::count(some, *variable) > 0; });
    // A list's draw can keep to bounds, but not to a rule such as N % 2 == 0.
    const bool may_have_gaps = std::ranges::any_of(signature.constraints, [&](const Formula& one) {
      const std::string& text = one.expression.text();
      return mentions(one, signature.variables[*variable].name) &&
             (text.find_first_of("%!*") != std::string::npos ||
              text.find(" or ") != std::string::npos);
    });
    if (is_needed || may_have_gaps) {
      needs[index].push_back(*variable);
    } else {
      signature.lists[index].length_variable = variable;
    }
  }
  return needs;
}

}  // namespace

void plan_draws(Signature& signature) {
  group_lists(signature);
  for (size_t index = 0; index < signature.variables.size(); ++index) {
    if (signature.variables[index].is_ragged) assign_ragged(signature, index);
  }
  const std::vector<std::vector<size_t>> needs = settle_lengths(signature);

  std::vector<std::pair<size_t, Step>> placed;
  if (signature.leading_place) {
    placed.emplace_back(*signature.leading_place, Step{Step::Kind::leading_axes});
  }
  for (size_t index = 0; index < signature.variables.size(); ++index) {
    const bool is_length = std::ranges::any_of(
        signature.lists, [&](const ListGroup& group) { return group.length_variable == index; });
    if (is_length || signature.variables[index].is_ragged) continue;
    placed.emplace_back(signature.variables[index].place, Step{Step::Kind::variable, index});
  }
  for (size_t index = 0; index < signature.lists.size(); ++index) {
    size_t place = std::max(signature.parameters[signature.lists[index].parameters[0]].place,
                            signature.leading_place.value_or(0));
    for (const size_t need : needs[index]) place = std::max(place, signature.variables[need].place);
    placed.emplace_back(place, Step{Step::Kind::lists, index});
  }
  std::ranges::stable_sort(placed, {}, &std::pair<size_t, Step>::first);
  for (const auto& [place, step] : placed) signature.steps.push_back(step);
}

}  // namespace sf::signature
