// Logs the operators that a case calls, so that one can be blamed.
#include <ATen/core/Tensor.h>
#include <ATen/record_function.h>
#include <c10/core/GradMode.h>

#include <algorithm>
#include <exception>
#include <utility>

#include "fuzz/aten/aten_backend.h"

namespace sf::aten {
namespace {

using explain::OperatorCall;
using Values = OperatorCall::Values;

constexpr size_t most_calls = 100000;

// LibTorch's callbacks take no context.
std::vector<OperatorCall> calls;
std::vector<at::CallbackHandle> callbacks;
int backward_steps = 0;
std::string backward_step;

struct Entry final : at::ObserverContext {
  OperatorCall call;
  bool takes_gradient = false;
  int exceptions = std::uncaught_exceptions();
};

template <class List>
std::vector<at::Tensor> tensors_in(const List& values) {
  std::vector<at::Tensor> tensors;
  for (const c10::IValue& value : values) {
    if (value.isTensor()) tensors.push_back(value.toTensor());
    if (value.isTensorList())
      std::ranges::copy(value.toTensorVector(), std::back_inserter(tensors));
  }
  std::erase_if(tensors,
                [](const at::Tensor& tensor) { return !tensor.defined() || tensor.is_nested(); });
  return tensors;
}

Values worst_of(const std::vector<at::Tensor>& tensors) {
  const c10::AutoGradMode no_grad(false);
  Values worst = Values::finite;
  for (const at::Tensor& tensor : tensors) {
    if (!tensor.is_floating_point() || tensor.layout() != at::kStrided || tensor.is_meta())
      continue;
    if (tensor.isnan().any().item<bool>()) return Values::nan;
    if (tensor.isinf().any().item<bool>()) worst = Values::infinite;
  }
  return worst;
}

std::unique_ptr<at::ObserverContext> enter(const at::RecordFunction& record) {
  // Autograd records each of its steps in this scope too, around the operators that we want.
  if (!record.operator_name()) return nullptr;
  at::enableRecordFunction(false);
  auto entry = std::make_unique<Entry>();
  const std::vector<at::Tensor> inputs = tensors_in(record.inputs());
  entry->call = {.name = record.name(),
                 .given = worst_of(inputs),
                 .under_no_grad = !c10::GradMode::is_enabled()};
  for (const at::Tensor& tensor : inputs) entry->call.inputs.push_back(tensor.sizes().vec());
  entry->takes_gradient = std::ranges::any_of(inputs, &at::Tensor::requires_grad);
  return entry;
}

void leave(const at::RecordFunction& record, at::ObserverContext* context) {
  if (context == nullptr) return;
  auto& entry = static_cast<Entry&>(*context);
  OperatorCall& call = entry.call;
  call.raised = std::uncaught_exceptions() > entry.exceptions;
  const std::vector<at::Tensor> outputs = tensors_in(record.outputs());
  call.made = worst_of(outputs);
  for (const at::Tensor& tensor : outputs) call.outputs.push_back(tensor.sizes().vec());
  // Autograd's own operators run without gradients, on tensors that it saved.
  const bool is_backward = backward_steps > 0;
  call.cuts_gradient = entry.takes_gradient && !is_backward &&
                       std::ranges::any_of(outputs, &at::Tensor::is_floating_point) &&
                       std::ranges::none_of(outputs, &at::Tensor::requires_grad);
  if (is_backward) call.place = backward_step;
  if (calls.size() < most_calls) calls.push_back(std::move(call));
  at::enableRecordFunction(true);
}

std::unique_ptr<at::ObserverContext> enter_backward(const at::RecordFunction& record) {
  ++backward_steps;
  backward_step = record.name();
  return nullptr;
}

void leave_backward(const at::RecordFunction& /*record*/, at::ObserverContext* /*context*/) {
  --backward_steps;
}

}  // namespace

void start_operator_log() {
  calls.clear();
  callbacks = {at::addThreadLocalCallback(at::RecordFunctionCallback(enter, leave)
                                              .needsInputs(true)
                                              .needsOutputs(true)
                                              .scopes({at::RecordScope::FUNCTION})),
               at::addThreadLocalCallback(at::RecordFunctionCallback(enter_backward, leave_backward)
                                              .scopes({at::RecordScope::BACKWARD_FUNCTION}))};
}

std::vector<OperatorCall> take_operator_log() {
  for (const at::CallbackHandle callback : std::exchange(callbacks, {}))
    at::removeCallback(callback);
  return std::exchange(calls, {});
}

}  // namespace sf::aten
