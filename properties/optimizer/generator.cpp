#include "properties/optimizer/generator.h"

#include <algorithm>

#include <shapefuzz/large.h>

namespace sf::optimization {
namespace {

/// The last step by which a group has joined, or a gradient has started.
constexpr int64_t latest_start = 3;

struct Limits {
  int64_t parameters;
  /// Of one parameter.
  int64_t elements;
  int64_t steps;
};

/// The cost of a run is the product of the three, so a program is large in one way at most.
Limits draw_limits(Source& src, Focus focus) {
  constexpr Limits ordinary{.parameters = 3, .elements = 300, .steps = 4};
  const Limits wide{
      .parameters = 1024, .elements = int64_t{1} << (is_very_large(src) ? 33 : 24), .steps = 2};
  constexpr Limits lengthy{.parameters = 2, .elements = 16, .steps = 1024};
  const auto stretch = [&](Source& way) {
    if (focus == Focus::layout) return wide;
    return way.choice("", {"long", "wide"}) == 0 ? lengthy : wide;
  };
  return src.option("stretch", stretch).value_or(ordinary);
}

Shape draw_shape(Source& src, const Supports& supports, int64_t max_elements) {
  int64_t room = max_elements;
  return src.axes("shape", supports.min_rank, supports.max_rank, [&](Source& axis) {
    const int64_t size =
        axis.dim("", supports.empty_parameters ? 0 : 1, std::min(room, supports.max_size));
    room /= std::max<int64_t>(size, 1);
    return size;
  });
}

class ProgramDrawer {
 public:
  ProgramDrawer(Source& src, const Supports& supports, Focus focus)
      : supports_(supports),
        focus_(focus),
        program_{.algorithm = src.pick("algorithm", supports.algorithms)},
        options_(program_.algorithm, supports),
        limits_(draw_limits(src, focus)),
        dtype_(src.pick("dtype", supports.dtypes)),
        strided_(focus == Focus::layout ||
                 (focus == Focus::resume && supports.layouts && src.flag("strided"))) {}

  Program draw(Source& src) {
    program_.defaults = options_.defaults(src);
    program_.parameters =
        src.list("parameters", 1, limits_.parameters, [&](Source& parameter, int64_t index) {
          place_in_group(parameter, index);
          return draw_parameter(parameter);
        });
    GraphDrawer graph(program_.parameters);
    if (focus_ == Focus::graph) graph.draw_nodes(src);
    program_.graph = graph.finish(unused_);
    const int64_t fewest_steps = focus_ == Focus::resume ? 2 : 1;
    program_.steps =
        src.list("steps", fewest_steps, limits_.steps,
                 [&](Source& step, int64_t index) { return draw_step(step, index, graph); });
    if (focus_ == Focus::resume) draw_resumption(src);
    return std::move(program_);
  }

 private:
  /// A parameter starts a group, or joins the last one.
  void place_in_group(Source& src, int64_t parameter) {
    std::vector<Group>& groups = program_.groups;
    const auto start_group = [&](Source& part) {
      Group group{.settings = options_.group_settings(part, program_.defaults)};
      if (groups.empty() || !supports_.late_groups) return group;
      const auto step = [](Source& value) { return value.integer("", 0, latest_start); };
      group.added_at = std::max(groups.back().added_at, part.option("added_at", step));
      return group;
    };
    const auto group = supports_.groups ? src.option("group", start_group) : std::nullopt;
    if (group || groups.empty()) {
      groups.push_back(group.value_or(Group{}));
      current_.push_back(program_.defaults.with(groups.back().settings));
    }
    groups.back().parameters.push_back(parameter);
    group_of_.push_back(std::ssize(groups) - 1);
  }

  Parameter draw_parameter(Source& src) {
    const auto own_dtype = [&](Source& own) { return own.pick("", supports_.dtypes); };
    const DType dtype = unused_.empty() ? dtype_ : src.option("dtype", own_dtype).value_or(dtype_);
    const Shape shape = draw_shape(src, supports_, limits_.elements);
    const Layout layout = strided_ ? src.layout("layout", std::ssize(shape)) : Layout{};
    Parameter parameter{.value = src.array("values", dtype, shape, {}, layout)};
    if (strided_) draw_memory(src, parameter);

    enum Role : uint8_t { late, frozen, unused, trained };
    const auto draw_role = [](Source& role) {
      return static_cast<Role>(role.choice("", {"late", "frozen", "unused", "trained"}));
    };
    const Role role = src.option("role", draw_role).value_or(trained);
    parameter.frozen = role == frozen;
    unused_.push_back(role == unused);
    first_step_.push_back(role == late ? src.integer("first_step", 1, latest_start) : 0);
    return parameter;
  }

  void draw_memory(Source& src, Parameter& parameter) const {
    const Array& value = parameter.value;
    const auto buffer = [&](Source& part, std::string_view name) {
      return Array(value.dtype(), value.shape(), part.layout(name, value.rank()));
    };
    const size_t gradient = src.choice("gradient", {"contiguous", "from_autograd", "strided"});
    if (gradient == 0) parameter.gradient = Array(value.dtype(), value.shape());
    if (gradient == 2) parameter.gradient = buffer(src, "gradient_layout");
    if (!supports_.state_layouts) return;
    const auto state = [&](Source& part) {
      return BuffersOf<Array>{buffer(part, "momentum"), buffer(part, "average"),
                              buffer(part, "squares"), buffer(part, "peak")};
    };
    parameter.state = src.option("state", state).value_or(BuffersOf<Array>{});
  }

  int64_t draw_parameter_index(Source& src, std::string_view name) const {
    return src.index(name, "parameters", std::ssize(program_.parameters));
  }

  Pass draw_pass(Source& src, int64_t step, const GraphDrawer& graph) const {
    Pass pass{.weights = graph.draw_weights(src)};
    const auto skipped =
        src.option("skip", [&](Source& skip) { return draw_parameter_index(skip, ""); });
    for (int64_t index = 0; index < std::ssize(first_step_); ++index) {
      if (step < first_step_[index] || index == skipped) pass.idle.push_back(index);
    }
    return pass;
  }

  /// Schedules and toggles are also among the changes of any option, but too rarely there.
  std::vector<Change> draw_changes(Source& src, int64_t step) {
    std::vector<Change> changes;
    const auto maybe = [&](std::string_view name, auto draw_settings) {
      const auto change = src.option(name, [&](Source& part) {
        int64_t group = group_of_[draw_parameter_index(part, "group_of")];
        while (!is_present(program_.groups[group], step)) --group;
        return Change{group, (options_.*draw_settings)(part, current_[group])};
      });
      if (!change || change->settings.empty()) return;
      current_[change->group] = current_[change->group].with(change->settings);
      changes.push_back(*change);
    };
    maybe("schedule", &OptionDrawer::schedule);
    if (!supports_.changed_options) return changes;
    maybe("toggle", &OptionDrawer::toggle);
    maybe("change", &OptionDrawer::change);
    return changes;
  }

  Step draw_step(Source& src, int64_t index, const GraphDrawer& graph) {
    Step step;
    if (index > 0) {
      if (supports_.schedules || supports_.changed_options) step.changes = draw_changes(src, index);
      step.clearing = static_cast<Clearing>(src.choice("clear", {"to_none", "to_zero", "keep"}));
    }
    const auto pass = [&](Source& part) { return draw_pass(part, index, graph); };
    step.passes.push_back(pass(src));
    if (focus_ == Focus::graph) {
      if (auto second = src.option("second_pass", pass)) step.passes.push_back(std::move(*second));
    }
    return step;
  }

  /// Resuming after the last step would show nothing, so that stands for before the first.
  void draw_resumption(Source& src) {
    const int64_t count = std::ssize(program_.steps);
    program_.steps[(src.index("resume_after", "steps", count) + 1) % count].resume = true;
  }

  const Supports& supports_;
  Focus focus_;
  Program program_;
  OptionDrawer options_;
  Limits limits_;
  DType dtype_;
  bool strided_;
  /// By group: its options after the changes so far.
  std::vector<Options> current_;
  // By parameter.
  std::vector<int64_t> group_of_;
  std::vector<bool> unused_;
  std::vector<int64_t> first_step_;
};

}  // namespace

Program draw_program(Source& src, const Supports& supports, Focus focus) {
  Program program = ProgramDrawer(src, supports, focus).draw(src);
  note_features(src, program);
  return program;
}

}  // namespace sf::optimization
