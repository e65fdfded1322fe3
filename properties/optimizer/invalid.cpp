// Programs with one flaw, which an optimizer must refuse.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "properties/optimizer/generator.h"

namespace sf::optimization {
namespace {

constexpr std::array<std::string_view, 6> flaw_names = {
    "bad_option", "bad_group_option", "repeated_parameter",
    "non_leaf",   "overlap",          "gradient_shape"};

/// torch.optim puts no bound on dampening, and a switch is wrong only in company.
Settings draw_bad_settings(Source& src, std::vector<Option> options, bool of_group) {
  std::erase_if(options, [&](Option option) {
    return option == Option::dampening || (is_switch(option) && option != Option::nesterov) ||
           (of_group && option == Option::initial_accumulator_value);
  });
  const Option option = src.pick("option", options);
  if (option == Option::nesterov) {
    if (!src.flag("dampened")) return {{option, 1}, {Option::momentum, 0}, {Option::dampening, 0}};
    return {{option, 1}, {Option::momentum, 0.9}, {Option::dampening, 0.5}};
  }
  constexpr std::array values = {-1.0, -1e-9, 1.0, 1.5};
  const bool is_beta = option == Option::beta1 || option == Option::beta2;
  return {{option, values.at(is_beta ? src.choice("value", {"-1", "-1e-9", "1", "1.5"})
                                     : src.choice("value", {"-1", "-1e-9"}))}};
}

std::string add_memory_flaw(Source& src, Flaw flaw, Parameter& parameter) {
  const DType dtype = parameter.value.dtype();
  Shape shape = parameter.value.shape();
  const int64_t axis = src.integer("axis", 0, std::ssize(shape) - 1);
  shape[axis] += 1;
  if (flaw == Flaw::overlap) {
    parameter.value = Array(dtype, shape, {.expand = axis});
    return "a parameter whose elements share memory";
  }
  if (src.choice("gradient", {"longer", "broadcastable"}) == 1) {
    parameter.value = Array(dtype, shape);
    shape[axis] = 1;
  }
  parameter.gradient = Array(dtype, shape);
  return fmt::format("a gradient of shape {} for a parameter of shape {}", sf::to_string(shape),
                     sf::to_string(parameter.value.shape()));
}

/// Returns the flaw in words.
std::string add_flaw(Source& src, Flaw flaw, const OptionDrawer& options, Program& program) {
  if (flaw == Flaw::bad_option) {
    const Settings bad = draw_bad_settings(src, options.options(), /*of_group=*/false);
    program.defaults = program.defaults.with(bad);
    return to_string(bad);
  }
  const int64_t odd = src.index("odd", "parameters", std::ssize(program.parameters));
  if (flaw == Flaw::overlap || flaw == Flaw::gradient_shape) {
    return add_memory_flaw(src, flaw, program.parameters[odd]);
  }
  if (flaw == Flaw::non_leaf) {
    program.parameters[odd].is_leaf = false;
    return "a parameter that is no leaf";
  }
  Group group{.parameters = {odd}};
  if (src.flag("added_late")) group.added_at = 0;
  if (flaw == Flaw::bad_group_option) {
    std::erase(program.groups[0].parameters, odd);
    group.settings = draw_bad_settings(src, options.options(), /*of_group=*/true);
  }
  program.groups.push_back(group);
  return flaw == Flaw::repeated_parameter ? "a parameter that is in two groups"
                                          : "a group with " + to_string(group.settings);
}

}  // namespace

std::string_view name_of(Flaw flaw) { return flaw_names.at(static_cast<size_t>(flaw)); }

InvalidProgram draw_invalid_program(Source& src, const Supports& supports) {
  InvalidProgram invalid{.program = {.algorithm = src.pick("algorithm", supports.algorithms)},
                         .flaw = src.pick("flaw", supports.refuses)};
  Program& program = invalid.program;
  const OptionDrawer options(program.algorithm, supports);
  program.defaults = options.defaults(src);
  const DType dtype = src.pick("dtype", supports.dtypes);
  program.groups.emplace_back();
  program.parameters = src.list("parameters", 1, 3, [&](Source& parameter, int64_t index) {
    program.groups[0].parameters.push_back(index);
    const int64_t least = std::max<int64_t>(supports.min_rank, 1);
    const int64_t most = std::max(least, std::min<int64_t>(supports.max_rank, 2));
    return Parameter{.value = Array(dtype, parameter.shape("shape", least, most, 1, 3))};
  });
  invalid.what = add_flaw(src, invalid.flaw, options, program);

  GraphDrawer graph(program.parameters);
  program.graph = graph.finish({});
  program.steps = {Step{.passes = {Pass{.weights = graph.draw_weights(src)}}}};
  for (const std::string_view name : flaw_names) src.note(name, name == name_of(invalid.flaw));
  src.note("added_late", program.groups.back().added_at.has_value());
  return invalid;
}

void describe(const InvalidProgram& invalid, Description& description) {
  describe(invalid.program, description);
}

}  // namespace sf::optimization
