#include "fuzz/checks/batch_window.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/engine/text.h"
#include "fuzz/signature/solve.h"

namespace sf::checks {
namespace {

using signature::Formula;
using signature::Parameter;
using signature::SignatureError;

/// In a larger batch only the ends and the halves are tried.
constexpr int64_t most_samples_tried = 8;

bool is_length(const Parameter& parameter, std::string_view name) {
  return parameter.length && parameter.length->expression.root().name == name;
}

std::optional<int64_t> axis_of(const Parameter& parameter, std::string_view name,
                               const Shape& leading) {
  int64_t position = 0;
  for (const signature::Axis& axis : parameter.type.axes) {
    if (axis.is(name)) return position;
    position += axis.size ? 1 : std::ssize(leading);
  }
  return std::nullopt;
}

}  // namespace

BatchDim::BatchDim(const signature::Signature& signature, std::string name)
    : name_(std::move(name)) {
  const std::optional<size_t> found = signature.variable(name_);
  if (!found) {
    throw runner::InputError(fmt::format("the signature has no dim \"{}\"; {}", name_,
                                         engine::suggest(name_, signature.variable_names())));
  }
  variable_ = *found;
  const signature::Variable& variable = signature.variables[variable_];
  const auto refuse = [&](std::string_view why) {
    throw SignatureError(signature.text, variable.place, fmt::format("{} {}", name_, why));
  };
  if (variable.role != signature::Variable::Role::size) refuse("is an argument, not a dim");
  if (variable.is_ragged) refuse("differs from element to element; name the list's length instead");
  if (variable.range.hi <= std::max<int64_t>(variable.range.lo, 1)) {
    refuse("has but one size, so there is no smaller batch to compare with");
  }
  for (const Parameter& parameter : signature.parameters) place(signature, parameter);
}

void BatchDim::place(const signature::Signature& signature, const Parameter& parameter) {
  const auto refuse = [&](const Formula& formula, std::string_view why) {
    throw SignatureError(
        signature.text, formula.place,
        fmt::format("{} cannot be cut into samples: {} {}", parameter.name, name_, why));
  };
  for (const Formula& bound : formulas_of(parameter.values)) {
    if (mentions(bound, name_)) refuse(bound, "bounds its values");
  }
  std::vector<Formula> sizes = formulas_of(parameter.type);
  if (parameter.length) sizes.push_back(*parameter.length);
  int uses = 0;
  for (const Formula& size : sizes) {
    if (!mentions(size, name_)) continue;
    if (size.expression.root().name != name_) refuse(size, "is only part of this size");
    if (++uses > 1) refuse(size, "occurs in it twice");
  }
  is_list_length_ |= is_length(parameter, name_);
}

int64_t BatchDim::size(const Subject& subject) const {
  return engine::find_dim(subject.input().dims, name_).value_or(0);
}

std::vector<Window> BatchDim::windows(const Subject& subject) const {
  const signature::Signature& signature = subject.signature();
  signature::Box box = box_of(signature);
  for (const auto& [name, value] : subject.input().dims) {
    if (const auto variable = signature.variable(name)) box[*variable] = {value, value};
  }
  const int64_t batch = size(subject);
  const auto allowed_from = [&](int64_t least) {
    for (least = std::max(least, signature.variables[variable_].range.lo); least < batch; ++least) {
      box[variable_] = {least, least};
      if (can_be_met(signature, box)) break;
    }
    return least;
  };
  std::vector<Window> windows;
  const auto add = [&](Window window) {
    if (window.size < batch && std::ranges::count(windows, window) == 0) windows.push_back(window);
  };
  const int64_t least = allowed_from(1);
  for (int64_t start = 0; batch <= most_samples_tried && start + least <= batch; ++start) {
    add({start, least});
  }
  for (const int64_t samples : {least, allowed_from(std::max(least, batch / 2))}) {
    add({0, samples});
    add({batch - samples, samples});
  }
  return windows;
}

Arguments BatchDim::cut(const Subject& subject, Arguments arguments, Window window) const {
  for (size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = subject.signature().parameters[index];
    std::vector<Operand>& operands = arguments[index].operands;
    if (is_length(parameter, name_)) {
      operands.erase(operands.begin(), operands.begin() + window.start);
      operands.resize(window.size);
    } else if (const auto axis = axis_of(parameter, name_, subject.input().leading)) {
      for (Operand& operand : operands) {
        operand.array = operand.array.narrow(*axis, window.start, window.size).copy(operand.layout);
      }
    }
  }
  return arguments;
}

}  // namespace sf::checks
