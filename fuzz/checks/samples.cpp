#include "fuzz/checks/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fuzz/engine/text.h"
#include "fuzz/signature/solve.h"
#include "fuzz/tensor/tensor.h"

namespace sf::checks {
namespace {

using signature::Formula;
using signature::Parameter;
using signature::Sequences;
using signature::SignatureError;

/// In a larger batch only the ends and the halves are tried.
constexpr int64_t most_samples_tried = 8;

bool is_length(const Parameter& parameter, std::string_view name) {
  return parameter.length && parameter.length->expression.root().name == name;
}

/// Whether its values lie in `0..<name`.
bool holds_indices_of(const Parameter& parameter, std::string_view name) {
  const std::vector<Formula> ends = formulas_of(parameter.values);
  return parameter.kind != detail::ArgumentKind::real && parameter.values &&
         parameter.values->excludes_hi && ends.size() == 2 && ends[0].expression.text() == "0" &&
         ends[1].expression.root().name == name &&
         std::ranges::none_of(parameter.type.dtypes, is_floating, &signature::ElementType::dtype);
}

/// Each index follows its sample; to the first place, if that is gone.
void renumber(const Parameter& parameter, Argument& argument, const Indices& samples,
              int64_t count) {
  Indices places(count);
  for (int64_t place = std::ssize(samples); place-- > 0;) places[samples[place]] = place;
  if (argument.kind == detail::ArgumentKind::integer && argument.integer < count)
    argument.real = static_cast<double>(argument.integer = places.at(argument.integer));
  for (Operand& operand : argument.operands) {
    std::vector<int64_t> values = operand.array.integers();
    for (int64_t& value : values) {
      if (value != parameter.ignored) value = places.at(value);
    }
    operand.array = operand.array.clone();
    operand.array.assign(values);
  }
}

/// The rows of packed sequences that belong to `samples`.
Indices packed_rows(const Indices& lengths, const Indices& samples) {
  Indices starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), int64_t{0});
  Indices rows;
  for (const int64_t sample : samples) {
    for (int64_t row = 0; row < lengths[sample]; ++row) rows.push_back(starts[sample] + row);
  }
  return rows;
}

void select_along(Argument& argument, int64_t axis, const Indices& indices) {
  for (Operand& operand : argument.operands)
    operand.array = index_select(operand.array, axis, indices, operand.layout);
}

}  // namespace

Indices Window::indices() const {
  Indices all(size);
  std::iota(all.begin(), all.end(), start);
  return all;
}

Array index_select(const Array& array, int64_t axis, const Indices& indices, const Layout& layout) {
  Shape shape = array.shape();
  shape[axis] = std::ssize(indices);
  Array selected(array.dtype(), shape, layout);
  for (int64_t start = 0, end = 0; start < shape[axis]; start = end) {
    ++end;
    while (end < shape[axis] && indices[end] == indices[end - 1] + 1) ++end;
    selected.narrow(axis, start, end - start)
        .assign(array.narrow(axis, indices[start], end - start));
  }
  return selected;
}

size_t varying_dim(const signature::Signature& signature, const std::string& name) {
  if (signature.text.empty())
    throw runner::InputError("it needs a signature, which says where the arguments have that dim");
  const std::optional<size_t> found = signature.variable(name);
  if (!found) {
    throw runner::InputError(fmt::format("the signature has no dim \"{}\"; {}", name,
                                         engine::suggest(name, signature.variable_names())));
  }
  const signature::Variable& variable = signature.variables[*found];
  const auto refuse = [&](std::string_view why) {
    throw SignatureError(signature.text, variable.place, fmt::format("{} {}", name, why));
  };
  if (variable.role != signature::Variable::Role::size) refuse("is an argument, not a dim");
  if (variable.is_ragged) refuse("differs from element to element; name the list's length instead");
  if (variable.range.hi <= std::max<int64_t>(variable.range.lo, 1))
    refuse("has but one size, so there is no other to compare with");
  return *found;
}

std::optional<int64_t> allowed_from(const Subject& subject, size_t dim, int64_t least) {
  const signature::Signature& signature = subject.signature();
  signature::Box box = box_of(signature);
  for (const auto& [name, value] : subject.input().dims) {
    if (const auto other = signature.variable(name); other && *other != dim)
      box[*other] = {value, value};
  }
  box[dim].lo = std::max(box[dim].lo, least);
  if (box[dim].lo > box[dim].hi) return std::nullopt;
  const std::optional<signature::Interval> range = range_within(signature, box, dim);
  return range ? std::optional(range->lo) : std::nullopt;
}

std::optional<Returned> try_resized(const Subject& subject, const Arguments& arguments,
                                    std::string_view dim, int64_t size) {
  const signature::Signature& signature = subject.signature();
  engine::Dims dims = subject.input().dims;
  std::ranges::find(dims, dim, &engine::Dims::value_type::first)->second = size;
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    if (signature.parameters[index].is(Sequences::Part::lengths))
      set_dims_of_lengths(signature.parameters[index], arguments[index].operands[0].array, dims);
  }
  for (const Formula& constraint : signature.constraints_on_lengths) {
    if (!constraint.expression.holds(dims)) return std::nullopt;
  }
  return try_call(subject.function(), arguments);
}

SampleDim::SampleDim(const signature::Signature& signature, std::string name, Use use)
    : name_(std::move(name)), variable_(varying_dim(signature, name_)) {
  for (const Parameter& parameter : signature.parameters)
    require_separable(signature, parameter, use);
}

bool SampleDim::follows_own_lengths(const signature::Signature& signature,
                                    std::string_view name) const {
  const std::optional<size_t> lengths = signature.lengths_behind(name);
  return lengths && signature.parameters[*lengths].type.axes[0].is(name_);
}

void SampleDim::require_separable(const signature::Signature& signature, const Parameter& parameter,
                                  Use use) {
  const auto refuse = [&](const Formula& formula, std::string_view why) {
    throw SignatureError(
        signature.text, formula.place,
        fmt::format("{} cannot be cut into samples: {} {}", parameter.name, name_, why));
  };
  const auto follows = [&](const std::string& name) {
    return name == name_ || follows_own_lengths(signature, name);
  };
  for (const Formula& bound : formulas_of(parameter.values)) {
    if (use == Use::reorder && holds_indices_of(parameter, name_)) break;
    if (std::ranges::any_of(bound.expression.names(), follows)) refuse(bound, "bounds its values");
  }
  if (parameter.is(Sequences::Part::offsets)) return;
  std::vector<Formula> sizes = formulas_of(parameter.type);
  if (parameter.is(Sequences::Part::mask) && mentions(sizes[1], name_))
    refuse(sizes[1], "is the axis of its padding");
  // Part of a sorted row is sorted, but only the whole of a unit vector has length 1.
  if (parameter.is_tied_along(name_) &&
      (parameter.invariant == detail::Invariant::sorted) == (use == Use::reorder))
    refuse(sizes.back(), "is the axis along which its values are tied");
  if (parameter.length) sizes.push_back(*parameter.length);
  int uses = 0;
  for (const Formula& size : sizes) {
    if (std::ranges::none_of(size.expression.names(), follows)) continue;
    const std::string& name = size.expression.root().name;
    if (name.empty()) refuse(size, "is only part of this size");
    if (name.starts_with("min_") && name != name_) refuse(size, "decides this size");
    if (name == name_ && ++uses > 1 && use == Use::cut) refuse(size, "occurs in it twice");
    may_be_padded_ |= name != name_ && name.starts_with("max_");
    is_packed_ |= name != name_ && name.starts_with("sum_");
  }
  may_be_padded_ |= is_length(parameter, name_);
  is_packed_ |= parameter.is(Sequences::Part::lengths) && uses > 0;
}

int64_t SampleDim::size(const Subject& subject) const {
  return engine::find_dim(subject.input().dims, name_).value_or(0);
}

std::vector<Window> SampleDim::windows(const Subject& subject) const {
  const int64_t batch = size(subject);
  const auto allowed = [&](int64_t least) {
    return allowed_from(subject, variable_, least).value_or(batch);
  };
  std::vector<Window> windows;
  const auto add = [&](Window window) {
    if (window.size < batch && std::ranges::count(windows, window) == 0) windows.push_back(window);
  };
  const int64_t least = allowed(1);
  for (int64_t start = 0; batch <= most_samples_tried && start + least <= batch; ++start) {
    add({start, least});
  }
  for (const int64_t samples : {least, allowed(std::max(least, batch / 2))}) {
    add({0, samples});
    add({batch - samples, samples});
  }
  return windows;
}

Arguments SampleDim::select(const Subject& subject, Arguments arguments,
                            const Indices& samples) const {
  const signature::Signature& signature = subject.signature();
  signature::Input input{std::move(arguments), subject.input().dims, subject.input().leading};
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    Argument& argument = input.arguments[index];
    if (parameter.is_derived()) continue;
    // The function must be told the new size.
    if (is_length(parameter, name_) || parameter.name == name_)
      argument.real = static_cast<double>(argument.integer = std::ssize(samples));
    if (is_length(parameter, name_) && !argument.operands.empty()) {
      const std::vector<Operand> all = std::exchange(argument.operands, {});
      for (const int64_t sample : samples) argument.operands.push_back(all[sample]);
    }
    for (size_t axis = 0; axis < parameter.type.axes.size(); ++axis) {
      if (has_size_of(parameter.type.axes[axis], name_, input))
        select_along(argument, position_of(parameter.type, axis, input.leading), samples);
    }
    if (holds_indices_of(parameter, name_)) renumber(parameter, argument, samples, size(subject));
    if (parameter.is_tied_along(name_) && std::ssize(samples) != size(subject)) {
      for (Operand& operand : argument.operands) operand.array = tensor::conformed(operand);
    }
  }
  std::ranges::find(input.dims, name_, &engine::Dims::value_type::first)->second =
      std::ssize(samples);
  select_by_lengths(subject, samples, input);
  derive_from_lengths(signature, input);
  return std::move(input.arguments);
}

void SampleDim::select_by_lengths(const Subject& subject, const Indices& samples,
                                  signature::Input& input) const {
  const std::vector<Parameter>& parameters = subject.signature().parameters;
  for (size_t lengths = 0; lengths < parameters.size(); ++lengths) {
    const std::string& name = parameters[lengths].name;
    if (!follows_own_lengths(subject.signature(), "sum_" + name)) continue;
    set_dims_of_lengths(parameters[lengths], input.arguments[lengths].operands[0].array,
                        input.dims);
    const Indices rows =
        packed_rows(subject.arguments()[lengths].operands[0].array.integers(), samples);
    const int64_t longest = engine::find_dim(input.dims, "max_" + name).value_or(0);
    const bool is_left_padded = std::ranges::any_of(parameters, [&](const Parameter& one) {
      return one.sequences && one.sequences->is_left_padded && one.sequences->lengths == lengths;
    });
    const int64_t spare =
        engine::find_dim(subject.input().dims, "max_" + name).value_or(0) - longest;
    for (size_t index = 0; index < parameters.size(); ++index) {
      const signature::TensorType& type = parameters[index].type;
      for (size_t axis = 0; axis < type.axes.size() && !parameters[index].is_derived(); ++axis) {
        const int64_t position = position_of(type, axis, input.leading);
        if (has_size_of(type.axes[axis], "sum_" + name, input))
          select_along(input.arguments[index], position, rows);
        if (has_size_of(type.axes[axis], "max_" + name, input))
          select_along(input.arguments[index], position,
                       Window{is_left_padded ? spare : 0, longest}.indices());
      }
    }
  }
}

}  // namespace sf::checks
