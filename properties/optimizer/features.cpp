#include <algorithm>
#include <utility>

#include "properties/optimizer/generator.h"

namespace sf::optimization {
namespace {

using std::ranges::any_of;

bool skips_memory(const Array& array) {
  if (!array.defined() || array.numel() == 0) return false;
  int64_t span = 1;
  for (int64_t axis = 0; axis < array.rank(); ++axis) {
    span += (array.size(axis) - 1) * array.strides()[axis];
  }
  return span > array.numel();
}

/// Whether the two place some element differently.
bool strides_differ(const Array& a, const Array& b) {
  if (!b.defined()) return false;
  for (int64_t axis = 0; axis < a.rank(); ++axis) {
    if (a.size(axis) > 1 && a.strides()[axis] != b.strides()[axis]) return true;
  }
  return false;
}

void note_parameters(Source& src, const std::vector<Parameter>& parameters) {
  const auto mark = [&](std::string_view name, const auto& holds) {
    src.note(name, any_of(parameters, holds));
  };
  int64_t largest = 0;
  int64_t largest_half = 0;
  for (const Parameter& parameter : parameters) {
    const Array& value = parameter.value;
    largest = std::max(largest, value.numel());
    if (size_of(value.dtype()) == 2) largest_half = std::max(largest_half, value.numel());
  }
  src.note("elements", largest);
  src.note("half_elements", largest_half);
  mark("scalar", [](const Parameter& p) { return p.value.rank() == 0; });
  mark("empty", [](const Parameter& p) { return p.value.numel() == 0; });
  mark("frozen", [](const Parameter& p) { return p.frozen; });
  mark("mixed_dtypes",
       [&](const Parameter& p) { return p.value.dtype() != parameters[0].value.dtype(); });
  mark("gaps", has_gaps);
  mark("gradient_strides_differ",
       [](const Parameter& p) { return strides_differ(p.value, p.gradient); });
  mark("state_strides_differ", [](const Parameter& p) {
    return any_of(p.state.all(), [&](const Array* one) { return strides_differ(p.value, *one); });
  });
}

void note_graph(Source& src, const Program& program) {
  const std::vector<Node>& nodes = program.graph.nodes;
  std::vector<int64_t> readers(program.parameters.size() + nodes.size());
  for (const int64_t output : program.graph.outputs) ++readers[output];
  for (const Node& node : nodes) {
    ++readers[node.input];
    if (node.other >= 0) ++readers[node.other];
  }
  readers.resize(program.parameters.size());
  src.note("nodes", std::ssize(nodes));
  src.note("shared", any_of(readers, [](int64_t count) { return count > 1; }));
  src.note("unused", any_of(readers, [](int64_t count) { return count == 0; }));
  src.note("detach", any_of(nodes, [](const Node& node) { return node.op == Op::detach; }));
  src.note("no_grad", any_of(nodes, &Node::no_grad));
  src.note("empty_mask", any_of(nodes, [](const Node& node) {
             return node.op == Op::select && std::ranges::count(node.data.integers(), 1) == 0;
           }));
}

void note_groups(Source& src, const Program& program) {
  const Options library = library_defaults(program.algorithm);
  const auto restores_default = [&](const Setting& setting) {
    return setting.value == library.get(setting.option) &&
           setting.value != program.defaults.get(setting.option);
  };
  const std::vector<Group>& groups = program.groups;
  src.note("groups", std::ssize(groups));
  src.note("group_options", any_of(groups, [](const Group& g) { return !g.settings.empty(); }));
  src.note("group_restores_default",
           any_of(groups, [&](const Group& g) { return any_of(g.settings, restores_default); }));
  src.note("late_group", any_of(groups, [&](const Group& g) {
             return g.added_at && *g.added_at < std::ssize(program.steps);
           }));
}

/// The options that need state of their own: whether any group has one, and whether any gains it.
void note_stateful_options(Source& src, const Program& program) {
  constexpr std::array<std::pair<Option, std::string_view>, 3> stateful = {
      {{Option::momentum, "momentum_switched_on"},
       {Option::amsgrad, "amsgrad_switched_on"},
       {Option::centered, "centered_switched_on"}}};
  for (const auto& [option, switched_on] : stateful) {
    std::vector<Options> current;
    current.reserve(program.groups.size());
    for (const Group& group : program.groups)
      current.push_back(program.defaults.with(group.settings));
    const auto is_on = [&](const Options& options) { return options.get(option) != 0; };
    const bool starts_on = any_of(current, is_on);
    bool is_gained = false;
    for (const Step& step : program.steps) {
      for (const auto& [group, settings] : step.changes) {
        const Options before = std::exchange(current[group], current[group].with(settings));
        is_gained = is_gained || (is_on(current[group]) && !is_on(before));
      }
    }
    src.note(name_of(option), starts_on || is_gained);
    src.note(switched_on, is_gained);
  }
}

void note_steps(Source& src, const std::vector<Step>& steps) {
  const auto is_idle = [](const Step& step, int64_t parameter) {
    return std::ranges::all_of(step.passes, [&](const Pass& pass) {
      return std::ranges::binary_search(pass.idle, parameter);
    });
  };
  bool starts_late = false;
  bool skips = false;
  for (size_t index = 1; index < steps.size(); ++index) {
    for (const int64_t parameter : steps[0].passes[0].idle) {
      starts_late =
          starts_late || (is_idle(steps[0], parameter) && !is_idle(steps[index], parameter));
    }
    for (const int64_t parameter : steps[index].passes[0].idle) {
      skips = skips || (is_idle(steps[index], parameter) && !is_idle(steps[index - 1], parameter));
    }
  }
  src.note("late_gradient", starts_late);
  src.note("skipped_step", skips);
  src.note("accumulates", any_of(steps, [](const Step& step) {
             return step.passes.size() > 1 || step.clearing == Clearing::keep;
           }));
  src.note("changed_option", any_of(steps, [](const Step& s) { return !s.changes.empty(); }));
}

}  // namespace

bool has_gaps(const Parameter& parameter) {
  return skips_memory(parameter.value) || skips_memory(parameter.gradient) ||
         any_of(parameter.state.all(), [](const Array* buffer) { return skips_memory(*buffer); });
}

void note_features(Source& src, const Program& program) {
  note_parameters(src, program.parameters);
  note_graph(src, program);
  note_groups(src, program);
  note_stateful_options(src, program);
  note_steps(src, program.steps);
}

}  // namespace sf::optimization
