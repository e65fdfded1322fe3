// How a finding shows a program.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "properties/optimizer/generator.h"

namespace sf::optimization {
namespace {

using Words = std::vector<std::string>;

std::string joined(const Words& words, std::string_view separator) {
  return fmt::to_string(fmt::join(words, separator));
}

std::string operand_name(const Program& program, int64_t operand) {
  const int64_t count = std::ssize(program.parameters);
  return operand < count ? fmt::format("p{}", operand) : fmt::format("x{}", operand - count);
}

std::string operand_names(const Program& program, const std::vector<int64_t>& operands) {
  Words names;
  names.reserve(operands.size());
  for (const int64_t operand : operands) names.push_back(operand_name(program, operand));
  return joined(names, ", ");
}

std::string optimizer_text(const Program& program) {
  const Options library = library_defaults(program.algorithm);
  Settings shown;
  for (const Option option : options_of(program.algorithm)) {
    const double value = program.defaults.get(option);
    if (option == Option::lr || value != library.get(option)) shown.push_back({option, value});
  }
  return fmt::format("{}({})", name_of(program.algorithm), to_string(shown));
}

std::string memory_text(const Array& array) {
  return fmt::format("{}, strides {}{}", type_string(array), sf::to_string(array.strides()),
                     array.offset() == 0 ? "" : fmt::format(", offset {}", array.offset()));
}

void describe_parameter(const Parameter& parameter, const std::string& name,
                        Description& description) {
  description.array(name + (parameter.frozen ? " (frozen)" : ""), parameter.value);
  if (!parameter.is_leaf) description.text(name, "reaches the optimizer as the result of a clone");
  if (parameter.gradient.defined())
    description.text(name + ".grad", memory_text(parameter.gradient));
  constexpr std::array roles = {".momentum", ".average", ".squares", ".peak"};
  for (size_t role = 0; role < roles.size(); ++role) {
    const Array& buffer = *parameter.state.all()[role];
    if (buffer.defined()) description.text(name + roles[role], memory_text(buffer));
  }
}

void describe_groups(const Program& program, Description& description) {
  if (program.groups.size() == 1 && program.groups[0].settings.empty()) return;
  for (size_t index = 0; index < program.groups.size(); ++index) {
    const Group& group = program.groups[index];
    Words parts = {group.parameters.empty() ? "empty" : operand_names(program, group.parameters)};
    if (!group.settings.empty()) parts.push_back(to_string(group.settings));
    if (group.added_at) {
      parts.push_back(fmt::format("by add_param_group before step {}", *group.added_at + 1));
    }
    description.text(fmt::format("group {}", index), joined(parts, "; "));
  }
}

void describe_graph(const Program& program, Description& description) {
  constexpr std::array formulas = {"{0} * {2}", "{0} + {1}", "{0} * {1}", "square({0})",
                                   "tanh({0})", "{0}[{2}]",  "sum({0})",  "detach({0})"};
  for (size_t index = 0; index < program.graph.nodes.size(); ++index) {
    const Node& node = program.graph.nodes[index];
    const std::string data = fmt::format("{}{}", node.op == Op::select ? "mask" : "c", index);
    const std::string formula =
        fmt::format(fmt::runtime(formulas.at(static_cast<size_t>(node.op))),
                    operand_name(program, node.input), operand_name(program, node.other), data);
    if (node.data.defined()) description.array(data, node.data);
    description.text(fmt::format("x{}", index), formula + (node.no_grad ? ", under no_grad" : ""));
  }
  Words terms;
  terms.reserve(program.graph.outputs.size());
  for (const int64_t output : program.graph.outputs) {
    terms.push_back(fmt::format("sum(w{} * {})", terms.size(), operand_name(program, output)));
  }
  description.text("loss", terms.empty() ? "0" : joined(terms, " + "));
}

void describe_step(const Program& program, size_t index, Description& description) {
  const Step& step = program.steps[index];
  Words actions;
  if (step.resume) actions.emplace_back("save and load");
  for (const auto& [group, settings] : step.changes) {
    actions.push_back(fmt::format("set {} in group {}", to_string(settings), group));
  }
  if (step.clearing == Clearing::to_none) actions.emplace_back("zero_grad");
  if (step.clearing == Clearing::to_zero) actions.emplace_back("zero_grad(set_to_none=false)");
  for (const Pass& pass : step.passes) {
    actions.push_back(pass.idle.empty() ? "backward"
                                        : "backward without " + operand_names(program, pass.idle));
  }
  actions.emplace_back("step");
  description.text(fmt::format("step {}", index + 1), joined(actions, "; "));
  for (const Pass& pass : step.passes) {
    for (size_t term = 0; term < pass.weights.size(); ++term) {
      description.array(fmt::format("  w{}", term), pass.weights[term]);
    }
  }
}

constexpr int64_t max_operators = 16;
/// Unless the operators read more than that.
constexpr size_t max_parameters = 6;

/// The first operators, all that they read, and then the first parameters.
std::set<int64_t> operands_to_show(const Program& program) {
  const int64_t parameters = std::ssize(program.parameters);
  const int64_t operators = std::min<int64_t>(std::ssize(program.graph.nodes), max_operators);
  std::set<int64_t> shown;
  for (int64_t index = 0; index < operators; ++index) {
    const Node& node = program.graph.nodes[index];
    shown.insert({parameters + index, node.input});
    if (node.other >= 0) shown.insert(node.other);
  }
  for (int64_t index = 0; index < parameters; ++index) {
    if (shown.size() < operators + max_parameters) shown.insert(index);
  }
  return shown;
}

Picture::Node node_of(const Program& program, int64_t operand) {
  constexpr std::array names = {"scale", "add",    "multiply", "square",
                                "tanh",  "select", "sum",      "detach"};
  const int64_t index = operand - std::ssize(program.parameters);
  if (index >= 0) {
    const Op op = program.graph.nodes[index].op;
    return {fmt::format("x{} {}", index, names.at(static_cast<size_t>(op)))};
  }
  const Parameter& parameter = program.parameters[operand];
  return {fmt::format("p{} {}{}", operand, sf::to_string(parameter.value.shape()),
                      parameter.frozen ? " frozen" : ""),
          !parameter.frozen};
}

/// `reader` is null for the loss.
Picture::Edge edge_from(const Program& program, int64_t operand, const Node* reader) {
  if (reader != nullptr && reader->op == Op::detach) return {.label = "detach", .cut = true};
  if (reader != nullptr && reader->no_grad) return {.label = "no_grad", .cut = true};
  int64_t passes = 0;
  int64_t idle = 0;
  for (const Step& step : program.steps) {
    passes += std::ssize(step.passes);
    for (const Pass& pass : step.passes) idle += std::ranges::count(pass.idle, operand);
  }
  if (idle == 0) return {};
  if (idle == passes) return {.label = "detached", .cut = true};
  return {.label = fmt::format("in {} of {} passes", idle, passes), .cut = true};
}

/// From the parameters to the loss. An edge is cut where no gradient flows back.
Picture picture_of(const Program& program) {
  Picture picture{
      .caption =
          "The marked parameters are to be trained. No gradient flows back over a cut edge."};
  std::map<int64_t, int64_t> places;
  for (const int64_t operand : operands_to_show(program)) {
    places[operand] = std::ssize(picture.nodes);
    picture.nodes.push_back(node_of(program, operand));
  }
  const auto connect = [&](int64_t operand, const Node* reader, int64_t place) {
    if (!places.contains(operand)) return;
    Picture::Edge& edge = picture.edges.emplace_back(edge_from(program, operand, reader));
    edge.from = places.at(operand);
    edge.to = place;
    if (operand < std::ssize(program.parameters))
      edge.cut_if = fmt::format("p{}, but it gets no gradient", operand);
  };
  for (const auto& [operand, place] : places) {
    const int64_t index = operand - std::ssize(program.parameters);
    if (index < 0) continue;
    const Node& node = program.graph.nodes[index];
    connect(node.input, &node, place);
    connect(node.other, &node, place);
  }
  for (const int64_t output : program.graph.outputs) connect(output, nullptr, std::ssize(places));
  picture.nodes.push_back({"loss"});

  const size_t operands = program.parameters.size() + program.graph.nodes.size();
  if (places.size() < operands) {
    picture.caption += fmt::format(" {} of {} parameters and operators.", places.size(), operands);
  }
  return picture;
}

}  // namespace

void describe(const Program& program, Description& description) {
  description.text("optimizer", optimizer_text(program));
  for (int64_t index = 0; index < std::ssize(program.parameters); ++index) {
    describe_parameter(program.parameters[index], operand_name(program, index), description);
  }
  describe_groups(program, description);
  describe_graph(program, description);
  for (size_t index = 0; index < program.steps.size(); ++index) {
    describe_step(program, index, description);
  }
  description.draw(picture_of(program));
}

}  // namespace sf::optimization
