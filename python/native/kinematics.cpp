#include "properties/kinematics/contract.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace kinematics_binding {

using namespace kinematic;

/// The outputs, or with `weights` the gradients.
template <class Input>
std::vector<Array> run(const py::object& execute, Input input, const Array& weights = {}) {
  py::list arrays;
  for (const Array* array : tensors_of(input)) arrays.append(to_python(*array));
  return arrays_of(call(execute, input.parents, arrays, to_python(weights)));
}

Supports supports_of(const py::dict& options) {
  const auto is_set = [&](const char* name) { return options[name].cast<bool>(); };
  Supports supports{.dtypes = dtypes_of(options["dtypes"]),
                    .layouts = is_set("layouts"),
                    .unreachable_poses = is_set("unreachable_poses"),
                    .scaled_twists = is_set("scaled_twists"),
                    .empty_batch = is_set("empty_batch"),
                    .max_batch = options["max_batch"].cast<int64_t>(),
                    .orientations = is_set("orientations"),
                    .differentiable = is_set("differentiable")};
  for (const py::handle kind : options["trees"]) {
    const bool is_forest = position_of("trees", kind, {"forests", "any_numbering"}) == 0;
    (is_forest ? supports.forests : supports.any_numbering) = true;
  }
  return supports;
}

Contract contract_of(const py::object& ik, const py::object& fk, const py::dict& options) {
  Target target{.ik_gradients = [ik](const IkInput& input,
                                     const Array& weights) { return run(ik, input, weights); },
                .fk_gradients = [fk](const FkInput& input,
                                     const Array& weights) { return run(fk, input, weights); },
                .supports = supports_of(options)};
  if (!ik.is_none()) target.ik = [ik](const IkInput& input) { return run(ik, input).at(0); };
  if (!fk.is_none()) {
    target.fk = [fk](const FkInput& input) {
      const std::vector<Array> outputs = run(fk, input);
      return FkOutput{outputs.front(), outputs.size() > 1 ? outputs[1] : Array()};
    };
  }
  return kinematics(target);
}

}  // namespace kinematics_binding

void define_kinematics(py::module_& module) {
  module.def("kinematics", &kinematics_binding::contract_of);
}

}  // namespace sf::python
