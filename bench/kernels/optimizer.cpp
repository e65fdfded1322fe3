#include <ATen/ops/_fused_adam.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/zeros_like.h>
#include <fmt/format.h>

#include <cmath>
#include <memory>

#include <shapefuzz/aten.h>
#include <shapefuzz/expect.h>
#include <shapefuzz/fused/optimizer.h>

#include "bench/kernels/compiled.h"
#include "bench/kernels/workload.h"
#include "fuzz/corpus/typed.h"
#include "properties/optimizer/generator.h"
#include "properties/optimizer/reference.h"
#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

using Tensors = std::vector<at::Tensor>;

struct Model {
  int64_t tensors;
  int64_t elements;
};

/// One step of Adam with its default options.
Program make_program(const Model& model) {
  std::string parameters;
  for (int64_t index = 0; index < model.tensors; ++index) {
    parameters += fmt::format(R"({}{{"shape": [{}], "values": {{"fill": "uniform", "seed": {}}}}})",
                              index == 0 ? "" : ",", model.elements, index);
  }
  return runner::typed_input([](Source& src) { return draw_program(src, {}, Focus::graph); },
                             fmt::format(R"({{"stretch": "wide", "parameters": [{}],
                                             "steps": [{{"noise": {{"fill": "uniform"}}}}]}})",
                                         parameters));
}

/// The loss is linear, so its weights are the gradients.
const std::vector<Array>& gradients_of(const Program& program) {
  return program.steps[0].passes[0].weights;
}

struct Training {
  Tensors parameters;
  Tensors gradients;
  Tensors averages;
  Tensors squares;

  explicit Training(const Program& program) {
    Staging staging;
    // Cloned, so that all lie where LibTorch's allocator would put them.
    for (const Parameter& parameter : program.parameters) {
      parameters.push_back(staging.tensor(parameter.value).clone());
    }
    for (const Array& gradient : gradients_of(program)) {
      gradients.push_back(staging.tensor(gradient).clone());
    }
    for (const at::Tensor& parameter : parameters) {
      averages.push_back(at::zeros_like(parameter));
      squares.push_back(at::zeros_like(parameter));
    }
  }
};

// Each way arranges its arguments once, and none is timed counting steps.
using Work = std::function<void()>;

Work adam_fused(const Training& training) {
  std::vector<fused::AdamSlot> slots;
  slots.reserve(training.parameters.size());
  for (size_t index = 0; index < training.parameters.size(); ++index) {
    slots.push_back({training.parameters[index], training.gradients[index],
                     training.averages[index], training.squares[index]});
  }
  return [=] { fused::adam_step(slots); };
}

Work adam_usual(const Training& training) {
  const auto slots = std::make_shared<std::vector<aten::Slot>>(training.parameters.size());
  std::vector<aten::Slot*> all;
  for (aten::Slot& slot : *slots) {
    const size_t index = all.size();
    slot = {.parameter = training.parameters[index],
            .state = {.average = training.averages[index], .squares = training.squares[index]},
            .steps = 1};
    slot.parameter.mutable_grad() = training.gradients[index];
    all.push_back(&slot);
  }
  return [slots, all] { aten::update(Algorithm::adam, {}, all); };
}

Work adam_best(const Training& training) {
  const Tensors steps(training.parameters.size(), at::ones({}, training.parameters[0].options()));
  return [=] {
    const Options options;
    at::_fused_adam_(training.parameters, training.gradients, training.averages, training.squares,
                     {}, steps, options.lr, options.beta1, options.beta2, options.weight_decay,
                     options.eps, options.amsgrad, options.maximize);
  };
}

void judge(const Program& program, const Tensors& parameters, const Tensors& gradients) {
  Trace trace(1);
  for (size_t index = 0; index < gradients.size(); ++index) {
    trace[0].push_back({.gradient_before = gradients_of(program)[index],
                        .gradient_after = to_array(gradients[index]),
                        .value_after = to_array(parameters.at(index))});
  }
  if (const auto fault = find_fault(program, trace)) {
    fail(fault->mismatch.label, fault->mismatch.message);
  }
}

bench::Entry entry(const Program& program, Work (*arrange)(const Training&)) {
  const Training training(program);
  const Work work = arrange(training);
  return {[=] { work(), judge(program, training.parameters, training.gradients); }, work};
}

bench::Entry adam_compiled(const Program& program) {
  using bench::tuple_of;
  const Training training(program);
  const Options options;
  const auto scalar = [&](double value) { return training.parameters[0].new_full({}, value); };
  return bench::compiled_entry(
      "adam",
      {tuple_of(training.parameters), tuple_of(training.gradients), tuple_of(training.averages),
       tuple_of(training.squares), scalar(options.lr / (1 - options.beta1)),
       scalar(1 / std::sqrt(1 - options.beta2)), options.beta1, options.beta2, options.eps},
      [=](const Tensors& parameters) { judge(program, parameters, training.gradients); });
}

bench::Workload workload(const char* name, Model model, bench::Goals on_cpu, bench::Goals on_gpu) {
  const auto prepare = [=]() -> bench::Implementations {
    const Program program = make_program(model);
    // Four f32 tensors are read, and three of them written.
    return {.bytes = model.tensors * model.elements * 4 * (4 + 3),
            .fused = entry(program, adam_fused),
            .usual = entry(program, adam_usual),
            .best = entry(program, adam_best),
            .compiled = adam_compiled(program)};
  };
  return {name, "a loop over tensors", "_fused_adam_", on_cpu, on_gpu, prepare};
}

bench::Entry fused_alone(const Model& model) { return entry(make_program(model), adam_fused); }

const bool is_added = bench::add(
    {.workloads = {workload("optimizer/adam_16_of_1M", {16, 1 << 20}, {.best = 1},
                            {.bandwidth = 0.8}),
                   workload("optimizer/adam_512_of_64", {512, 64}, {.best = 3}, {})},
     .sweeps = {{"optimizer/elements", 1024, [](int64_t size) { return fused_alone({1, size}); }},
                {"optimizer/tensors", 16, [](int64_t size) { return fused_alone({size, 16}); }}}});

}  // namespace
}  // namespace sf::optimization
