// The five update rules. aten_optimizer.cpp has the groups, state and checkpoints around them.
#include "targets/optimizer/aten.h"

#include <ATen/ops/maximum.h>

#include <cmath>

namespace sf::optimization::aten {
namespace {

void sgd(const Options& options, const at::Tensor& gradient, Slot& slot) {
  at::Tensor direction = gradient;
  if (options.momentum != 0) {
    const at::Tensor& velocity = slot.state.momentum;
    if (slot.momentum_is_new) {
      velocity.copy_(gradient);
    } else {
      velocity.mul_(options.momentum).add_(gradient, 1 - options.dampening);
    }
    direction = options.nesterov ? gradient.add(velocity, options.momentum) : velocity;
  }
  slot.parameter.add_(direction, -options.lr);
}

void adam(const Options& options, const at::Tensor& gradient, Slot& slot) {
  Buffers& state = slot.state;
  state.average.lerp_(gradient, 1 - options.beta1);
  state.squares.mul_(options.beta2).addcmul_(gradient, gradient, 1 - options.beta2);
  if (options.amsgrad) at::maximum_out(state.peak, state.peak, state.squares);

  const double first_correction = 1 - std::pow(options.beta1, slot.steps);
  const double second_correction = 1 - std::pow(options.beta2, slot.steps);
  const at::Tensor& squares = options.amsgrad ? state.peak : state.squares;
  const at::Tensor spread = squares.sqrt().div_(std::sqrt(second_correction)).add_(options.eps);
  slot.parameter.addcdiv_(state.average, spread, -options.lr / first_correction);
}

void rmsprop(const Options& options, const at::Tensor& gradient, Slot& slot) {
  const Buffers& state = slot.state;
  state.squares.mul_(options.alpha).addcmul_(gradient, gradient, 1 - options.alpha);
  at::Tensor variance = state.squares;
  if (options.centered) {
    state.average.lerp_(gradient, 1 - options.alpha);
    variance = variance.addcmul(state.average, state.average, -1);
  }
  const at::Tensor spread = variance.sqrt().add_(options.eps);
  if (options.momentum != 0) {
    state.momentum.mul_(options.momentum).addcdiv_(gradient, spread);
    slot.parameter.add_(state.momentum, -options.lr);
  } else {
    slot.parameter.addcdiv_(gradient, spread, -options.lr);
  }
}

void adagrad(const Options& options, const at::Tensor& gradient, Slot& slot) {
  const double lr = options.lr / (1 + (static_cast<double>(slot.steps - 1) * options.lr_decay));
  slot.state.squares.addcmul_(gradient, gradient);
  slot.parameter.addcdiv_(gradient, slot.state.squares.sqrt().add_(options.eps), -lr);
}

void update_one(Algorithm algorithm, const Options& options, Slot& slot) {
  const at::Tensor& parameter = slot.parameter;
  at::Tensor gradient = options.maximize ? parameter.grad().neg() : parameter.grad();
  if (options.weight_decay != 0) {
    if (algorithm == Algorithm::adamw) {
      parameter.mul_(1 - (options.lr * options.weight_decay));
    } else {
      gradient = gradient.add(parameter, options.weight_decay);
    }
  }
  switch (algorithm) {
    case Algorithm::sgd:
      return sgd(options, gradient, slot);
    case Algorithm::adam:
    case Algorithm::adamw:
      return adam(options, gradient, slot);
    case Algorithm::rmsprop:
      return rmsprop(options, gradient, slot);
    case Algorithm::adagrad:
      return adagrad(options, gradient, slot);
    case Algorithm::other:
      TORCH_CHECK(false, "step: this optimizer has no rule for Algorithm::other");
  }
}

}  // namespace

void update(Algorithm algorithm, const Options& options, const std::vector<Slot*>& slots) {
  for (const Slot* slot : slots) {
    const at::Tensor& parameter = slot->parameter;
    TORCH_CHECK(parameter.grad().sizes() == parameter.sizes(), "step: a gradient has shape ",
                parameter.grad().sizes(), " but its parameter has ", parameter.sizes());
  }
  for (Slot* slot : slots) update_one(algorithm, options, *slot);
}

Supports supports() {
  using enum Flaw;
  return {.algorithms = {Algorithm::adam, Algorithm::sgd, Algorithm::adamw, Algorithm::rmsprop,
                         Algorithm::adagrad},
          .state_layouts = true,
          .changed_options = true,
          .refuses = {bad_option, bad_group_option, repeated_parameter, non_leaf, overlap,
                      gradient_shape}};
}

SHAPEFUZZ_TARGET("optimizer/aten", optimizer(optimizer_with(update), supports()));

}  // namespace sf::optimization::aten
