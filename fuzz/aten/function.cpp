// Calls a function of tensors on plain arguments, and takes its gradients.
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/view_as_complex.h>
#include <ATen/ops/view_as_real.h>
#include <torch/csrc/autograd/autograd.h>

#include <algorithm>

#include <shapefuzz/function.h>

#include "fuzz/property/unchecked.h"

namespace sf::detail {
namespace {

/// In a form that an Array can hold.
at::Tensor plain(at::Tensor tensor) {
  if (!tensor.defined()) return tensor;
  if (tensor.is_quantized()) tensor = tensor.dequantize();
  if (tensor.layout() != at::kStrided) tensor = tensor.to_dense();
  if (at::isFloat8Type(tensor.scalar_type())) return tensor.to(at::kFloat);
  return tensor.is_complex() ? at::view_as_real(tensor.resolve_conj()) : tensor;
}

std::string name_of_converted(at::ScalarType type) {
  if (type == at::kFloat8_e4m3fn) return "f8e4m3";
  if (type == at::kFloat8_e5m2) return "f8e5m2";
  return type == at::kComplexFloat ? "c64" : type == at::kComplexDouble ? "c128" : "";
}

bool is_boolean(const at::Tensor& tensor) {
  return tensor.defined() && tensor.scalar_type() == at::kBool;
}

void run_backward(const std::vector<at::Tensor>& outputs, const Returned& returned,
                  const Call& call) {
  std::vector<at::Tensor> roots;
  std::vector<at::Tensor> incoming;
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!outputs[index].defined() || !outputs[index].requires_grad()) continue;
    const Array& output = returned.outputs[index];
    roots.push_back(outputs[index]);
    incoming.push_back(Staging(outputs[index].device())
                           .tensor(call.incoming(index, output.dtype(), output.shape())));
  }
  if (!roots.empty()) torch::autograd::backward(roots, incoming);
}

Returned execute(const TensorCall& function, const Call& call) {
  Staging staging;
  Leaves given{call.arguments};
  std::vector<at::Tensor> leaves;
  for (const Argument& argument : call.arguments) {
    std::vector<at::Tensor>& tensors = given.tensors.emplace_back();
    for (const Operand& operand : argument.operands) {
      const at::Tensor tensor = staging.tensor(operand.array);
      leaves.push_back(operand.is_complex ? at::view_as_complex(tensor).variable_data() : tensor);
      if (argument.requires_grad) leaves.back().set_requires_grad(true);
      tensors.push_back(leaves.back());
    }
  }
  auto [outputs, structure] = function(given, call.forms);
  staging.write_back();
  Returned returned{.structure = std::move(structure)};
  if (!call.wants_outputs) {
    const bool are_verdicts = std::ranges::all_of(outputs, is_boolean);
    for (const at::Tensor& output : outputs) {
      if (are_verdicts) expect_not_false(output);
    }
    return returned;
  }
  for (at::Tensor& output : outputs) {
    if (output.defined() && (output.is_complex() || at::isFloat8Type(output.scalar_type())))
      returned.structure.converted.emplace_back(returned.outputs.size(),
                                                name_of_converted(output.scalar_type()));
    output = plain(output);
    returned.outputs.push_back(to_array(output));
  }
  if (!call.incoming) return returned;
  run_backward(outputs, returned, call);
  for (const at::Tensor& leaf : leaves) {
    returned.gradients.push_back(leaf.is_leaf() ? to_array(plain(leaf.grad())) : Array());
  }
  return returned;
}

}  // namespace

Function tensor_function(TensorCall call, std::vector<ParameterType> parameters,
                         bool returns_values) {
  return {.call = [function = std::move(call)](const Call& one) { return execute(function, one); },
          .parameters = std::move(parameters),
          .returns_values = returns_values};
}

void expect_not_false(const at::Tensor& result) {
  if (!is_boolean(result) || result.all().item<bool>()) return;
  if (result.dim() == 0) fail("holds", "returned false");
  runner::refuse_property(
      "it returns a mask that nothing checks. Return mask.all() if it is a verdict, or add a "
      "check");
}

at::Tensor as_output(const at::Scalar& number) {
  return at::scalar_tensor(number,
                           at::TensorOptions(number.isFloatingPoint() ? at::kDouble : at::kLong));
}

}  // namespace sf::detail
