// Runs the contract's programs on LibTorch, with any optimizer of tensors.
#include <ATen/ops/zeros.h>
#include <c10/core/GradMode.h>

#include <stdexcept>
#include <utility>

#include <shapefuzz/aten.h>
#include <shapefuzz/contracts.h>

#include "properties/optimizer/contract.h"

namespace sf::optimization {
namespace {

using Tensors = std::vector<at::Tensor>;

at::Tensor evaluate(const Node& node, const Tensors& operands, const at::Tensor& data) {
  const c10::AutoGradMode scope(c10::GradMode::is_enabled() && !node.no_grad);
  const at::Tensor& x = operands[node.input];
  const auto other = [&] {
    const at::Tensor& y = operands[node.other];
    return y.sizes() == x.sizes() ? y : y.sum();
  };
  switch (node.op) {
    case Op::scale:
      return x.mul(data);
    case Op::add:
      return x.add(other());
    case Op::multiply:
      return x.mul(other());
    case Op::square:
      return x.square();
    case Op::tanh:
      return x.tanh();
    case Op::select:
      return x.masked_select(data);
    case Op::sum:
      return x.sum();
    case Op::detach:
      break;
  }
  return x.detach();
}

class Execution {
 public:
  Execution(const Program& program, const MakeOptimizer& make) : program_(program), make_(make) {
    for (const Parameter& parameter : program.parameters) {
      parameters_.push_back(staging_.tensor(parameter.value).set_requires_grad(!parameter.frozen));
      gradient_memory_.push_back(staging_.tensor(parameter.gradient));
    }
    for (const Node& node : program.graph.nodes) node_data_.push_back(staging_.tensor(node.data));
    make_optimizer(/*after_step=*/-1);
  }

  std::vector<Observation> run_step(int64_t index, const Backpropagate& backpropagate) {
    const Step& step = program_.steps[index];
    for (size_t parameter = 0; parameter < step.start_values.size(); ++parameter) {
      parameters_[parameter].detach().copy_(staging_.tensor(step.start_values[parameter]));
    }
    if (step.resume) resume(index - 1);
    for (const Group& group : program_.groups) {
      if (group.added_at == index) optimizer_->add_group(tensors_of(group));
    }
    for (const auto& [group, settings] : step.changes) optimizer_->set_options(group, settings);
    if (step.clearing != Clearing::keep) optimizer_->zero_grad(step.clearing == Clearing::to_none);
    for (const Pass& pass : step.passes) backpropagate(parameters_, [&] { return loss(pass); });
    return observed_step();
  }

  void write_back() const { staging_.write_back(); }

 private:
  TensorGroup tensors_of(const Group& group) {
    TensorGroup tensors{.settings = group.settings};
    for (const int64_t index : group.parameters) {
      const Parameter& parameter = program_.parameters[index];
      const BuffersOf<Array>& state = parameter.state;
      tensors.parameters.push_back(parameter.is_leaf ? parameters_[index]
                                                     : parameters_[index].clone());
      tensors.state_memory.push_back({staging_.tensor(state.momentum),
                                      staging_.tensor(state.average),
                                      staging_.tensor(state.squares), staging_.tensor(state.peak)});
    }
    return tensors;
  }

  void make_optimizer(int64_t after_step) {
    std::vector<TensorGroup> groups;
    for (const Group& group : program_.groups) {
      if (is_present(group, after_step)) groups.push_back(tensors_of(group));
    }
    optimizer_ = make_(program_.algorithm, program_.defaults, groups);
  }

  // A new process would have new tensors, so state that is filed by address must not be found.
  void resume(int64_t after_step) {
    const std::string bytes = optimizer_->save();
    for (at::Tensor& parameter : parameters_) {
      at::Tensor renewed = parameter.detach().set_requires_grad(parameter.requires_grad());
      renewed.mutable_grad() = parameter.grad();
      parameter = std::move(renewed);
    }
    make_optimizer(after_step);
    optimizer_->load(bytes);
  }

  at::Tensor loss(const Pass& pass) {
    const Graph& graph = program_.graph;
    const at::ScalarType type = to_scalar_type(graph.dtype);
    Tensors operands;
    operands.reserve(parameters_.size() + graph.nodes.size());
    for (const at::Tensor& parameter : parameters_) operands.push_back(parameter.to(type));
    for (const int64_t index : pass.idle) operands[index] = operands[index].detach();
    for (size_t index = 0; index < graph.nodes.size(); ++index) {
      operands.push_back(evaluate(graph.nodes[index], operands, node_data_[index]));
    }
    at::Tensor total;
    for (size_t index = 0; index < graph.outputs.size(); ++index) {
      const at::Tensor weights = staging_.tensor(pass.weights[index]);
      const at::Tensor term = operands[graph.outputs[index]].mul(weights).sum();
      total = total.defined() ? total.add(term) : term;
    }
    return total.defined() ? total : at::zeros({}, at::TensorOptions(type).device(device()));
  }

  std::vector<Observation> observed_step() {
    std::vector<Observation> observations(parameters_.size());
    // Autograd gets its own gradients back afterwards: it warns when it meets other strides.
    Tensors from_autograd(parameters_.size());
    for (size_t index = 0; index < parameters_.size(); ++index) {
      at::Tensor& gradient = parameters_[index].mutable_grad();
      const at::Tensor& memory = gradient_memory_[index];
      observations[index].gradient_before = to_array(gradient);
      if (!gradient.defined() || !memory.defined()) continue;
      if (memory.sizes() == gradient.sizes()) memory.copy_(gradient);
      from_autograd[index] = std::exchange(gradient, memory);
    }
    optimizer_->step();
    for (size_t index = 0; index < parameters_.size(); ++index) {
      observations[index].gradient_after = to_array(parameters_[index].grad());
      observations[index].value_after = to_array(parameters_[index]);
      if (from_autograd[index].defined()) parameters_[index].mutable_grad() = from_autograd[index];
    }
    return observations;
  }

  const Program& program_;
  const MakeOptimizer& make_;
  Staging staging_;
  Tensors parameters_;
  Tensors gradient_memory_;
  Tensors node_data_;
  std::unique_ptr<Optimizer> optimizer_;
};

}  // namespace

void plain_backward(const Tensors& /*parameters*/, const Loss& compute_loss) {
  const at::Tensor loss = compute_loss();
  if (loss.requires_grad()) loss.backward();
}

}  // namespace sf::optimization

namespace sf {

Contract optimizer(const optimization::MakeOptimizer& make, const optimization::Supports& supports,
                   const optimization::Backpropagate& backpropagate) {
  using namespace optimization;
  if (supports.algorithms.empty() || supports.dtypes.empty()) {
    throw std::invalid_argument("optimizer: algorithms and dtypes each need an entry");
  }
  const auto run = [=](const Program& program, Trace& trace) {
    Execution execution(program, make);
    for (int64_t step = 0; step < std::ssize(program.steps); ++step) {
      trace.push_back(execution.run_step(step, backpropagate));
    }
    execution.write_back();
  };
  return optimizer(Target{.run = run, .supports = supports});
}

}  // namespace sf
