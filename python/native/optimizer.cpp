// The contracts of optimizers and of training steps. A program goes to Python as plain objects with
// the field names of properties/optimizer/program.h.
#include "properties/optimizer/contract.h"
#include "properties/optimizer/generator.h"
#include "properties/optimizer/train_step.h"
#include "python/native/arrays.h"

namespace sf::python {
namespace optimizer_binding {

using namespace optimization;
using namespace py::literals;

template <class... Fields>
py::object record(Fields&&... fields) {
  return py::module_::import("types").attr("SimpleNamespace")(std::forward<Fields>(fields)...);
}

template <class Items, class Convert>
py::list list_of(const Items& items, const Convert& convert) {
  py::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

py::dict settings_of(const Settings& settings) {
  py::dict dict;
  for (const auto& [option, value] : settings) {
    dict[py::cast(name_of(option))] = is_switch(option) ? py::cast(value != 0) : py::cast(value);
  }
  return dict;
}

py::object step_of(const Step& step) {
  constexpr std::array clearings = {"to_none", "to_zero", "keep"};
  return record("resume"_a = step.resume, "start_values"_a = to_python(step.start_values),
                "changes"_a = list_of(step.changes,
                                      [](const Change& change) {
                                        return py::make_tuple(change.group,
                                                              settings_of(change.settings));
                                      }),
                "clearing"_a = clearings.at(static_cast<size_t>(step.clearing)),
                "passes"_a = list_of(step.passes, [](const Pass& pass) {
                  return py::make_tuple(to_python(pass.weights), pass.idle);
                }));
}

/// The options in which the program's optimizer differs from the one that the user makes.
Settings changed_defaults(const Program& program, const Options& given) {
  Settings changed;
  for (const Option option : options_of(program.algorithm)) {
    const double value = program.defaults.get(option);
    if (value != given.get(option)) changed.push_back({option, value});
  }
  return changed;
}

py::object program_of(const Program& program, const Options& given) {
  const auto parameter = [](const Parameter& one) {
    return record("value"_a = to_python(one.value), "frozen"_a = one.frozen,
                  "is_leaf"_a = one.is_leaf, "gradient"_a = to_python(one.gradient),
                  "state"_a = list_of(one.state.all(),
                                      [](const Array* buffer) { return to_python(*buffer); }));
  };
  const auto group = [](const Group& one) {
    return record("parameters"_a = one.parameters, "settings"_a = settings_of(one.settings),
                  "added_at"_a = one.added_at);
  };
  const auto node = [](const Node& one) {
    constexpr std::array ops = {"scale", "add",    "multiply", "square",
                                "tanh",  "select", "sum",      "detach"};
    return record("op"_a = ops.at(static_cast<size_t>(one.op)), "input"_a = one.input,
                  "other"_a = one.other, "data"_a = to_python(one.data), "no_grad"_a = one.no_grad);
  };
  return record("parameters"_a = list_of(program.parameters, parameter),
                "groups"_a = list_of(program.groups, group),
                "dtype"_a = static_cast<int>(program.graph.dtype),
                "nodes"_a = list_of(program.graph.nodes, node), "outputs"_a = program.graph.outputs,
                "seed"_a = program.seed,
                "settings"_a = settings_of(changed_defaults(program, given)));
}

Supports supports_of(const py::dict& options) {
  const Algorithm algorithm = named("algorithm", options["algorithm"], Algorithm::other);
  Supports supports{.algorithms = {algorithm},
                    .dtypes = dtypes_of(options["dtypes"]),
                    .layouts = options["layouts"].cast<bool>(),
                    .state_layouts = options["state_layouts"].cast<bool>(),
                    .groups = options["groups"].cast<bool>(),
                    .late_groups = false,
                    .schedules = false,
                    .resume = false,
                    .refuses = {},
                    .min_rank = options["min_rank"].cast<int64_t>(),
                    .max_rank = options["max_rank"].cast<int64_t>(),
                    .max_size = options["max_size"].cast<int64_t>(),
                    .empty_parameters = options["empty_parameters"].cast<bool>()};
  for (const py::handle flaw : options["refuses"]) {
    supports.refuses.push_back(named("refuses", flaw, Flaw::gradient_shape));
  }
  for (const py::handle option : options["fixed_options"]) {
    supports.fixed_options.push_back(named("fixed_options", option, Option::maximize));
  }
  const py::dict defaults = options["defaults"];
  Settings given;
  for (const Option option : options_of(algorithm)) {
    const py::object name = py::cast(name_of(option));
    if (defaults.contains(name)) {
      given.push_back({option, defaults[name].cast<double>()});
    } else {
      supports.fixed_options.push_back(option);
    }
  }
  // An option that it lacks does nothing.
  supports.defaults = library_defaults(algorithm).with({{Option::weight_decay, 0}}).with(given);
  const std::array events = {&supports.late_groups, &supports.changed_options, &supports.resume,
                             &supports.schedules};
  for (const py::handle event : options["events"]) {
    *events.at(position_of("events", event,
                           {"late_groups", "changed_options", "resume", "schedules"})) = true;
  }
  return supports;
}

Target target_of(const py::object& start, const Supports& supports) {
  const auto run = [start, given = supports.defaults.value_or(Options{})](const Program& program,
                                                                          Trace& trace) {
    const py::object execution = call(start, program_of(program, given));
    for (int64_t index = 0; index < std::ssize(program.steps); ++index) {
      std::vector<Observation> observations;
      for (const py::handle seen :
           call(execution.attr("run_step"), index, step_of(program.steps[index]))) {
        const std::vector<Array> arrays = arrays_of(seen);
        observations.push_back({arrays.at(0), arrays.at(1), arrays.at(2)});
      }
      trace.push_back(std::move(observations));
    }
    call(execution.attr("finish"));
  };
  return {.run = run, .supports = supports};
}

training::Step training_step(const py::object& take_step) {
  const py::tuple result = call(take_step);
  training::Step step{.loss = array_of(result[0])};
  for (const auto& [name, seen] : py::dict(result[1])) {
    const std::vector<Array> arrays = arrays_of(seen);
    step.parameters.push_back(
        {name.cast<std::string>(), arrays.at(0), arrays.at(1), arrays.at(2), arrays.at(3)});
  }
  return step;
}

}  // namespace optimizer_binding

void define_optimizer(py::module_& module) {
  using namespace optimizer_binding;
  module.def("optimizer",
             [](const py::object& start, const py::object& start_rival, const py::dict& options) {
               const Supports supports = supports_of(options);
               if (start_rival.is_none()) return optimizer(target_of(start, supports));
               return optimizer(target_of(start, supports), target_of(start_rival, supports));
             });
  module.def("train_step", [](const py::object& start) {
    return train_step([start](int64_t seed) {
      return [take_step = call(start, seed)] { return training_step(take_step); };
    });
  });
}

}  // namespace sf::python
