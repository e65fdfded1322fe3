#include <ATen/ops/empty.h>
#include <ATen/ops/scalar_tensor.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <cmath>

#include <shapefuzz/fused/collate.h>

#include "targets/collate/kernel/job.h"
#include "targets/fused/tensors.h"
#include "targets/kernel/refuse.h"

namespace sf::fused {
namespace {

using kernel::Padded;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

/// One element, in host memory.
at::Tensor element_of(const at::Scalar& value, const at::Tensor& sample, kernel::Type type) {
  const auto refuse_value = [&] {
    kernel::refuse("pad", "pad_value is ", c10::str(value), ", which ", type, " cannot hold");
  };
  at::Tensor element;
  try {
    element = at::scalar_tensor(value, at::TensorOptions(sample.dtype()));
  } catch (const std::exception&) {
    refuse_value();
  }
  if (kernel::is_floating(type) && std::isfinite(value.toDouble()) &&
      !std::isfinite(element.item<double>()))
    refuse_value();
  // LibTorch would wrap -1 round to 255, and cut 0.5 to 0.
  if (!kernel::is_floating(type) &&
      !(value.isFloatingPoint() ? element.item<double>() == value.toDouble()
                                : element.item<int64_t>() == value.toLong())) {
    refuse_value();
  }
  return element;
}

Padded<at::Tensor> pad_values(at::TensorList samples, const at::Scalar& pad_value,
                              const PadOptions& options) {
  const auto* first = std::ranges::find_if(samples, &at::Tensor::defined);
  if (first == samples.end()) kernel::refuse("pad", "there is no sample");
  const Call call("pad", *first);
  std::vector<std::optional<kernel::View>> views(samples.size());
  for (int64_t row = 0; row < std::ssize(samples); ++row) {
    if (samples[row].defined())
      views[row] = call.view_without_gradient("sample", samples[row], row);
  }
  const auto shapes = kernel::padded_shapes(views, options);
  const at::TensorOptions like = first->options();
  Padded<at::Tensor> padded{at::empty(shapes.data, like),
                            at::empty(shapes.lengths, like.dtype(at::kLong)),
                            at::empty(shapes.mask, like.dtype(at::kBool))};
  const Padded<kernel::View> outputs{call.view("data", padded.data),
                                     call.view("lengths", padded.lengths),
                                     call.view("mask", padded.mask)};
  kernel::pad(views, element_of(pad_value, *first, outputs.data.type).const_data_ptr(), options,
              outputs, call.queue());
  return padded;
}

/// Each sample's gradient is its own part of the batch's: a view, and so differentiable again.
struct DifferentiablePad : torch::autograd::Function<DifferentiablePad> {
  /// Autograd takes no undefined tensor, so `all` passes it by.
  struct Arguments {
    at::TensorList all;
    const at::Scalar& pad_value;
    const PadOptions& options;
  };

  static variable_list forward(AutogradContext* context, at::TensorList /*present*/,
                               const Arguments& arguments) {
    const auto [data, lengths, mask] =
        pad_values(arguments.all, arguments.pad_value, arguments.options);
    // For each sample that is present, its row and then its sizes.
    std::vector<int64_t> slots;
    for (int64_t row = 0; row < std::ssize(arguments.all); ++row) {
      const at::Tensor& sample = arguments.all[row];
      if (!sample.defined()) continue;
      slots.push_back(row);
      slots.insert(slots.end(), sample.sizes().begin(), sample.sizes().end());
    }
    context->saved_data["slots"] = slots;
    context->saved_data["left"] = arguments.options.left;
    context->saved_data["batch_axis"] = arguments.options.time_first && data.dim() > 1 ? 1 : 0;
    context->mark_non_differentiable({lengths, mask});
    return {data, lengths, mask};
  }

  static variable_list backward(AutogradContext* context, const variable_list& of_outputs) {
    const std::vector<int64_t> slots = context->saved_data["slots"].toIntVector();
    const bool left = context->saved_data["left"].toBool();
    const int64_t batch_axis = context->saved_data["batch_axis"].toInt();
    variable_list gradients;
    for (auto slot = slots.begin(); slot != slots.end();) {
      at::Tensor part = of_outputs[0].select(batch_axis, *slot++);
      for (int64_t axis = 0; axis < part.dim(); ++axis, ++slot) {
        part = part.narrow(axis, kernel::real_interval(part.size(axis), *slot, left).begin, *slot);
      }
      gradients.push_back(part);
    }
    // For the Arguments.
    gradients.emplace_back();
    return gradients;
  }
};

}  // namespace

Padded<at::Tensor> pad(at::TensorList samples, const at::Scalar& pad_value,
                       const PadOptions& options) {
  if (!c10::GradMode::is_enabled() || std::ranges::none_of(samples, &at::Tensor::requires_grad)) {
    return pad_values(samples, pad_value, options);
  }
  std::vector<at::Tensor> present;
  std::ranges::copy_if(samples, std::back_inserter(present), &at::Tensor::defined);
  const variable_list outputs = DifferentiablePad::apply(
      at::TensorList(present), DifferentiablePad::Arguments{samples, pad_value, options});
  return {outputs[0], outputs[1], outputs[2]};
}

}  // namespace sf::fused
