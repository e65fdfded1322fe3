// Signatures, checks and the functions that they are about.
#include "fuzz/checks/checks.h"
#include "fuzz/property/unchecked.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace {

using detail::ArgumentKind;
using Tolerances = std::optional<std::pair<double, double>>;

std::optional<Tolerance> tolerance_of(const Tolerances& pair) {
  if (!pair) return std::nullopt;
  return Tolerance{.relative = pair->first, .absolute = pair->second};
}

py::object value_of(const detail::Argument& argument) {
  switch (argument.kind) {
    case ArgumentKind::tensor:
      return to_python(argument.operands[0].array);
    case ArgumentKind::integer:
      return py::int_(argument.integer);
    case ArgumentKind::real:
      return py::float_(argument.real);
    case ArgumentKind::boolean:
      return py::bool_(argument.integer != 0);
    case ArgumentKind::list:
      break;
  }
  py::list list;
  for (const detail::Operand& operand : argument.operands) list.append(to_python(operand.array));
  return list;
}

detail::Returned returned_of(const py::tuple& returned) {
  return {.outputs = arrays_of(returned[0]),
          .structure = {returned[1].cast<std::string>(), returned[2].cast<std::vector<size_t>>()},
          .gradients = arrays_of(returned[3])};
}

std::vector<std::string> parameter_names(std::string text) {
  std::vector<std::string> names;
  for (const signature::Parameter& parameter : signature::parse(std::move(text)).parameters)
    names.push_back(parameter.name);
  return names;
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
    return returned_of(call(execute, values, require_grad, one.wants_outputs, incoming));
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
  module.def("parameter_names", &parameter_names);
  module.def("expect_match", &expect_match);
}

}  // namespace sf::python
