// Deep faults in update rules: launches over many tensors, and a path for late steps.
#include <algorithm>
#include <array>
#include <cmath>

#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

using aten::Slot;

constexpr int64_t chunk_size = 16;
constexpr int64_t launch_chunks = 8;

struct LaunchChunk {
  /// The place of its tensor in the launch.
  int64_t entry;
  int64_t begin;
};

/// Tables of a fixed size, as the arguments of a kernel are.
struct SgdLaunch {
  std::array<const Slot*, launch_chunks> slots{};
  std::array<bool, launch_chunks> is_new{};
  int64_t entries = 0;
  std::vector<LaunchChunk> chunks;
};

void run_launch(const Options& options, const SgdLaunch& launch) {
  for (const LaunchChunk chunk : launch.chunks) {
    const Slot& slot = *launch.slots[chunk.entry];
    const int64_t count = std::min(chunk_size, slot.parameter.numel() - chunk.begin);
    const auto part = [&](const at::Tensor& tensor) {
      return tensor.detach().view({-1}).narrow(0, chunk.begin, count);
    };
    const at::Tensor values = part(slot.parameter);
    const at::Tensor velocity = part(slot.state.momentum);
    at::Tensor gradient = part(slot.parameter.grad());
    if (options.maximize) gradient = gradient.neg();
    if (options.weight_decay != 0) gradient = gradient.add(values, options.weight_decay);
    if (launch.is_new[chunk.entry]) {
      velocity.copy_(gradient);
    } else {
      velocity.mul_(options.momentum).add_(gradient, 1 - options.dampening);
    }
    values.add_(options.nesterov ? gradient.add(velocity, options.momentum) : velocity,
                -options.lr);
  }
}

bool suits_launch(const Slot* slot) {
  const at::Tensor& parameter = slot->parameter;
  return parameter.scalar_type() == at::kFloat && parameter.numel() > 0 &&
         parameter.is_contiguous() && parameter.grad().is_contiguous() &&
         slot->state.momentum.is_contiguous();
}

// Fault: a tensor that is carried into the next launch moves to entry 0 without its flag.
// Needs SGD with momentum, a group whose gradients are all of dense, non-empty f32 parameters, and
// a launch of 8 chunks of 16 that ends inside a tensor, where just one of that tensor and entry 0
// is at its first step with momentum. If that one is the carried tensor, it needs dampening too.
void sgd_in_launches(Algorithm algorithm, const Options& options, const std::vector<Slot*>& slots) {
  if (algorithm != Algorithm::sgd || options.momentum == 0 ||
      !std::ranges::all_of(slots, suits_launch)) {
    return aten::update(algorithm, options, slots);
  }
  SgdLaunch launch;
  for (const Slot* slot : slots) {
    launch.slots[launch.entries] = slot;
    launch.is_new[launch.entries] = slot->momentum_is_new;
    ++launch.entries;
    const int64_t size = slot->parameter.numel();
    for (int64_t begin = 0; begin < size; begin += chunk_size) {
      launch.chunks.push_back({.entry = launch.entries - 1, .begin = begin});
      if (std::ssize(launch.chunks) < launch_chunks) continue;
      run_launch(options, launch);
      launch.chunks.clear();
      launch.entries = 0;
      if (begin + chunk_size < size) launch.slots[launch.entries++] = slot;
    }
  }
  run_launch(options, launch);
}

SHAPEFUZZ_TARGET(
    "deep/carried_flag",
    optimizer(aten::optimizer_with(sgd_in_launches), aten::supports()).only({"matches_reference"}));

/// Whether the bias corrections of a weight have come to round to 1.
bool is_warm(const Options& options, const Slot& slot) {
  if (slot.parameter.scalar_type() != at::kFloat || slot.parameter.dim() < 2) return false;
  return slot.steps >= 256 && std::pow(options.beta1, slot.steps) < 0x1p-25;
}

void warm_adamw(const Options& options, const Slot& slot) {
  const at::Tensor& gradient = slot.parameter.grad();
  const Buffers& state = slot.state;
  slot.parameter.mul_(1 - (options.lr * options.weight_decay));
  state.average.lerp_(gradient, 1 - options.beta1);
  state.squares.mul_(options.beta2).addcmul_(gradient, gradient, 1 - options.beta2);
  slot.parameter.addcdiv_(state.average, state.squares.sqrt().add_(options.eps), -options.lr);
}

// Fault: both bias corrections are dropped once the first one alone has faded.
// Needs AdamW without `amsgrad` or `maximize`, and an f32 parameter of rank 2 or more at a step t
// of 256 or more, with beta1^t below 2^-25 and beta2^t well above a rounding.
void adamw_without_warm_corrections(Algorithm algorithm, const Options& options,
                                    const std::vector<Slot*>& slots) {
  if (algorithm != Algorithm::adamw || options.amsgrad || options.maximize) {
    return aten::update(algorithm, options, slots);
  }
  for (Slot* slot : slots) {
    if (is_warm(options, *slot)) {
      warm_adamw(options, *slot);
    } else {
      aten::update(algorithm, options, {slot});
    }
  }
}

SHAPEFUZZ_TARGET("deep/warm_correction",
                 optimizer(aten::optimizer_with(adamw_without_warm_corrections), aten::supports())
                     .only({"matches_reference"}));

}  // namespace
}  // namespace sf::optimization
