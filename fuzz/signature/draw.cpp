#include "fuzz/signature/draw.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fuzz/engine/drawer.h"
#include "fuzz/property/large.h"
#include "fuzz/signature/solve.h"
#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

using detail::Operand;

constexpr int64_t max_leading_axes = 3;
constexpr int64_t most_in_a_mask = int64_t{1} << 25;
constexpr double most_unfilled = 0x1p35;

/// The case is discarded without it.
template <class T>
T assumed(std::optional<T> value) {
  if (!value) throw engine::Discard{};
  return *std::move(value);
}

/// The same places in memory, for elements that are pairs.
Layout with_axis_of_pairs(Layout layout) {
  if (!layout.order.empty()) layout.order.push_back(std::ssize(layout.order));
  layout.offset *= 2;
  return layout;
}

/// What a case file calls an option. Strings are in quotes only beside other kinds of value.
std::vector<std::string> labels_of(const std::vector<detail::Constant>& options) {
  Description description;
  std::vector<std::string> labels;
  const bool are_texts = std::ranges::all_of(
      options, [](const auto& option) { return std::holds_alternative<std::string>(option); });
  for (const detail::Constant& option : options) {
    description.scalar("", option);
    std::string label = description.rows().back().text;
    if (are_texts && label.size() > 2) label = std::get<std::string>(option);
    if (std::ranges::count(labels, label) > 0) label += ".0";
    labels.push_back(std::move(label));
  }
  return labels;
}

class Draw {
 public:
  Draw(const Signature& signature, Source& source, int64_t most_filled)
      : signature_(signature),
        source_(source),
        most_filled_(most_filled),
        box_(box_of(signature)) {}

  Input all() && {
    input_.arguments.resize(signature_.parameters.size());
    input_.dims.reserve(signature_.variables.size());
    dtypes_.reserve(signature_.parameters.size());
    source_.reach_bounds();
    draw_dtypes();
    for (const Step& step : signature_.steps) take(step);
    for (size_t index = 0; index < signature_.parameters.size(); ++index) {
      if (signature_.parameters[index].is(Sequences::Part::lengths)) draw_lengths(index);
    }
    for (const Formula& constraint : signature_.constraints_on_lengths)
      assume(constraint.expression.holds(input_.dims));
    for (size_t index = 0; index < signature_.parameters.size(); ++index) finish_argument(index);
    derive_from_lengths(signature_, input_);
    note_features(signature_, input_, dtypes_, source_);
    return std::move(input_);
  }

 private:
  ElementType one_of(const std::string& name, const std::vector<ElementType>& dtypes) {
    return dtypes.size() == 1 ? dtypes[0] : source_.pick(name, dtypes);
  }

  void draw_dtypes() {
    for (const DTypeName& dtype : signature_.dtype_names) {
      input_.dtypes.push_back(one_of(dtype.name, dtype.dtypes));
    }
    for (const Parameter& parameter : signature_.parameters) {
      std::optional<ElementType> dtype = named_dtype(parameter.type, signature_, input_);
      if (!dtype && !parameter.type.dtypes.empty()) {
        dtype = one_of(parameter.name + ".dtype", parameter.type.dtypes);
      }
      dtypes_.push_back(dtype.value_or(ElementType{f64}));
    }
  }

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

  size_t choose(const std::string& name, const std::vector<std::string>& labels) {
    if (labels.size() == 1) return 0;
    return source_.choice(name, std::vector<std::string_view>(labels.begin(), labels.end()));
  }

  /// Each as often as the others, however far apart they lie.
  int64_t draw_option(const Variable& variable, const Source::Allowed& allowed) {
    const std::vector<int64_t>& options = variable.options;
    const size_t drawn = choose(variable.name, labels_of({options.begin(), options.end()}));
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
    for (const size_t index : group.parameters) draw_operand(index);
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

  void draw_operand(size_t index, std::optional<Values> values = {}) {
    const Parameter& parameter = signature_.parameters[index];
    const auto [dtype, is_complex] = dtypes_[index];
    Shape shape = assumed(shape_of(parameter.type, input_.dims, input_.leading));
    const int64_t rank = std::ssize(shape);
    if (is_complex) shape.push_back(2);
    std::vector<Operand>& operands = input_.arguments[index].operands;
    if (most_filled_ != INT64_MAX) {
      const double elements =
          std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
      assume(elements <= most_unfilled);
      if (elements > static_cast<double>(most_filled_)) {
        assume(!parameter.sequences);
        operands.push_back({.array = Array(dtype, Shape(shape.size(), 1)).expand(shape),
                            .is_complex = is_complex});
        return;
      }
    }
    // A mask is not drawn, and so escapes the limit on a case's elements.
    assume(!parameter.is_derived() || signature_.is_very_large || numel(shape) <= most_in_a_mask);
    if (!values) values = assumed(values_of(parameter, dtype, input_.dims));
    Layout layout =
        parameter.is_contiguous ? Layout{} : source_.layout(parameter.name + ".layout", rank);
    if (is_complex) layout = with_axis_of_pairs(std::move(layout));
    // What follows from lengths gets its values once all is drawn.
    Operand operand = parameter.is_derived() ? Operand{.array = Array(dtype, {0}), .layout = layout}
                                             : tensor::draw_operand(source_, parameter.name, dtype,
                                                                    shape, *values, layout);
    operand.invariant = parameter.invariant;
    operand.is_complex = is_complex;
    operand.array = tensor::conformed_afresh(operand);
    if (parameter.invariant == Invariant::spd) operand.hi = -(operand.lo = -HUGE_VAL);
    if (parameter.ignored) ignore_some(parameter.name, *parameter.ignored, operand);
    operands.push_back(std::move(operand));
  }

  void ignore_some(const std::string& name, int64_t ignored, Operand& operand) {
    const std::vector<int64_t> places =
        source_.array(name + ".ignored", boolean, operand.array.shape()).integers();
    std::vector<int64_t> labels = operand.array.integers();
    for (size_t place = 0; place < labels.size(); ++place) {
      if (places[place] != 0) labels[place] = ignored;
    }
    operand.array.assign(labels);
  }

  /// No length exceeds a mask that is made from it.
  void draw_lengths(size_t index) {
    const Parameter& parameter = signature_.parameters[index];
    engine::Range range = tensor::range_of(i32, assumed(values_of(parameter, i32, input_.dims)));
    for (const Parameter& mask : signature_.parameters) {
      if (mask.as_mask_of(index) == nullptr) continue;
      if (const auto shape = shape_of(mask.type, input_.dims, {}))
        range.hi = std::min(range.hi, shape->back());
    }
    assume(range.lo >= 0 && range.lo <= range.hi);
    draw_operand(index, Values::between(range.lo, range.hi));
    const size_t known = input_.dims.size();
    set_dims_of_lengths(parameter, input_.arguments[index].operands[0].array, input_.dims);
    for (const auto& [name, value] : std::span(input_.dims).subspan(known))
      source_.note(name, value);
  }

  void draw_choice(const Parameter& parameter, detail::Argument& argument) {
    const std::vector<std::string> labels = labels_of(parameter.options);
    argument.integer = static_cast<int64_t>(choose(parameter.name, labels));
    if (labels.size() == 1) return;
    std::vector<std::string> words = labels;
    for (std::string& word : words) {
      std::erase(word, '"');
      std::ranges::replace_if(word, std::not_fn(engine::is_word_letter), '_');
    }
    for (int64_t option = 0; option < std::ssize(words); ++option) {
      // As "+" and "-" would be one word.
      const bool is_unique = std::ranges::count(words, words[option]) == 1;
      source_.note(is_unique ? fmt::format("{}_is_{}", parameter.name, words[option])
                             : fmt::format("{}_is_option_{}", parameter.name, option),
                   option == argument.integer ? 1 : 0);
    }
  }

  void draw_real(const Parameter& parameter, detail::Argument& argument) {
    const Values values = assumed(values_of(parameter, f64, input_.dims));
    const engine::Range range = tensor::range_of(f64, values.special ? Values{} : values);
    argument.real_lo = range.real_lo;
    argument.real_hi = range.real_hi;
    // Only an array's elements can be NaN or infinite.
    argument.real = values.special ? source_.array(parameter.name, f64, {}, values).reals()[0]
                                   : source_.real(parameter.name, range.real_lo, range.real_hi);
  }

  void finish_argument(size_t index) {
    const Parameter& parameter = signature_.parameters[index];
    detail::Argument& argument = input_.arguments[index];
    argument.kind = parameter.kind;
    argument.requires_grad = parameter.requires_grad;
    argument.element = parameter.element;
    argument.options = parameter.options;
    if (parameter.is(Sequences::Part::lengths)) return;
    if (std::ranges::any_of(parameter.conditions,
                            [&](size_t flag) { return input_.arguments[flag].integer == 0; })) {
      argument.operands.clear();
      // So that no check takes it for a number that it could vary.
      if (parameter.kind == ArgumentKind::real) argument.kind = ArgumentKind::integer;
      argument.requires_grad = false;
    } else if (parameter.kind == ArgumentKind::tensor) {
      draw_operand(index);
    } else if (parameter.kind == ArgumentKind::choice) {
      draw_choice(parameter, argument);
    } else if (parameter.kind == ArgumentKind::real) {
      draw_real(parameter, argument);
    } else if (parameter.kind != ArgumentKind::list) {
      argument.integer = engine::find_dim(input_.dims, parameter.name).value_or(0);
      argument.real = static_cast<double>(argument.integer);
    }
  }

  const Signature& signature_;
  Source& source_;
  int64_t most_filled_;
  Box box_;
  /// One for each parameter.
  std::vector<ElementType> dtypes_;
  Input input_;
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
