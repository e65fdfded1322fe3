// A signature's arguments as a finding shows them, with a row for each leaf.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "fuzz/signature/draw.h"

namespace sf {

detail::Constant detail::scalar_of(const Argument& argument, size_t position) {
  const bool is_list = argument.kind == ArgumentKind::list;
  const ArgumentKind kind = is_list ? argument.element : argument.kind;
  if (kind == ArgumentKind::real)
    return is_list ? argument.operands[position].array.reals()[0] : argument.real;
  const int64_t number =
      is_list ? argument.operands[position].array.integers()[0] : argument.integer;
  if (kind == ArgumentKind::choice) return argument.options[number];
  return kind == ArgumentKind::boolean ? Constant(number != 0) : Constant(number);
}

namespace signature {
namespace {

/// "B C H W", with "_" for an axis that has no name of its own.
std::string axis_names(const TensorType& type, const Input& input) {
  std::vector<std::string> names;
  for (const Axis& axis : type.axes) {
    const std::string name = axis.size ? axis.size->expression.root().name : "";
    names.insert(names.end(), axis.size ? 1 : input.leading.size(),
                 !name.empty() && has_size_of(axis, name, input) ? name : "_");
  }
  return fmt::to_string(fmt::join(names, " "));
}

struct RowWriter {
  const Signature& signature;
  const Input& input;
  Description& description;
  int64_t most_filled;

  /// `position` is that in the list around the form, if there is one.
  void add(const Form& form, const std::string& path, size_t position) const {
    const detail::Argument& argument = input.arguments[form.leaf];
    if (form.kind == Form::Kind::leaf) {
      add_leaf(signature.parameters[form.leaf], argument, path, position);
    } else if (form.kind == Form::Kind::optional) {
      argument.integer != 0 ? add(form.children[0], path, position) : description.scalar(path, {});
    } else if (form.kind == Form::Kind::list) {
      if (argument.integer == 0) description.text(path, "[]");
      for (int64_t element = 0; element < argument.integer; ++element)
        add(form.children[0], fmt::format("{}[{}]", path, element), element);
    } else if (form.children.empty()) {
      description.text(path, form.kind == Form::Kind::dict    ? "{}"
                             : form.kind == Form::Kind::tuple ? "()"
                                                              : "[]");
    } else {
      for (size_t child = 0; child < form.children.size(); ++child)
        add(form.children[child], path + step_to(form, child), position);
    }
  }

  void add_leaf(const Parameter& parameter, const detail::Argument& argument,
                const std::string& path, size_t position) const {
    if (!parameter.holds_tensors()) return description.scalar(path, scalar_of(argument, position));
    const detail::Operand& operand = argument.operands[position];
    const Array& array = operand.array;
    const std::string axes = axis_names(parameter.type, input);
    if (array.numel() > most_filled) {
      description.text(path, fmt::format("{}[{}], not filled", sf::name_of(array.dtype()),
                                         fmt::join(array.shape(), ", ")));
    } else if (operand.is_complex) {
      description.complex_array(path, array, axes, argument.requires_grad);
    } else {
      description.array(path, array, axes, argument.requires_grad);
    }
  }
};

}  // namespace

void describe(const Signature& signature, const Input& input, Description& description,
              int64_t most_filled, std::string_view inside) {
  const RowWriter rows{signature, input, description, most_filled};
  for (const NamedArgument& argument : signature.arguments) {
    const std::string& name = argument.form.key;
    if (argument.is_passed || !name.starts_with('_'))
      rows.add(argument.form, inside.empty() ? name : fmt::format("{}['{}']", inside, name), 0);
  }
}

}  // namespace signature
}  // namespace sf
