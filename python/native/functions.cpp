// Signatures, checks and the functions that they are about.
#include "fuzz/checks/checks.h"
#include "fuzz/property/unchecked.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace {

using detail::ArgumentKind;

/// A complex array is a tuple of one.
py::object value_of(const detail::Argument& argument, size_t position) {
  if ((argument.kind == ArgumentKind::list ? argument.element : argument.kind) !=
      ArgumentKind::tensor)
    return py::cast(scalar_of(argument, position));
  if (argument.operands.empty()) return py::none();
  const detail::Operand& operand = argument.operands[position];
  const py::object array = to_python(operand.array);
  return operand.is_complex ? py::make_tuple(array) : array;
}

py::object value_of(const detail::Argument& argument) {
  if (argument.kind != ArgumentKind::list) return value_of(argument, 0);
  py::list list;
  for (size_t position = 0; position < argument.operands.size(); ++position)
    list.append(value_of(argument, position));
  // Those of an absent leaf.
  while (static_cast<int64_t>(list.size()) < argument.integer) list.append(py::none());
  return list;
}

detail::Returned returned_of(const py::tuple& returned) {
  return {.outputs = arrays_of(returned[0]),
          .structure = {returned[1].cast<std::string>(), returned[2].cast<std::vector<size_t>>(),
                        returned[3].cast<decltype(detail::Structure::converted)>()},
          .gradients = arrays_of(returned[4])};
}

py::tuple tuple_of(const detail::Form& form) {
  constexpr std::array kinds = {"leaf", "optional", "list", "fixed_list", "tuple", "dict"};
  py::list children;
  for (const detail::Form& child : form.children) children.append(tuple_of(child));
  return py::make_tuple(kinds.at(static_cast<size_t>(form.kind)), form.leaf, form.key, children);
}

/// As `Arguments` in shapefuzz/_arguments.py reads it.
py::tuple outline_of(std::string text) {
  const signature::Signature signature = signature::parse(std::move(text));
  py::list arguments;
  for (const signature::NamedArgument& argument : signature.arguments) {
    if (argument.is_passed)
      arguments.append(
          py::make_tuple(tuple_of(argument.form), argument.is_keyword, argument.is_dispensable));
  }
  py::list leaves;
  for (const signature::Parameter& parameter : signature.parameters) {
    std::vector<std::string_view> dtypes;
    if (parameter.holds_tensors()) {
      for (const signature::ElementType type : parameter.type.dtypes)
        dtypes.push_back(name_of(type));
    }
    leaves.append(
        py::make_tuple(parameter.path, parameter.path_in_element, dtypes, parameter.requires_grad));
  }
  return py::make_tuple(arguments, leaves);
}

/// For each leaf, the dim that it or its length is, and the texts of its axes. Those of a ragged
/// one are empty.
auto sizes_of(std::string text) {
  std::vector<std::pair<std::string, std::vector<std::string>>> leaves;
  for (const signature::Parameter& parameter : signature::parse(std::move(text)).parameters) {
    auto& [name, axes] = leaves.emplace_back();
    if (parameter.kind == ArgumentKind::integer) name = parameter.name;
    if (parameter.kind == ArgumentKind::list) name = parameter.list_name;
    for (const signature::Axis& axis : parameter.type.axes) {
      axes.push_back(!axis.size ? "..." : axis.is_ragged ? "" : axis.size->expression.text());
      if (axis.may_broadcast) axes.back() += "|1";
    }
  }
  return leaves;
}

/// The coarsest dtype to which a generator converted its draws, if the result shows that it was
/// used or there is no finer one to use. `dtypes` are those of the generator's tensors.
DType converted_precision(const detail::Arguments& drawn, const std::vector<int>& dtypes,
                          const detail::Returned& got) {
  DType precision = f64;
  for (const int code : dtypes) {
    const auto dtype = static_cast<DType>(code);
    const auto is_finer = [&](int other) {
      return is_floating(DType(other)) && epsilon_of(DType(other)) < epsilon_of(dtype);
    };
    const auto has_it = [&](const Array& output) {
      return output.defined() && output.dtype() == dtype;
    };
    if (checks::has_array(drawn, [&](DType one) { return one == dtype; })) continue;
    if (std::ranges::none_of(dtypes, is_finer) || std::ranges::any_of(got.outputs, has_it))
      precision = checks::coarsest(precision, dtype);
  }
  return precision;
}

/// For a generator's value. Each side is a function of the drawn arrays, and what it gave.
void expect_match(const Draws& draws, const py::tuple& got, const py::tuple& want,
                  const std::vector<int>& dtypes, const Tolerances& tolerance) {
  const detail::Arguments& arguments = draws.values.value();
  const checks::Rules rules{
      .tolerance = tolerance_of(tolerance),
      .precision = converted_precision(arguments, dtypes, returned_of(got[1]))};
  checks::Evidence evidence;
  const detail::Function function = function_of(got[0]);
  const detail::Function reference = function_of(want[0]);
  const auto compare = [&](const detail::Returned& own, const detail::Returned& other,
                           DType least) {
    checks::Rules widened = rules;
    widened.precision = checks::coarsest(rules.precision, least);
    checks::expect_match(arguments, {function, own}, {reference, other}, widened, evidence);
  };
  checks::allowing_tf32(
      [&](DType precision) { compare(returned_of(got[1]), returned_of(want[1]), precision); },
      [&] { compare(checks::call(function, arguments), checks::call(reference, arguments), f64); });
  if (const auto why = evidence.why_unchecked(); !why.empty())
    runner::note_unchecked("matches", why);
}

}  // namespace

std::optional<Tolerance> tolerance_of(const Tolerances& pair) {
  if (!pair) return std::nullopt;
  return Tolerance{.relative = pair->first, .absolute = pair->second};
}

detail::Function function_of(const py::object& execute) {
  return {.call = [execute](const detail::Call& one) {
    py::list values;
    py::list require_grad;
    for (const detail::Argument& argument : one.arguments) {
      if (argument.requires_grad) require_grad.append(values.size());
      values.append(value_of(argument));
    }
    py::object incoming = py::none();
    if (one.incoming) {
      incoming = py::cpp_function([&](size_t index, const Array& output) {
        return one.incoming(index, output.dtype(), output.shape());
      });
    }
    detail::Returned returned =
        returned_of(call(execute, values, require_grad, one.wants_outputs, incoming));
    // The scalars of a list are operands too, but Python saw no tensor for them.
    size_t next = 0;
    for (const detail::Argument& argument : one.arguments) {
      if (one.incoming && argument.element != ArgumentKind::tensor &&
          next <= returned.gradients.size()) {
        returned.gradients.insert(returned.gradients.begin() + static_cast<ptrdiff_t>(next),
                                  argument.operands.size(), Array());
      }
      next += argument.operands.size();
    }
    return returned;
  }};
}

void define_functions(py::module_& module) {
  py::class_<Check>(module, "Check")
      .def(py::init([](std::string name, std::string text, const Tolerances& tolerance,
                       const py::object& reference) {
        // A wrong name shows where it was typed.
        checks::definition_of(name);
        Check check{std::move(name), std::move(text), tolerance_of(tolerance)};
        if (!reference.is_none()) check.reference = function_of(reference);
        return check;
      }));
  module.def("needs_outputs",
             [](std::string_view name) { return checks::definition_of(name).needs_outputs; });
  module.def("given",
             [](std::string text, const py::object& execute, const std::vector<Check>& checks) {
               return Contract{{detail::given(std::move(text), function_of(execute), checks)}};
             });
  module.def("outline_of", &outline_of);
  module.def("sizes_of", &sizes_of);
  module.def("expect_match", &expect_match);
}

}  // namespace sf::python
