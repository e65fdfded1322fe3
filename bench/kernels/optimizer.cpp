#include <fmt/format.h>

#include <shapefuzz/aten.h>

#include "bench/kernels/checked.h"
#include "fuzz/store/typed.h"
#include "properties/optimizer/audit.h"
#include "properties/optimizer/generator.h"
#include "targets/optimizer/aten.h"

namespace sf::optimization {
namespace {

struct Workload {
  int64_t tensors;
  int64_t elements;
};

/// One step of Adam with its default options.
Program make_program(const Workload& workload) {
  std::string parameters;
  for (int64_t index = 0; index < workload.tensors; ++index) {
    parameters += fmt::format(R"({}{{"shape": [{}], "values": {{"fill": "uniform", "seed": {}}}}})",
                              index == 0 ? "" : ",", workload.elements, index);
  }
  return store::typed_input(
      [](Source& src) { return draw_program(src, {}, Focus::graph); },
      fmt::format(
          R"({{"stretch": "wide", "parameters": [{}], "steps": [{{"noise": {{"fill": "uniform"}}}}]}})",
          parameters));
}

void adam_aten(benchmark::State& state, const Workload& workload) {
  const Program program = make_program(workload);
  Staging staging;
  TensorGroup group;
  for (int64_t index = 0; index < workload.tensors; ++index) {
    // The loss is linear, so its weights are the gradients.
    group.parameters.push_back(staging.tensor(program.parameters[index].value.clone()));
    group.parameters.back().mutable_grad() =
        staging.tensor(program.steps[0].passes[0].weights[index].clone());
  }
  const auto adam = aten::optimizer_with(aten::update)(Algorithm::adam, program.defaults, {group});
  const auto check = [&] {
    adam->step();
    Trace trace(1);
    for (int64_t index = 0; index < workload.tensors; ++index) {
      const at::Tensor& parameter = group.parameters[index];
      trace[0].push_back({.gradient_before = program.steps[0].passes[0].weights[index],
                          .gradient_after = to_array(parameter.grad()),
                          .value_after = to_array(parameter)});
    }
    if (const auto fault = audit(program, trace))
      fail(fault->mismatch.label, fault->mismatch.message);
  };
  bench::check_then_time(state, check, [&] { adam->step(); });
}

BENCHMARK_CAPTURE(adam_aten, large, Workload{16, 1 << 20})->Name("optimizer/aten/adam_16_of_1M");
BENCHMARK_CAPTURE(adam_aten, small, Workload{512, 64})->Name("optimizer/aten/adam_512_of_64");

}  // namespace
}  // namespace sf::optimization
