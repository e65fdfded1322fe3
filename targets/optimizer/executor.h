// Runs the contract's programs on LibTorch, with any optimizer of tensors.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "properties/optimizer/contract.h"

namespace sf::optimization {

using Buffers = BuffersOf<at::Tensor>;

struct TensorGroup {
  std::vector<at::Tensor> parameters;
  Settings settings;
  /// Empty, or for each parameter the memory that its state should take, where that is defined.
  std::vector<Buffers> state_memory;
};

class Optimizer {
 public:
  virtual ~Optimizer() = default;
  virtual void add_group(const TensorGroup& group) = 0;
  virtual void set_options(int64_t group, const Settings& settings) = 0;
  virtual void zero_grad(bool set_to_none) = 0;
  virtual void step() = 0;
  virtual std::string save() const = 0;
  virtual void load(const std::string& bytes) = 0;
};

using MakeOptimizer = std::function<std::unique_ptr<Optimizer>(Algorithm, const Options& defaults,
                                                               const std::vector<TensorGroup>&)>;

using Loss = std::function<at::Tensor()>;
/// Computes the loss of the parameters, and leaves its gradients in them.
using Backpropagate = std::function<void(const std::vector<at::Tensor>& parameters, const Loss&)>;
void plain_backward(const std::vector<at::Tensor>& parameters, const Loss& compute_loss);

Target bind_optimizer(const MakeOptimizer& make, const Supports& supports,
                      const Backpropagate& backpropagate = plain_backward);

}  // namespace sf::optimization
