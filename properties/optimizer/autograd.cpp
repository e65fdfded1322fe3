// The reference's gradients.
#include <utility>

#include "properties/optimizer/reference.h"

namespace sf::optimization {
namespace {

struct Operand {
  Shape shape;
  Intervals value;
  bool is_tracked = false;
  Gradient gradient;
};

template <class Element>
Intervals tabulate(size_t count, const Element& element) {
  Intervals result(count);
  for (size_t i = 0; i < count; ++i) result[i] = element(i);
  return result;
}

void accumulate(const Arithmetic& math, Gradient& total, Intervals more) {
  if (!total) {
    total = std::move(more);
    return;
  }
  for (size_t i = 0; i < more.size(); ++i) (*total)[i] = math.add((*total)[i], more[i]);
}

/// Reverse-mode differentiation of one pass.
class Tape {
 public:
  Tape(DType dtype, std::vector<Operand> parameters)
      : math_(dtype), operands_(std::move(parameters)) {}

  Operand& operator[](int64_t index) { return operands_[index]; }

  void forward(const Node& node) {
    Operand result{.shape = operands_[node.input].shape, .value = value_of(node)};
    if (node.op == Op::select) result.shape = {std::ssize(result.value)};
    if (node.op == Op::sum) result.shape = {};
    result.is_tracked =
        !node.no_grad && node.op != Op::detach &&
        (operands_[node.input].is_tracked || (node.other >= 0 && operands_[node.other].is_tracked));
    operands_.push_back(std::move(result));
  }

  void send(int64_t to, Intervals gradient) {
    if (operands_[to].is_tracked) accumulate(math_, operands_[to].gradient, std::move(gradient));
  }

  void backward(const Node& node, const Operand& result) {
    if (!result.gradient) return;
    send(node.input, input_gradient(node, result));
    if (node.other < 0) return;
    Intervals gradient = node.op == Op::add
                             ? *result.gradient
                             : product(*result.gradient, operands_[node.input].value);
    if (sums_other(node)) gradient.assign(operands_[node.other].value.size(), math_.sum(gradient));
    send(node.other, std::move(gradient));
  }

 private:
  Intervals product(const Intervals& a, const Intervals& b) const {
    return tabulate(a.size(), [&](size_t i) { return math_.multiply(a[i], b[i]); });
  }

  bool sums_other(const Node& node) const {
    return operands_[node.other].shape != operands_[node.input].shape;
  }

  Intervals other_value(const Node& node) const {
    const Intervals& other = operands_[node.other].value;
    if (!sums_other(node)) return other;
    return Intervals(operands_[node.input].value.size(), math_.sum(other));
  }

  Interval tanh(Interval x) const {
    // Libraries promise tanh to a few units in the last place only.
    const Interval y{std::tanh(x.lo), std::tanh(x.hi)};
    return x.is_known() ? math_.widened(y, 4 * y.magnitude()) : x;
  }

  Intervals value_of(const Node& node) const {
    const Intervals& x = operands_[node.input].value;
    switch (node.op) {
      case Op::scale:
        return product(x, exact_intervals(node.data.reals()));
      case Op::add: {
        const Intervals other = other_value(node);
        return tabulate(x.size(), [&](size_t i) { return math_.add(x[i], other[i]); });
      }
      case Op::multiply:
        return product(x, other_value(node));
      case Op::square:
        return product(x, x);
      case Op::tanh:
        return tabulate(x.size(), [&](size_t i) { return tanh(x[i]); });
      case Op::select: {
        Intervals selected;
        const std::vector<int64_t> mask = node.data.integers();
        for (size_t i = 0; i < x.size(); ++i) {
          if (mask[i] != 0) selected.push_back(x[i]);
        }
        return selected;
      }
      case Op::sum:
        return {math_.sum(x)};
      case Op::detach:
        break;
    }
    return x;
  }

  Intervals input_gradient(const Node& node, const Operand& result) const {
    const Intervals& x = operands_[node.input].value;
    const Intervals& incoming = *result.gradient;
    switch (node.op) {
      case Op::scale:
        return product(incoming, exact_intervals(node.data.reals()));
      case Op::multiply:
        return product(incoming, other_value(node));
      case Op::square:
        return product(incoming,
                       tabulate(x.size(), [&](size_t i) { return math_.add(x[i], x[i]); }));
      case Op::tanh: {
        const Intervals squares = product(result.value, result.value);
        const auto slope = [&](size_t i) { return math_.add({1, 1}, -squares[i]); };
        return product(incoming, tabulate(x.size(), slope));
      }
      case Op::select: {
        const std::vector<int64_t> mask = node.data.integers();
        auto next = incoming.begin();
        return tabulate(x.size(), [&](size_t i) { return mask[i] != 0 ? *next++ : Interval{}; });
      }
      case Op::sum:
        return Intervals(x.size(), incoming[0]);
      case Op::add:
      case Op::detach:
        break;
    }
    return incoming;
  }

  Arithmetic math_;
  std::vector<Operand> operands_;
};

}  // namespace

void accumulate_gradients(const Program& program, const Pass& pass,
                          const std::vector<std::vector<double>>& values,
                          std::vector<Gradient>& gradients) {
  const Graph& graph = program.graph;
  const int64_t count = std::ssize(program.parameters);
  std::vector<Operand> leaves;
  leaves.reserve(count);
  for (int64_t index = 0; index < count; ++index) {
    const Parameter& parameter = program.parameters[index];
    leaves.push_back(
        {.shape = parameter.value.shape(),
         .value = exact_intervals(values[index]),
         .is_tracked = !parameter.frozen && std::ranges::count(pass.idle, index) == 0});
  }
  Tape tape(graph.dtype, std::move(leaves));
  for (const Node& node : graph.nodes) tape.forward(node);
  for (size_t term = 0; term < graph.outputs.size(); ++term) {
    tape.send(graph.outputs[term], exact_intervals(pass.weights[term].reals()));
  }
  for (int64_t index = std::ssize(graph.nodes); index-- > 0;) {
    tape.backward(graph.nodes[index], tape[count + index]);
  }
  for (int64_t index = 0; index < count; ++index) {
    Gradient& gradient = tape[index].gradient;
    if (!gradient) continue;
    const Arithmetic math(program.parameters[index].value.dtype());
    for (Interval& element : *gradient) element = math.rounded(element);
    accumulate(math, gradients[index], std::move(*gradient));
  }
}

}  // namespace sf::optimization
