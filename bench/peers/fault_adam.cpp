// Apart from the other faults, because torch::optim's headers are slow to compile.
#include <c10/core/GradMode.h>
#include <torch/optim/adam.h>

#include "bench/peers/fault_checks.h"

bool sf::bench::fault::adam(bool faulty, const at::Tensor& start) {
  const at::Tensor weights = start.clone().requires_grad_();
  torch::optim::Adam optimizer(std::vector{weights}, torch::optim::AdamOptions(0.1));
  const c10::AutoGradMode mode(!faulty);
  weights.sum().backward();
  optimizer.step();
  return !weights.equal(start);
}
