// Deep faults in update rules.
#include <algorithm>
#include <cmath>

#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

using aten::Slot;

/// Whether a group is worth updating as one bucket, with the scalars worked out once.
bool is_one_bucket(const std::vector<Slot*>& slots) {
  if (slots.size() < 8) return false;
  for (const Slot* slot : slots) {
    if (slot->parameter.scalar_type() != at::kFloat) return false;
  }
  return slots.front()->steps == slots.back()->steps;
}

// Fault: only the ends of a bucket are asked for their step, and all get their bias correction.
// Needs Adam or AdamW without `amsgrad` or `maximize`, at least 8 parameters with gradients in one
// group, all in f32, and one in the middle that is at another step than the two ends.
void adam_in_buckets(Algorithm algorithm, const Options& options, const std::vector<Slot*>& slots) {
  const bool is_adam = algorithm == Algorithm::adam || algorithm == Algorithm::adamw;
  if (!is_adam || options.amsgrad || options.maximize || !is_one_bucket(slots)) {
    return aten::update(algorithm, options, slots);
  }
  const int64_t steps = slots.front()->steps;
  const double step_size = options.lr / (1 - std::pow(options.beta1, steps));
  const double correction = std::sqrt(1 - std::pow(options.beta2, steps));
  for (const Slot* slot : slots) {
    at::Tensor gradient = slot->parameter.grad();
    const Buffers& state = slot->state;
    if (algorithm == Algorithm::adamw) {
      slot->parameter.mul_(1 - (options.lr * options.weight_decay));
    } else if (options.weight_decay != 0) {
      gradient = gradient.add(slot->parameter, options.weight_decay);
    }
    state.average.lerp_(gradient, 1 - options.beta1);
    state.squares.mul_(options.beta2).addcmul_(gradient, gradient, 1 - options.beta2);
    const at::Tensor spread = state.squares.sqrt().div_(correction).add_(options.eps);
    slot->parameter.addcdiv_(state.average, spread, -step_size);
  }
}

SHAPEFUZZ_TARGET(
    "deep/bucket_steps",
    optimizer(aten::optimizer_with(adam_in_buckets), aten::supports()).only({"matches_reference"}));

constexpr int64_t lanes = 4;

/// A dense f32 matrix, whose gradient may be some columns of a wider one.
bool has_dense_rows(const Slot& slot) {
  const at::Tensor& parameter = slot.parameter;
  if (!parameter.is_cpu() || parameter.scalar_type() != at::kFloat) return false;
  if (parameter.dim() != 2 || parameter.size(1) < lanes) return false;
  return parameter.is_contiguous() && slot.state.squares.is_contiguous() &&
         parameter.grad().stride(1) == 1;
}

void adagrad_rows(const Options& options, const Slot& slot) {
  const auto lr = static_cast<float>(
      options.lr / (1 + (static_cast<double>(slot.steps - 1) * options.lr_decay)));
  const auto eps = static_cast<float>(options.eps);
  const auto decay = static_cast<float>(options.weight_decay);
  const float sign = options.maximize ? -1 : 1;
  auto* values = slot.parameter.mutable_data_ptr<float>();
  auto* squares = slot.state.squares.mutable_data_ptr<float>();
  const auto step = [&](int64_t index, float raw) {
    const float gradient = (sign * raw) + (decay * values[index]);
    squares[index] += gradient * gradient;
    values[index] -= lr * gradient / (std::sqrt(squares[index]) + eps);
  };
  const auto* gradients = slot.parameter.grad().const_data_ptr<float>();
  const int64_t pitch = slot.parameter.grad().stride(0);
  const int64_t columns = slot.parameter.size(1);
  for (int64_t row = 0; row < slot.parameter.size(0); ++row) {
    const int64_t first = row * columns;
    int64_t column = 0;
    for (; column + lanes <= columns; column += lanes) {
      for (int64_t lane = column; lane < column + lanes; ++lane) {
        step(first + lane, gradients[(row * pitch) + lane]);
      }
    }
    for (; column < columns; ++column) step(first + column, gradients[first + column]);
  }
}

// Fault: the tail of each row finds its gradient by the parameter's pitch.
// Needs Adagrad, a dense f32 matrix with dense state, rows of over 4 elements and no multiple of 4,
// and a gradient with gaps between its rows.
void adagrad_by_rows(Algorithm algorithm, const Options& options, const std::vector<Slot*>& slots) {
  if (algorithm != Algorithm::adagrad) return aten::update(algorithm, options, slots);
  for (Slot* slot : slots) {
    if (has_dense_rows(*slot)) {
      adagrad_rows(options, *slot);
    } else {
      aten::update(algorithm, options, {slot});
    }
  }
}

SHAPEFUZZ_TARGET("deep/row_tail", optimizer(aten::optimizer_with(adagrad_by_rows), aten::supports())
                                      .only({"layout_independent"}));

}  // namespace
}  // namespace sf::optimization
