#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include <shapefuzz/kernel/step.h>

#include "targets/kernel/refuse.h"
#include "targets/optimizer/kernel/job.h"
#include "targets/optimizer/kernel/overlap.h"
#include "targets/optimizer/kernel/shortcut.h"

namespace sf::kernel {
namespace {

/// What messages call a step and its operands.
struct Names {
  std::string_view call;
  std::array<std::string_view, most_operands> operands;
};
constexpr Names sgd_names = {"sgd_step", {"parameter", "gradient", "momentum"}};
constexpr Names adam_names = {"adam_step", {"parameter", "gradient", "average", "squares", "peak"}};

std::array<const View*, 3> views_of(const SgdSlot<View>& slot) {
  return {&slot.parameter, &slot.gradient, &slot.momentum};
}

std::array<const View*, 5> views_of(const AdamSlot<View>& slot) {
  return {&slot.parameter, &slot.gradient, &slot.average, &slot.squares, &slot.peak};
}

OperandData data_of(const SgdSlot<void*>& slot) {
  return {slot.parameter, slot.gradient, slot.momentum};
}

OperandData data_of(const AdamSlot<void*>& slot) {
  return {slot.parameter, slot.gradient, slot.average, slot.squares, slot.peak};
}

/// std::to_string would show -1e-9 as -0.000000.
std::string text_of(double value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

void require_amount(const Names& names, std::string_view option, double value) {
  if (value >= 0 && std::isfinite(value)) return;
  refuse(names.call, option, " is ", text_of(value), " but must be finite and at least 0");
}

void require_beta(std::string_view option, double value) {
  if (value >= 0 && value < 1) return;
  refuse(adam_names.call, option, " is ", text_of(value), " but must be at least 0 and below 1");
}

StepFactors<double> checked_factors(const SgdOptions& options) {
  require_amount(sgd_names, "lr", options.lr);
  require_amount(sgd_names, "momentum", options.momentum);
  require_amount(sgd_names, "weight_decay", options.weight_decay);
  if (!std::isfinite(options.dampening)) {
    refuse(sgd_names.call, "dampening is ", text_of(options.dampening), " but must be finite");
  }
  if (options.nesterov && (options.momentum == 0 || options.dampening != 0)) {
    refuse(sgd_names.call, "momentum is ", text_of(options.momentum), " and dampening is ",
           text_of(options.dampening), ", but nesterov needs momentum and no dampening");
  }
  return {.sign = options.maximize ? -1.0 : 1.0,
          .decay = options.weight_decay,
          .undecayed = 1,
          .first_kept = options.momentum,
          .first_taken = 1 - options.dampening,
          .nesterov = options.nesterov};
}

StepFactors<double> checked_factors(const AdamOptions& options) {
  require_amount(adam_names, "lr", options.lr);
  require_amount(adam_names, "eps", options.eps);
  require_amount(adam_names, "weight_decay", options.weight_decay);
  require_beta("beta1", options.beta1);
  require_beta("beta2", options.beta2);
  const bool is_decoupled = options.decoupled_weight_decay;
  return {.sign = options.maximize ? -1.0 : 1.0,
          .decay = is_decoupled ? 0 : options.weight_decay,
          .undecayed = is_decoupled ? 1 - (options.lr * options.weight_decay) : 1,
          .first_kept = options.beta1,
          .first_taken = 1 - options.beta1,
          .second_kept = options.beta2,
          .second_taken = 1 - options.beta2,
          .eps = options.eps};
}

/// The elements of views that are alike and contiguous, as nearly all are; or else 0.
template <size_t operands>
int64_t plain_elements(std::span<const View* const, operands> views) {
  const View& parameter = *views[0];
  const size_t rank = parameter.sizes.size();
  for (const View* view : views) {
    if (view->type != parameter.type || view->sizes.size() != rank ||
        view->strides.size() != rank) {
      return 0;
    }
  }
  int64_t elements = 1;
  for (size_t axis = rank; axis-- > 0;) {
    const int64_t size = parameter.sizes[axis];
    for (const View* view : views) {
      if (size < 0 || view->sizes[axis] != size || view->strides[axis] != elements) return 0;
    }
    elements *= size;
  }
  return elements;
}

/// Whether a plain slot would pass `require_alike`.
template <int operands>
bool is_valid_run(const OperandData& data, Type type, int64_t elements) {
  if (elements <= 0 || !is_floating(type)) return false;
  for (int operand = 0; operand < operands; ++operand) {
    if (data[operand] == nullptr || !is_aligned(data[operand], size_of(type))) return false;
  }
  return true;
}

void require_alike(const Names& names, std::span<const View* const> views, int64_t slot) {
  const View& parameter = *views[0];
  if (!is_floating(parameter.type)) {
    refuse(names.call, "parameter ", slot, " is ", parameter.type, " but must be floating");
  }
  for (size_t operand = 0; operand < views.size(); ++operand) {
    const View& view = *views[operand];
    const std::string_view name = names.operands[operand];
    require_valid(names.call, name, view, slot);
    if (!std::ranges::equal(view.sizes, parameter.sizes)) {
      refuse(names.call, name, " ", slot, " has shape ", view.sizes, " but parameter ", slot,
             " has ", parameter.sizes);
    }
    if (view.type != parameter.type) {
      refuse(names.call, name, " ", slot, " is ", view.type, " but parameter ", slot, " is ",
             parameter.type);
    }
  }
}

template <class Slot>
[[noreturn]] void refuse_overlap(const Names& names, const SlotAt<Slot>& slot_at,
                                 const Overlap& overlap) {
  const auto describe = [&](OperandId id) {
    const Slot slot = slot_at(id.slot);
    const View& view = *views_of(slot)[id.operand];
    return std::string(names.operands[id.operand]) + " " + std::to_string(id.slot) + " (shape " +
           to_string(view.sizes) + ", strides " + to_string(view.strides) + ")";
  };
  if (overlap.first == overlap.second) {
    refuse(names.call, "elements of ", describe(overlap.first), " share memory; clone it");
  }
  refuse(names.call, describe(overlap.first), " and ", describe(overlap.second),
         " share memory; only gradients may");
}

template <int operands, template <class> class Slot, class PaceOf>
void run(const Names& names, const StepFactors<double>& factors, int64_t slots,
         const SlotAt<PlainSlot<Slot>>& plain_at, const SlotAt<Slot<View>>& slot_at,
         const PaceOf& pace_of, const Queue& queue) {
  if (slots < 0) refuse(names.call, "slots is ", slots, " but must be at least 0");
  StepJob job{operands, StepRule(factors)};
  job.tensors.reserve(slots);
  for (int64_t index = 0; index < slots; ++index) {
    if (plain_at) {
      const auto [slot, elements, type] = plain_at(index);
      if (const OperandData data = data_of(slot); is_valid_run<operands>(data, type, elements)) {
        job.add_run(data, type, elements, pace_of(slot, index));
        continue;
      }
    }
    const Slot<View> slot = slot_at(index);
    const auto all = views_of(slot);
    const auto views = std::span(all).template first<operands>();
    const OperandData data = kernel::data_of(views);
    const int64_t elements = plain_elements(views);
    if (is_valid_run<operands>(data, slot.parameter.type, elements)) {
      job.add_run(data, slot.parameter.type, elements, pace_of(slot, index));
    } else {
      require_alike(names, views, index);
      job.add_strided(views, pace_of(slot, index));
    }
  }
  if (const auto overlap = find_overlap(job)) refuse_overlap(names, slot_at, *overlap);
  if (job.tiles > 0) (queue.is_cuda ? step_on_cuda : step_on_cpu)(job, queue);
}

}  // namespace

void sgd_step(int64_t slots, const SlotAt<PlainSlot<SgdSlot>>& plain_at,
              const SlotAt<SgdSlot<View>>& slot_at, const SgdOptions& options, const Queue& queue) {
  const StepFactors<double> factors = checked_factors(options);
  const auto pace_of = [&](const auto& slot, int64_t /*index*/) {
    return StepPace<double>{.lr = options.lr, .momentum_is_new = slot.momentum_is_new};
  };
  if (options.momentum == 0) {
    return run<2>(sgd_names, factors, slots, plain_at, slot_at, pace_of, queue);
  }
  run<3>(sgd_names, factors, slots, plain_at, slot_at, pace_of, queue);
}

void adam_step(int64_t slots, const SlotAt<PlainSlot<AdamSlot>>& plain_at,
               const SlotAt<AdamSlot<View>>& slot_at, const AdamOptions& options,
               const Queue& queue) {
  const StepFactors<double> factors = checked_factors(options);
  int64_t step = 0;
  StepPace<double> pace{};
  const auto pace_of = [&](const auto& slot, int64_t index) -> const StepPace<double>& {
    if (slot.step < 1) {
      refuse(adam_names.call, "step ", index, " is ", slot.step, " but steps count from 1");
    }
    // Two powers cost as much as a small tensor, and neighbours are seldom at different steps.
    if (slot.step != step) {
      step = slot.step;
      pace = {.lr = options.lr / (1 - std::pow(options.beta1, step)),
              .root_scale = 1 / std::sqrt(1 - std::pow(options.beta2, step))};
    }
    return pace;
  };
  if (!options.amsgrad) {
    return run<4>(adam_names, factors, slots, plain_at, slot_at, pace_of, queue);
  }
  run<5>(adam_names, factors, slots, plain_at, slot_at, pace_of, queue);
}

void sgd_step(int64_t slots, const SlotAt<SgdSlot<View>>& slot_at, const SgdOptions& options,
              const Queue& queue) {
  sgd_step(slots, nullptr, slot_at, options, queue);
}

void adam_step(int64_t slots, const SlotAt<AdamSlot<View>>& slot_at, const AdamOptions& options,
               const Queue& queue) {
  adam_step(slots, nullptr, slot_at, options, queue);
}

}  // namespace sf::kernel
