#include "fuzz/signature/draw_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

using detail::Operand;

constexpr int64_t most_in_a_mask = int64_t{1} << 25;
constexpr double most_unfilled = 0x1p35;

/// The same places in memory, for elements that are pairs.
Layout with_axis_of_pairs(Layout layout) {
  if (!layout.order.empty()) layout.order.push_back(std::ssize(layout.order));
  layout.offset *= 2;
  return layout;
}

}  // namespace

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

size_t choose(Source& source, const std::string& name, const std::vector<std::string>& labels) {
  if (labels.size() == 1) return 0;
  return source.choice(name, std::vector<std::string_view>(labels.begin(), labels.end()));
}

ElementType ValueDraw::one_of(const std::string& name, const std::vector<ElementType>& dtypes) {
  return dtypes.size() == 1 ? dtypes[0] : source_.pick(name, dtypes);
}

void ValueDraw::draw_dtypes() {
  dtypes_.reserve(signature_.parameters.size());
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

void ValueDraw::draw_operand(size_t index, std::optional<Values> values) {
  const Parameter& parameter = signature_.parameters[index];
  const auto [dtype, is_complex] = dtypes_[index];
  Shape shape = assumed(shape_of(parameter.type, input_.dims, input_.leading));
  const int64_t rank = std::ssize(shape);
  if (is_complex) shape.push_back(2);
  std::vector<Operand>& operands = input_.arguments[index].operands;
  if (most_filled_ != INT64_MAX) {
    const double elements = std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
    assume(elements <= most_unfilled);
    if (elements > static_cast<double>(most_filled_)) {
      assume(!parameter.sequences);
      operands.push_back(
          {.array = Array(dtype, Shape(shape.size(), 1)).expand(shape), .is_complex = is_complex});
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

void ValueDraw::ignore_some(const std::string& name, int64_t ignored, Operand& operand) {
  const std::vector<int64_t> places =
      source_.array(name + ".ignored", boolean, operand.array.shape()).integers();
  std::vector<int64_t> labels = operand.array.integers();
  for (size_t place = 0; place < labels.size(); ++place) {
    if (places[place] != 0) labels[place] = ignored;
  }
  operand.array.assign(labels);
}

void ValueDraw::draw_lengths(size_t index) {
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
  for (const auto& [name, value] : std::span(input_.dims).subspan(known)) source_.note(name, value);
}

void ValueDraw::draw_choice(const Parameter& parameter, detail::Argument& argument) {
  const std::vector<std::string> labels = labels_of(parameter.options);
  argument.integer = static_cast<int64_t>(choose(source_, parameter.name, labels));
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

void ValueDraw::draw_real(const Parameter& parameter, detail::Argument& argument) {
  const Values values = assumed(values_of(parameter, f64, input_.dims));
  const engine::Range range = tensor::range_of(f64, values.special ? Values{} : values);
  argument.real_lo = range.real_lo;
  argument.real_hi = range.real_hi;
  // Only an array's elements can be NaN or infinite.
  argument.real = values.special ? source_.array(parameter.name, f64, {}, values).reals()[0]
                                 : source_.real(parameter.name, range.real_lo, range.real_hi);
}

void ValueDraw::finish_argument(size_t index) {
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

}  // namespace sf::signature
