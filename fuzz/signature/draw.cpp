#include "fuzz/signature/draw.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "fuzz/engine/drawer.h"
#include "fuzz/signature/solve.h"
#include "fuzz/tensor/tensor.h"

namespace sf::signature {
namespace {

using detail::Operand;

constexpr int64_t max_leading_axes = 3;
constexpr double most_unfilled = 0x1p35;

/// The case is discarded without it.
template <class T>
T assumed(std::optional<T> value) {
  if (!value) throw engine::Discard{};
  return *std::move(value);
}

bool is_contiguous(const detail::Argument& argument) {
  return std::ranges::all_of(argument.operands,
                             [](const Operand& operand) { return operand.array.is_contiguous(); });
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
    for (size_t index = 0; index < signature_.parameters.size(); ++index) finish_argument(index);
    note_features();
    return std::move(input_);
  }

 private:
  DType one_of(const std::string& name, const std::vector<DType>& dtypes) {
    return dtypes.size() == 1 ? dtypes[0] : source_.pick(name, dtypes);
  }

  void draw_dtypes() {
    for (const DTypeName& dtype : signature_.dtype_names) {
      input_.dtypes.push_back(one_of(dtype.name, dtype.dtypes));
    }
    for (const Parameter& parameter : signature_.parameters) {
      std::optional<DType> dtype = named_dtype(parameter.type, signature_, input_);
      if (!dtype && !parameter.type.dtypes.empty()) {
        dtype = one_of(parameter.name + ".dtype", parameter.type.dtypes);
      }
      dtypes_.push_back(dtype.value_or(f64));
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
        input_.leading =
            source_.shape("...", 0, max_leading_axes, default_sizes.lo, default_sizes.hi);
        source_.note("leading_axes", std::ssize(input_.leading));
        break;
    }
  }

  void settle(size_t index, int64_t value) {
    box_[index] = {value, value};
    input_.dims.emplace_back(signature_.variables[index].name, value);
    if (signature_.variables[index].is_constrained) assume(can_be_met(signature_, box_));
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
        source_.list(signature_.parameters[group.parameters[0]].name, lo, hi,
                     [&](Source&) { return draw_element(group); });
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

  void draw_operand(size_t index) {
    const Parameter& parameter = signature_.parameters[index];
    const DType dtype = dtypes_[index];
    const Shape shape = assumed(shape_of(parameter.type, input_.dims, input_.leading));
    if (most_filled_ != INT64_MAX) {
      const double elements =
          std::reduce(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
      assume(elements <= most_unfilled);
      if (elements > static_cast<double>(most_filled_)) {
        input_.arguments[index].operands.push_back(
            {Array(dtype, Shape(shape.size(), 1)).expand(shape)});
        return;
      }
    }
    const Values values = assumed(values_of(parameter, dtype, input_.dims));
    const Layout layout = parameter.is_contiguous
                              ? Layout{}
                              : source_.layout(parameter.name + ".layout", std::ssize(shape));
    Operand operand = tensor::draw_operand(source_, parameter.name, dtype, shape, values, layout);
    input_.arguments[index].operands.push_back(std::move(operand));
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
    if (parameter.kind == ArgumentKind::tensor) {
      draw_operand(index);
    } else if (parameter.kind == ArgumentKind::real) {
      draw_real(parameter, argument);
    } else if (parameter.kind != ArgumentKind::list) {
      argument.integer = engine::find_dim(input_.dims, parameter.name).value_or(0);
      argument.real = static_cast<double>(argument.integer);
    }
  }

  void note_dtype(const std::string& name, const std::vector<DType>& offered, DType drawn) {
    if (offered.size() == 1) return;
    for (const DType dtype : offered) {
      source_.note(fmt::format("{}_is_{}", name, name_of(dtype)), dtype == drawn ? 1 : 0);
    }
  }

  void note_features() {
    for (size_t index = 0; index < input_.dtypes.size(); ++index) {
      const DTypeName& dtype = signature_.dtype_names[index];
      note_dtype(dtype.name, dtype.dtypes, input_.dtypes[index]);
    }
    int64_t strided = 0;
    for (size_t index = 0; index < signature_.parameters.size(); ++index) {
      const Parameter& parameter = signature_.parameters[index];
      if (parameter.type.dtypes.empty()) continue;
      if (parameter.type.dtype_name.empty()) {
        note_dtype(parameter.name, parameter.type.dtypes, dtypes_[index]);
      }
      if (!parameter.is_contiguous) ++strided;
    }
    if (strided == 0) return;
    source_.note("contiguous", std::ranges::all_of(input_.arguments, is_contiguous) ? 1 : 0);
    for (size_t index = 0; strided > 1 && index < signature_.parameters.size(); ++index) {
      const Parameter& parameter = signature_.parameters[index];
      if (parameter.type.dtypes.empty() || parameter.is_contiguous) continue;
      source_.note(parameter.name + "_contiguous", is_contiguous(input_.arguments[index]) ? 1 : 0);
    }
  }

  const Signature& signature_;
  Source& source_;
  int64_t most_filled_;
  Box box_;
  /// One for each parameter.
  std::vector<DType> dtypes_;
  Input input_;
};

/// "B C H W", with "_" for an axis that has no name of its own.
std::string axis_names(const TensorType& type, size_t leading_axes) {
  std::vector<std::string> names;
  for (const Axis& axis : type.axes) {
    const std::string name = axis.size ? axis.size->expression.root().name : "";
    names.insert(names.end(), axis.size ? 1 : leading_axes, name.empty() ? "_" : name);
  }
  return fmt::to_string(fmt::join(names, " "));
}

}  // namespace

Input draw(const Signature& signature, Source& source, int64_t most_filled) {
  return Draw(signature, source, most_filled).all();
}

std::optional<Shape> shape_of(const TensorType& type, const engine::Dims& dims,
                              const Shape& leading) {
  Shape shape;
  shape.reserve(type.axes.size() + leading.size());
  for (const Axis& axis : type.axes) {
    if (!axis.size) {
      shape.insert(shape.end(), leading.begin(), leading.end());
    } else if (const auto size = axis.size->expression.evaluate(dims)) {
      shape.push_back(*size);
    } else {
      return std::nullopt;
    }
  }
  return shape;
}

std::optional<DType> named_dtype(const TensorType& type, const Signature& signature,
                                 const Input& input) {
  const auto found = std::ranges::find(signature.dtype_names, type.dtype_name, &DTypeName::name);
  if (found == signature.dtype_names.end()) return std::nullopt;
  return input.dtypes[found - signature.dtype_names.begin()];
}

void describe(const Signature& signature, const Input& input, Description& description) {
  for (size_t index = 0; index < signature.parameters.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    const detail::Argument& argument = input.arguments[index];
    const bool is_list = parameter.kind == ArgumentKind::list;
    const std::string axes = axis_names(parameter.type, input.leading.size());
    for (size_t position = 0; position < argument.operands.size(); ++position) {
      description.array(operand_name(parameter, position), argument.operands[position].array, axes,
                        parameter.requires_grad);
    }
    if (is_list && argument.operands.empty()) description.text(parameter.name, "[]");
    if (parameter.kind == ArgumentKind::integer)
      description.scalar(parameter.name, argument.integer);
    if (parameter.kind == ArgumentKind::real) description.scalar(parameter.name, argument.real);
    if (parameter.kind == ArgumentKind::boolean) {
      description.scalar(parameter.name, argument.integer != 0);
    }
  }
}

}  // namespace sf::signature
