// Signatures, checks and the functions that they are about.
#include <shapefuzz/checks.h>

#include "fuzz/checks/yardstick.h"
#include "fuzz/signature/signature.h"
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

detail::Function function_of(const py::object& execute) {
  return {.call = [execute](const detail::Call& one) {
    py::list values;
    py::list require_grad;
    for (const detail::Argument& argument : one.arguments) {
      if (argument.requires_grad) require_grad.append(values.size());
      values.append(value_of(argument));
    }
    const py::object weights = one.weights ? py::object(py::cpp_function(one.weights)) : py::none();
    const py::tuple returned = call(execute, values, require_grad, one.wants_outputs, weights);
    return detail::Returned{.outputs = arrays_of(returned[0]), .gradients = arrays_of(returned[1])};
  }};
}

std::vector<std::string> parameter_names(std::string text) {
  std::vector<std::string> names;
  for (const signature::Parameter& parameter : signature::parse(std::move(text)).parameters)
    names.push_back(parameter.name);
  return names;
}

/// For inputs that no check can vary, so only the usual rounding is allowed.
void expect_alike(const py::handle& got, const py::handle& want, const Tolerances& tolerance) {
  const checks::Outputs wanted = arrays_of(want);
  const detail::Function constant{
      .call = [&](const detail::Call&) { return detail::Returned{wanted}; }};
  checks::Yardstick yardstick(constant, {}, wanted, f64, tolerance_of(tolerance));
  if (const auto wrong = yardstick.difference(arrays_of(got))) fail("reference", *wrong);
}

}  // namespace

void define_functions(py::module_& module) {
  const py::class_<Check> check(module, "Check");
  for (const auto& [name, make] : {std::pair{"layout_independent", &layout_independent},
                                   {"device_independent", &device_independent},
                                   {"close_to_float64", &close_to_float64},
                                   {"gradients_match", &gradients_match}}) {
    module.def(name, [function = make](const Tolerances& tolerance) {
      return function(tolerance_of(tolerance));
    });
  }
  module.def("batch_independent", [](std::string dim, const Tolerances& tolerance) {
    return batch_independent(std::move(dim), tolerance_of(tolerance));
  });
  module.def("inputs_unchanged", &inputs_unchanged);
  module.def("finite", &sf::finite);
  module.def("repeatable", &repeatable);
  module.def("returns", &returns);
  module.def("matches", [](const py::object& execute, const Tolerances& tolerance) {
    return detail::matches(function_of(execute), tolerance_of(tolerance));
  });
  module.def("given",
             [](std::string text, const py::object& execute, const std::vector<Check>& checks) {
               return Contract{{detail::given(std::move(text), function_of(execute), checks)}};
             });
  module.def("parameter_names", &parameter_names);
  module.def("expect_alike", &expect_alike);
}

}  // namespace sf::python
