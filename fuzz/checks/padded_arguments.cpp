#include "fuzz/checks/padded_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/real_places.h"
#include "fuzz/engine/text.h"
#include "fuzz/tensor/tensor.h"

namespace sf::checks {
namespace {

using signature::Formula;
using signature::Parameter;
using signature::Sequences;

const Parameter& mask_or_lengths(const signature::Signature& signature, const std::string& name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : signature.parameters) {
    if (!parameter.is(Sequences::Part::mask) && !parameter.is(Sequences::Part::lengths)) continue;
    if (parameter.name == name || parameter.path == name) return parameter;
    names.push_back(parameter.name);
  }
  throw runner::InputError(
      fmt::format("the signature has no mask or lengths \"{}\"; {}", name,
                  names.empty() ? "declare them as in \"n: lengths[B] in 1..L; m: mask(n, L)\""
                                : engine::suggest(name, names)));
}

/// The positions of the axes that have the size `name`.
Indices axes_of(const Parameter& parameter, std::string_view name, const signature::Input& input) {
  Indices axes;
  for (size_t axis = 0; axis < parameter.type.axes.size(); ++axis) {
    if (has_size_of(parameter.type.axes[axis], name, input))
      axes.push_back(position_of(parameter.type, axis, input.leading));
  }
  return axes;
}

/// Its values, cut to the range that it has for `dims`.
std::vector<double> within_range(const Parameter& parameter, const Array& array,
                                 const engine::Dims& dims) {
  std::vector<double> values = array.reals();
  const std::optional<Values> allowed = values_of(parameter, array.dtype(), dims);
  if (!allowed) return {};
  const engine::Range range = tensor::range_of(array.dtype(), *allowed);
  for (double& value : values) {
    if (parameter.ignored && value == static_cast<double>(*parameter.ignored)) continue;
    value = std::clamp(value, engine::to_real(range.lowest()), engine::to_real(range.highest()));
  }
  return values;
}

bool is_bounded_by(const Parameter& parameter, std::string_view name) {
  return std::ranges::any_of(formulas_of(parameter.values),
                             [&](const Formula& end) { return mentions(end, name); });
}

}  // namespace

PaddedArguments::PaddedArguments(const signature::Signature& signature, const std::string& name) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const Parameter& named = mask_or_lengths(signature, name);
  lengths_ =
      named.sequences && named.is_derived() ? named.sequences->lengths : &named - parameters.data();
  const Parameter& lengths = parameters[lengths_];
  const std::string longest = "max_" + lengths.name;
  const auto name_of_last = [](const std::vector<Formula>& sizes) {
    return sizes.empty() ? "" : sizes.back().expression.root().name;
  };
  const bool is_padded_to_longest = std::ranges::any_of(parameters, [&](const Parameter& one) {
    return std::ranges::any_of(one.type.axes,
                               [&](const signature::Axis& axis) { return axis.is(longest); });
  });
  batch_name_ = name_of_last(formulas_of(lengths.type));
  dim_name_ = is_padded_to_longest ? longest : name_of_last(formulas_of(lengths.values));
  for (const Parameter& one : parameters) {
    const Sequences* mask = one.as_mask_of(lengths_);
    if (mask == nullptr || (named.is_derived() && &one != &named)) continue;
    dim_name_ = name_of_last(formulas_of(one.type));
    is_left_ = mask->is_left_padded;
  }
  if (batch_name_.empty() || (dim_name_ != longest && !signature.variable(dim_name_))) {
    throw signature::SignatureError(
        signature.text, named.place,
        "the batch and the padded size must each be a dim, as in lengths[B] in 1..L");
  }
  if (dim_name_ != longest) dim_ = varying_dim(signature, dim_name_);
  for (const Parameter& parameter : parameters) require_separable(signature, parameter);
}

void PaddedArguments::require_separable(const signature::Signature& signature,
                                        const Parameter& parameter) const {
  std::vector<Formula> sizes = formulas_of(parameter.type);
  if (parameter.length) sizes.push_back(*parameter.length);
  for (const Formula& size : sizes) {
    const auto refuse = [&](std::string_view why) {
      throw signature::SignatureError(
          signature.text, size.place,
          fmt::format("the padding of {} cannot be varied: {}", parameter.name, why));
    };
    const bool follows_lengths = std::ranges::any_of(
        size.expression.names(),
        [&](const std::string& name) { return signature.lengths_behind(name) == lengths_; });
    if (!follows_lengths && !mentions(size, dim_name_)) continue;
    if (size.expression.root().name != dim_name_ || parameter.kind != detail::ArgumentKind::tensor)
      refuse(fmt::format("this is not just {}, as an axis of one tensor", dim_name_));
    if (parameter.is_tied_along(dim_name_)) refuse("its values are tied along this axis");
    const Sequences* mask = parameter.as_mask_of(lengths_);
    if (parameter.is(Sequences::Part::mask) &&
        (mask == nullptr || mask->is_left_padded != is_left_))
      refuse("it is another mask of the same size; give it a dim of its own");
  }
}

int64_t PaddedArguments::allowed_from(const Subject& subject, int64_t least) const {
  least = std::max<int64_t>(least, 1);
  const int64_t own = padded_size(subject);
  return dim_ ? checks::allowed_from(subject, *dim_, least).value_or(own) : std::min(least, own);
}

bool PaddedArguments::lacks_mask(const Subject& subject) const {
  const auto is_off = [&](size_t flag) { return subject.arguments()[flag].integer == 0; };
  const std::vector<Parameter>& parameters = subject.signature().parameters;
  return std::ranges::any_of(parameters, [&](const Parameter& one) {
    return (&one == &parameters[lengths_] || one.as_mask_of(lengths_) != nullptr) &&
           std::ranges::any_of(one.conditions, is_off);
  });
}

Indices PaddedArguments::lengths(const Subject& subject) const {
  return subject.arguments()[lengths_].operands[0].array.integers();
}

int64_t PaddedArguments::padded_size(const Subject& subject) const {
  return engine::find_dim(subject.input().dims, dim_name_).value_or(0);
}

engine::Dims PaddedArguments::dims_with(const Subject& subject, int64_t size) const {
  engine::Dims dims = subject.input().dims;
  std::ranges::find(dims, dim_name_, &engine::Dims::value_type::first)->second = size;
  return dims;
}

Arguments PaddedArguments::refilled(const Subject& subject, const Arguments& arguments) const {
  // A trial that the tolerance model does not use, or both sides would have the same padding there.
  constexpr uint64_t trial = 1000;
  const Arguments others = ordinary(arguments, [](DType) { return true; }, trial);
  const Indices real = lengths(subject);
  const int64_t size = padded_size(subject);
  Arguments result = arguments;
  for (const OperandPlace place : places_in(arguments)) {
    const Parameter& parameter = subject.signature().parameters[place.argument];
    const Indices batch = axes_of(parameter, batch_name_, subject.input());
    const Indices padded = axes_of(parameter, dim_name_, subject.input());
    if (padded.empty()) continue;
    // What all samples share is padding only past the longest.
    const int64_t longest = std::ranges::max(real);
    place.in(result) = replaced(place.in(arguments), place.in(others), [&](const Shape& index) {
      const int64_t length = batch.empty() ? longest : real[index[batch[0]]];
      return std::ranges::any_of(padded, [&](int64_t axis) {
        return is_left_ ? index[axis] < size - length : index[axis] >= length;
      });
    });
  }
  return result;
}

Arguments PaddedArguments::resized(const Subject& subject, Arguments arguments,
                                   int64_t size) const {
  const signature::Signature& signature = subject.signature();
  const int64_t own = padded_size(subject);
  Indices places = Window{is_left_ ? own - size : 0, size}.indices();
  for (int64_t& place : places) place = std::clamp<int64_t>(place, 0, own - 1);
  signature::Input input{std::move(arguments), dims_with(subject, size), subject.input().leading};
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    Argument& argument = input.arguments[index];
    if (parameter.name == dim_name_) argument.real = static_cast<double>(argument.integer = size);
    if (parameter.is_derived()) continue;
    for (Operand& operand : argument.operands) {
      for (const int64_t axis : axes_of(parameter, dim_name_, input))
        operand.array = index_select(operand.array, axis, places, operand.layout);
      if (!is_bounded_by(parameter, dim_name_) && index != lengths_) continue;
      std::vector<double> values = within_range(parameter, operand.array, input.dims);
      if (index == lengths_) {
        values = operand.array.reals();
        for (double& length : values) length = std::min(length, static_cast<double>(size));
      }
      if (!values.empty()) operand.array = with_values(operand, values);
    }
    if (parameter.is(Sequences::Part::lengths))
      set_dims_of_lengths(parameter, argument.operands[0].array, input.dims);
  }
  derive_from_lengths(signature, input);
  return std::move(input.arguments);
}

bool PaddedArguments::can_trim(const Subject& subject, int64_t size) const {
  const engine::Dims dims = dims_with(subject, size);
  const std::vector<Parameter>& parameters = subject.signature().parameters;
  const auto stays = [&](OperandPlace place) {
    const Parameter& parameter = parameters[place.argument];
    const Array& array = place.in(subject.arguments());
    return !is_bounded_by(parameter, dim_name_) ||
           within_range(parameter, array, dims) == array.reals();
  };
  return std::ranges::all_of(places_in(subject.arguments()), stays);
}

}  // namespace sf::checks
