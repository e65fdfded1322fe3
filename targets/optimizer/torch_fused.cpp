// LibTorch's fused optimizer operators, unchanged, called as torch.optim calls them.
#include <ATen/ops/_fused_adagrad.h>
#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/_fused_adamw.h>
#include <ATen/ops/_fused_sgd.h>
#include <ATen/ops/scalar_tensor.h>

#include <algorithm>
#include <map>

#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

using Tensors = std::vector<at::Tensor>;

/// The arguments of one call.
struct Lists {
  Tensors parameters;
  Tensors gradients;
  BuffersOf<Tensors> state;
  Tensors steps;
};

void append(const aten::Slot& slot, const Options& options, Lists& lists) {
  const Buffers& state = slot.state;
  lists.parameters.push_back(slot.parameter);
  lists.gradients.push_back(slot.parameter.grad());
  if (options.momentum != 0) lists.state.momentum.push_back(state.momentum);
  if (state.average.defined()) lists.state.average.push_back(state.average);
  if (options.amsgrad) lists.state.peak.push_back(state.peak);
  if (!state.squares.defined()) return;
  lists.state.squares.push_back(state.squares);
  lists.steps.push_back(at::scalar_tensor(slot.steps, slot.parameter.options().dtype(at::kFloat)));
}

void call(Algorithm algorithm, const Options& options, const Lists& lists, bool is_first_step) {
  const BuffersOf<Tensors>& state = lists.state;
  if (algorithm == Algorithm::sgd) {
    at::_fused_sgd_(lists.parameters, lists.gradients, state.momentum, options.weight_decay,
                    options.momentum, options.lr, options.dampening, options.nesterov,
                    options.maximize, is_first_step);
  } else if (algorithm == Algorithm::adagrad) {
    at::_fused_adagrad_(lists.parameters, lists.gradients, state.squares, lists.steps, options.lr,
                        options.lr_decay, options.weight_decay, options.eps, options.maximize);
  } else if (algorithm == Algorithm::adam) {
    at::_fused_adam_(lists.parameters, lists.gradients, state.average, state.squares, state.peak,
                     lists.steps, options.lr, options.beta1, options.beta2, options.weight_decay,
                     options.eps, options.amsgrad, options.maximize);
  } else {
    at::_fused_adamw_(lists.parameters, lists.gradients, state.average, state.squares, state.peak,
                      lists.steps, options.lr, options.beta1, options.beta2, options.weight_decay,
                      options.eps, options.amsgrad, options.maximize);
  }
}

/// The CUDA operators refuse other layouts, as they should; those of the CPU take any.
bool layouts_suit_cuda(const aten::Slot& slot) {
  const at::Tensor& parameter = slot.parameter;
  const auto is_alike = [&](const at::Tensor* other) {
    return !other->defined() || other->sizes() != parameter.sizes() ||
           other->strides() == parameter.strides();
  };
  return parameter.is_non_overlapping_and_dense() && is_alike(&parameter.grad()) &&
         std::ranges::all_of(slot.state.all(), is_alike);
}

// A call takes one dtype, and SGD's takes one answer to whether this is the first step.
void fused_update(Algorithm algorithm, const Options& options,
                  const std::vector<aten::Slot*>& slots) {
  std::map<std::pair<at::ScalarType, bool>, Lists> calls;
  for (const aten::Slot* slot : slots) {
    assume(!slot->parameter.is_cuda() || layouts_suit_cuda(*slot));
    append(*slot, options, calls[{slot->parameter.scalar_type(), slot->momentum_is_new}]);
  }
  for (const auto& [key, lists] : calls) call(algorithm, options, lists, key.second);
}

// Checkpoints and the checks of options would be ours here, not LibTorch's, so they are left out.
Contract fused_contract(Algorithm algorithm) {
  return optimizer(aten::optimizer_with(fused_update), {.algorithms = {algorithm},
                                                        .state_layouts = true,
                                                        .late_groups = false,
                                                        .changed_options = true,
                                                        .resume = false,
                                                        .refuses = {Flaw::gradient_shape}});
}

SHAPEFUZZ_TARGET("optimizer/torch_fused_sgd", fused_contract(Algorithm::sgd));
SHAPEFUZZ_TARGET("optimizer/torch_fused_adam", fused_contract(Algorithm::adam));
SHAPEFUZZ_TARGET("optimizer/torch_fused_adamw", fused_contract(Algorithm::adamw));
SHAPEFUZZ_TARGET("optimizer/torch_fused_adagrad", fused_contract(Algorithm::adagrad));

}  // namespace
}  // namespace sf::optimization
