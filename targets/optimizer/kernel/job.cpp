#include "targets/optimizer/kernel/job.h"

#include <algorithm>

namespace sf::kernel {
namespace {

bool continues(const StepAxis& inner, const StepAxis& outer) {
  return std::ranges::equal(inner.strides, outer.strides,
                            [&](int64_t near, int64_t far) { return near * inner.size == far; });
}

/// Appends the axes of a StepTensor.
void append_axes(std::span<const View* const> views, std::vector<StepAxis>& axes) {
  const int64_t first = std::ssize(axes);
  const Sizes sizes = views[0]->sizes;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (sizes[axis] == 1) continue;
    axes.push_back({.size = sizes[axis]});
    std::ranges::transform(views, axes.back().strides.begin(),
                           [&](const View* view) { return view->strides[axis]; });
  }
  const std::span<StepAxis> own = std::span(axes).subspan(first);
  std::ranges::sort(own, {}, [](const StepAxis& axis) { return axis.strides[0]; });
  int64_t rank = 0;
  for (const StepAxis& axis : own) {
    if (rank > 0 && continues(own[rank - 1], axis)) {
      own[rank - 1].size *= axis.size;
    } else {
      own[rank++] = axis;
    }
  }
  const bool is_one_run = rank == 1 && std::ranges::count(own[0].strides, 1) == std::ssize(views);
  axes.resize(is_one_run ? first : first + rank);
}

StepFactors<float> narrowed(const StepFactors<double>& factors) {
  const auto narrow = [](double value) { return static_cast<float>(value); };
  return {narrow(factors.sign),         narrow(factors.decay),       narrow(factors.undecayed),
          narrow(factors.first_kept),   narrow(factors.first_taken), narrow(factors.second_kept),
          narrow(factors.second_taken), narrow(factors.eps),         factors.nesterov};
}

}  // namespace

StepRule::StepRule(const StepFactors<double>& factors)
    : in_f64(factors), in_f32(narrowed(factors)) {}

void StepJob::add_strided(std::span<const View* const> views, const StepPace<double>& pace) {
  add_run(data_of(views), views[0]->type, views[0]->numel(), pace);
  StepTensor& tensor = tensors.back();
  if (tensor.elements == 0) return;
  tensor.first_axis = std::ssize(axes);
  append_axes(views, axes);
  tensor.rank = static_cast<int>(std::ssize(axes) - tensor.first_axis);
}

}  // namespace sf::kernel
