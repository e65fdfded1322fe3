#include <algorithm>
#include <array>

#include "properties/optimizer/generator.h"

namespace sf::optimization {
namespace {

constexpr int64_t max_nodes = 12;

/// From gradients that `eps` swamps to those whose square overflows f16.
double draw_loss_scale(Source& src) {
  constexpr std::array scales = {0.0, -1.0, 0x1p-4, 0x1p-12, 0x1p-27, 0x1p6};
  return scales.at(src.choice("", {"0", "-1", "2^-4", "2^-12", "2^-27", "2^6"}));
}

}  // namespace

GraphDrawer::GraphDrawer(const std::vector<Parameter>& parameters)
    : parameter_count_(std::ssize(parameters)) {
  for (const Parameter& parameter : parameters) {
    shapes_.push_back(parameter.value.shape());
    if (parameter.value.dtype() == f64) graph_.dtype = f64;
  }
}

void GraphDrawer::draw_nodes(Source& src) {
  const auto nodes = [&](Source& graph) {
    return graph.list("nodes", 1, max_nodes, [&](Source& node) { return draw_node(node); });
  };
  graph_.nodes = src.option("graph", nodes).value_or(std::vector<Node>{});
}

int64_t GraphDrawer::draw_operand(Source& src, std::string_view name) const {
  return src.group(name, [&](Source& operand) {
    const bool has_nodes = std::ssize(shapes_) > parameter_count_;
    if (has_nodes && operand.choice("from", {"node", "parameter"}) == 0) {
      return parameter_count_ + operand.earlier("node");
    }
    return operand.index("parameter", "parameters", parameter_count_);
  });
}

Node GraphDrawer::draw_node(Source& src) {
  Node node;
  node.op = static_cast<Op>(
      src.choice("op", {"scale", "add", "multiply", "square", "tanh", "select", "sum", "detach"}));
  node.input = draw_operand(src, "input");
  Shape shape = shapes_[node.input];
  if (node.op == Op::add || node.op == Op::multiply) {
    node.other = draw_operand(src, "other");
  } else if (node.op == Op::scale) {
    node.data = src.array("by", graph_.dtype, shape);
  } else if (node.op == Op::select) {
    node.data = src.array("mask", boolean, shape);
    shape = {std::ranges::count(node.data.integers(), 1)};
  } else if (node.op == Op::sum) {
    shape = {};
  }
  node.no_grad = src.flag("no_grad");
  shapes_.push_back(std::move(shape));
  return node;
}

const Graph& GraphDrawer::finish(const std::vector<bool>& unused) {
  std::vector<bool> left_out = unused;
  left_out.resize(shapes_.size());
  for (const Node& node : graph_.nodes) {
    left_out[node.input] = true;
    if (node.other >= 0) left_out[node.other] = true;
  }
  for (int64_t operand = 0; operand < std::ssize(shapes_); ++operand) {
    if (!left_out[operand]) graph_.outputs.push_back(operand);
  }
  return graph_;
}

// One array serves all outputs, so that deleting a parameter leaves no list out of step. Each
// starts one element further on, so that no two get the same gradient.
std::vector<Array> GraphDrawer::draw_weights(Source& src) const {
  const int64_t count = std::ssize(graph_.outputs);
  int64_t length = 0;
  for (int64_t term = 0; term < count; ++term) {
    length = std::max(length, term + numel(shapes_[graph_.outputs[term]]));
  }
  std::vector<double> values = src.array("noise", graph_.dtype, {length}).reals();
  const double scale = src.option("loss_scale", draw_loss_scale).value_or(1);
  for (double& value : values) value = scale * (1 + value);

  std::vector<Array> weights;
  weights.reserve(count);
  for (int64_t term = 0; term < count; ++term) {
    const Shape& shape = shapes_[graph_.outputs[term]];
    weights.push_back(
        Array::from_reals(graph_.dtype, shape, std::span(values).subspan(term, numel(shape))));
  }
  return weights;
}

}  // namespace sf::optimization
