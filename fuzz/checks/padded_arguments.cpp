#include "fuzz/checks/padded_arguments.h"

#include <fmt/format.h>

#include <cstring>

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
  for (double& value : values)
    value = std::clamp(value, engine::to_real(range.lowest()), engine::to_real(range.highest()));
  return values;
}

bool is_bounded_by(const Parameter& parameter, std::string_view name) {
  return std::ranges::any_of(formulas_of(parameter.values),
                             [&](const Formula& end) { return mentions(end, name); });
}

}  // namespace

PaddedArguments::PaddedArguments(const signature::Signature& signature, const std::string& name) {
  const Parameter& named = mask_or_lengths(signature, name);
  const auto refuse = [&](size_t place, const std::string& cause) {
    throw signature::SignatureError(signature.text, place, cause);
  };
  lengths_ = named.sequences && named.is_derived() ? named.sequences->lengths
                                                   : &named - signature.parameters.data();
  const Parameter& lengths = signature.parameters[lengths_];
  std::vector<Formula> sizes = formulas_of(lengths.values);
  // The mask that was named comes last, and so decides.
  for (const bool is_named : {false, true}) {
    for (const Parameter& mask : signature.parameters) {
      if (!mask.sequences || !mask.is(Sequences::Part::mask) ||
          mask.sequences->lengths != lengths_ || is_named != (&mask == &named))
        continue;
      sizes = formulas_of(mask.type);
      is_left_ = mask.sequences->is_left_padded;
    }
  }
  batch_name_ = formulas_of(lengths.type)[0].expression.root().name;
  dim_name_ = sizes.empty() ? "" : sizes.back().expression.root().name;
  if (batch_name_.empty() || !signature.variable(dim_name_))
    refuse(named.place,
           "the batch and the padded size must each be a dim, as in lengths[B] in 1..L");
  dim_ = varying_dim(signature, dim_name_);
  for (const Parameter& parameter : signature.parameters) {
    std::vector<Formula> formulas = formulas_of(parameter.type);
    if (parameter.length) formulas.push_back(*parameter.length);
    for (const Formula& size : formulas) {
      const bool is_plain = size.expression.root().name == dim_name_ &&
                            parameter.kind == detail::ArgumentKind::tensor;
      if (mentions(size, dim_name_) && !is_plain)
        refuse(size.place, fmt::format("{} has {}, but not as the axis of one tensor",
                                       parameter.name, dim_name_));
    }
  }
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
    const bool is_tied = parameter.invariant != detail::Invariant::none && !padded.empty() &&
                         padded.back() == place.in(arguments).rank() - 1;
    if (padded.empty() || is_tied) continue;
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
    const bool is_padded = !axes_of(parameter, dim_name_, subject.input()).empty();
    // Another mask of the same size may have its real places elsewhere.
    if (parameter.sequences && parameter.is(Sequences::Part::mask) && is_padded)
      return parameter.sequences->lengths == lengths_;
    if (is_padded && parameter.invariant > detail::Invariant::fixed &&
        parameter.type.axes.back().is(dim_name_))
      return parameter.invariant == detail::Invariant::sorted ||
             parameter.invariant == detail::Invariant::spd;
    return !is_bounded_by(parameter, dim_name_) ||
           within_range(parameter, array, dims) == array.reals();
  };
  return std::ranges::all_of(places_in(subject.arguments()), stays);
}

Array replaced(const Array& array, const Array& other,
               const std::function<bool(const Shape&)>& is_replaced) {
  const Array mixture = array.copy();
  const Array others = other.copy();
  const int64_t bytes = size_of(array.dtype());
  Shape index(array.rank());
  for (int64_t position = 0, count = array.numel(); position < count; ++position) {
    if (is_replaced(index))
      std::memcpy(mixture.data() + (position * bytes), others.data() + (position * bytes), bytes);
    for (int64_t axis = array.rank(); axis-- > 0 && ++index[axis] == array.shape()[axis];)
      index[axis] = 0;
  }
  Array result = array.clone();
  result.assign(mixture);
  return result;
}

}  // namespace sf::checks
