// Calls a function of tensors on plain arguments, and takes its gradients.
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/view_as_real.h>

#include <shapefuzz/function.h>

namespace sf::detail {
namespace {

/// In a form that an Array can hold.
at::Tensor plain(at::Tensor tensor) {
  if (!tensor.defined()) return tensor;
  if (tensor.is_quantized()) tensor = tensor.dequantize();
  if (tensor.layout() != at::kStrided) tensor = tensor.to_dense();
  return tensor.is_complex() ? at::view_as_real(tensor.resolve_conj()) : tensor;
}

void run_backward(const std::vector<at::Tensor>& outputs, const Call& call) {
  at::Tensor total;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const at::Tensor& output = outputs[index];
    if (!output.defined() || !output.requires_grad()) continue;
    const at::Tensor weights = to_tensor(call.weights(index, output.sizes().vec()));
    const at::Tensor sum =
        output.mul(weights.to(output.device(), output.scalar_type())).sum().cpu();
    total = total.defined() ? total.add(sum) : sum;
  }
  if (total.defined()) total.backward();
}

Returned execute(const TensorCall& function, const Call& call) {
  Staging staging;
  std::vector<TensorArgument> arguments;
  std::vector<at::Tensor> leaves;
  for (const Argument& argument : call.arguments) {
    arguments.push_back({.integer = argument.integer, .real = argument.real});
    for (const Operand& operand : argument.operands) {
      leaves.push_back(staging.tensor(operand.array));
      if (argument.requires_grad) leaves.back().set_requires_grad(true);
      arguments.back().tensors.push_back(leaves.back());
    }
  }
  std::vector<at::Tensor> outputs = function(arguments);
  staging.write_back();
  Returned returned;
  if (!call.wants_outputs) {
    if (outputs.size() == 1) expect_not_false(outputs[0]);
    return returned;
  }
  for (at::Tensor& output : outputs) {
    output = plain(output);
    returned.outputs.push_back(to_array(output));
  }
  if (!call.weights) return returned;
  run_backward(outputs, call);
  for (const at::Tensor& leaf : leaves) {
    returned.gradients.push_back(leaf.is_leaf() ? to_array(plain(leaf.grad())) : Array());
  }
  return returned;
}

}  // namespace

Function tensor_function(TensorCall call, std::vector<ArgumentKind> parameters,
                         bool returns_values) {
  return {.call = [function = std::move(call)](const Call& one) { return execute(function, one); },
          .parameters = std::move(parameters),
          .returns_values = returns_values};
}

void expect_not_false(const at::Tensor& result) {
  if (result.defined() && result.scalar_type() == at::kBool && result.dim() == 0 &&
      !result.item<bool>())
    fail("holds", "returned false");
}

at::Tensor as_output(const at::Scalar& number) {
  return at::scalar_tensor(number,
                           at::TensorOptions(number.isFloatingPoint() ? at::kDouble : at::kLong));
}

}  // namespace sf::detail
