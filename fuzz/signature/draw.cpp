#include "fuzz/signature/draw.h"

#include <algorithm>

#include "fuzz/engine/drawer.h"
#include "fuzz/property/large.h"
#include "fuzz/signature/draw_values.h"
#include "fuzz/signature/solve.h"

namespace sf::signature {
namespace {

constexpr int64_t max_leading_axes = 3;

/// Draws the variables and the lists' lengths, and has `values_` draw the rest in its turn.
class Draw {
 public:
  Draw(const Signature& signature, Source& source, int64_t most_filled)
      : signature_(signature),
        source_(source),
        box_(box_of(signature)),
        values_(signature, source, most_filled, input_) {}

  Input all() && {
    input_.arguments.resize(signature_.parameters.size());
    input_.dims.reserve(signature_.variables.size());
    source_.reach_bounds();
    values_.draw_dtypes();
    for (const Step& step : signature_.steps) take(step);
    for (size_t index = 0; index < signature_.parameters.size(); ++index) {
      if (signature_.parameters[index].is(Sequences::Part::lengths)) values_.draw_lengths(index);
    }
    for (const Formula& constraint : signature_.constraints_on_lengths)
      assume(constraint.expression.holds(input_.dims));
    for (size_t index = 0; index < signature_.parameters.size(); ++index)
      values_.finish_argument(index);
    derive_from_lengths(signature_, input_);
    note_features(signature_, input_, values_.dtypes(), source_);
    return std::move(input_);
  }

 private:
  void take(const Step& step) {
    switch (step.kind) {
      case Step::Kind::variable:
        draw_variable(step.index);
        break;
      case Step::Kind::lists:
        draw_lists(signature_.lists[step.index]);
        break;
      case Step::Kind::leading_axes:
        input_.leading = source_.axes("...", 0, max_leading_axes, [](Source& axis) {
          return dim_or_more(axis, "", default_sizes.lo, default_sizes.hi);
        });
        source_.note("leading_axes", std::ssize(input_.leading));
        break;
    }
  }

  void settle(size_t index, int64_t value) {
    box_[index] = {value, value};
    input_.dims.emplace_back(signature_.variables[index].name, value);
    if (signature_.variables[index].is_constrained) assume(can_be_met(signature_, box_));
  }

  /// Each as often as the others, however far apart they lie.
  int64_t draw_option(const Variable& variable, const Source::Allowed& allowed) {
    const std::vector<int64_t>& options = variable.options;
    const size_t drawn =
        choose(source_, variable.name, labels_of({options.begin(), options.end()}));
    for (size_t step = 0; step < options.size(); ++step) {
      const int64_t value = options[(drawn + options.size() - step) % options.size()];
      if (value < variable.range.lo || value > variable.range.hi || (allowed && !allowed(value)))
        continue;
      if (options.size() > 1) source_.note(variable.name, value);
      return value;
    }
    throw engine::Discard{};
  }

  int64_t draw_variable(size_t index) {
    const Variable& variable = signature_.variables[index];
    const auto [lo, hi] = assumed(range_within(signature_, box_, index));
    Source::Allowed allowed;
    if (variable.is_constrained) {
      allowed = [&](int64_t value) {
        box_[index] = {value, value};
        return can_be_met(signature_, box_);
      };
    }
    int64_t value = 0;
    if (variable.role == Variable::Role::flag) {
      value = std::clamp<int64_t>(source_.flag(variable.name) ? 1 : 0, lo, hi);
      source_.note(variable.name, value);
    } else if (!variable.options.empty()) {
      value = draw_option(variable, allowed);
    } else if (variable.role == Variable::Role::size) {
      value = source_.dim(variable.name, lo, hi, allowed);
    } else {
      value = source_.integer(variable.name, lo, hi, allowed);
    }
    settle(index, value);
    return value;
  }

  Interval lengths_of(const ListGroup& group) const {
    if (group.length_variable)
      return assumed(range_within(signature_, box_, *group.length_variable));
    const std::optional<Formula>& length = signature_.parameters[group.parameters[0]].length;
    if (!length) return default_sizes;
    const int64_t count = assumed(length->expression.evaluate(input_.dims));
    return {count, count};
  }

  /// Returns the values of the group's ragged variables.
  std::vector<int64_t> draw_element(const ListGroup& group) {
    const size_t settled = input_.dims.size();
    std::vector<int64_t> sizes;
    sizes.reserve(group.ragged_variables.size());
    for (const size_t index : group.ragged_variables) sizes.push_back(draw_variable(index));
    for (const size_t index : group.parameters) values_.draw_operand(index);
    for (const size_t index : group.ragged_variables)
      box_[index] = signature_.variables[index].range;
    input_.dims.resize(settled);
    return sizes;
  }

  void draw_lists(const ListGroup& group) {
    const auto [lo, hi] = lengths_of(group);
    const std::vector<std::vector<int64_t>> sizes =
        source_.list(signature_.parameters[group.parameters[0]].list_name, lo, hi,
                     [&](Source&) { return draw_element(group); });
    for (const size_t index : group.parameters) input_.arguments[index].integer = std::ssize(sizes);
    if (group.length_variable) {
      settle(*group.length_variable, std::ssize(sizes));
      source_.note(signature_.variables[*group.length_variable].name, std::ssize(sizes));
    }
    for (size_t column = 0; column < group.ragged_variables.size(); ++column) {
      Interval span;
      if (!sizes.empty()) span = {sizes[0][column], sizes[0][column]};
      for (const auto& row : sizes) {
        span = {std::min(span.lo, row[column]), std::max(span.hi, row[column])};
      }
      const std::string& name = signature_.variables[group.ragged_variables[column]].name;
      for (const auto& [prefix, value] : {std::pair{"min_", span.lo}, {"max_", span.hi}}) {
        input_.dims.emplace_back(prefix + name, value);
        source_.note(prefix + name, value);
      }
    }
  }

  const Signature& signature_;
  Source& source_;
  Box box_;
  Input input_;
  ValueDraw values_;
};

bool is_past_bounds(const Signature& signature, const engine::Dims& dims) {
  const auto is_too_large = [&](const Variable& variable) {
    const std::string name = (variable.is_ragged ? "max_" : "") + variable.name;
    return engine::find_dim(dims, name) > variable.range.hi;
  };
  const auto is_broken = [&](const Formula& one) { return one.expression.evaluate(dims) == 0; };
  return std::ranges::any_of(signature.variables, is_too_large) ||
         std::ranges::any_of(signature.constraints, is_broken) ||
         std::ranges::any_of(signature.constraints_on_lengths, is_broken);
}

}  // namespace

Input draw(const Signature& signature, Source& source, int64_t most_filled) {
  if (!is_very_large(source)) return Draw(signature, source, most_filled).all();
  Input input = Draw(parse(signature.text, /*is_very_large=*/true), source, most_filled).all();
  if (is_past_bounds(signature, input.dims)) runner::is_past_usual_bounds = true;
  return input;
}

}  // namespace sf::signature
