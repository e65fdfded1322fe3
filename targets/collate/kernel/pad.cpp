#include <algorithm>
#include <limits>

#include <shapefuzz/kernel/pad.h>

#include "targets/collate/kernel/job.h"
#include "targets/kernel/refuse.h"

namespace sf::kernel {
namespace {

int64_t first_present(Samples samples) {
  const auto found = std::ranges::find_if(samples, &std::optional<View>::has_value);
  if (found == samples.end()) refuse("pad", "there is no sample");
  return found - samples.begin();
}

std::vector<int64_t> longest_sizes(Samples samples, bool any_axis) {
  const int64_t first = first_present(samples);
  const View& model = *samples[first];
  if (model.rank() == 0 && !any_axis) {
    refuse("pad", "sample ", first, " has shape [], and so no axis to pad; scalars need any_axis");
  }
  std::vector<int64_t> longest(model.sizes.begin(), model.sizes.end());
  for (int64_t row = first; row < std::ssize(samples); ++row) {
    if (!samples[row]) continue;
    const View& sample = *samples[row];
    const auto refuse_shape = [&](const char* rule) {
      refuse("pad", "sample ", row, " has shape ", sample.sizes, " but sample ", first, " has ",
             model.sizes, "; ", rule);
    };
    if (sample.rank() != model.rank()) refuse_shape("all must have the same rank");
    if (sample.type != model.type) {
      refuse("pad", "sample ", row, " is ", sample.type, " but sample ", first, " is ", model.type);
    }
    for (int axis = 0; axis < model.rank(); ++axis) {
      if (axis > 0 && !any_axis && sample.sizes[axis] != model.sizes[axis]) {
        refuse_shape("only axis 0 may vary, unless any_axis is set");
      }
      longest[axis] = std::max(longest[axis], sample.sizes[axis]);
    }
  }
  return longest;
}

std::vector<int64_t> padded_sizes(Samples samples, const PadOptions& options) {
  if (options.multiple < 1 || options.multiple > std::numeric_limits<int32_t>::max()) {
    refuse("pad", "multiple is ", options.multiple, " but must be from 1 to 2^31 - 1");
  }
  std::vector<int64_t> sizes = longest_sizes(samples, options.any_axis);
  if (!sizes.empty()) sizes[0] = divide_up(sizes[0], options.multiple) * options.multiple;
  return sizes;
}

Padded<std::vector<int64_t>> shapes_of(Sizes sizes, int64_t count, const PadOptions& options) {
  std::vector<int64_t> data = {count};
  data.insert(data.end(), sizes.begin(), sizes.end());
  if (options.time_first && !sizes.empty()) std::swap(data[0], data[1]);
  if (options.any_axis) return {data, {count, std::ssize(sizes)}, data};
  return {data, {count}, {data[0], data[1]}};
}

}  // namespace

Padded<std::vector<int64_t>> padded_shapes(Samples samples, const PadOptions& options) {
  return shapes_of(padded_sizes(samples, options), std::ssize(samples), options);
}

void pad(Samples samples, const void* pad_value, const PadOptions& options,
         const Padded<View>& outputs, const Queue& queue) {
  for (int64_t row = 0; row < std::ssize(samples); ++row) {
    if (samples[row]) require_valid("pad", "sample", *samples[row], row);
  }
  if (pad_value == nullptr) refuse("pad", "pad_value is null");
  const std::vector<int64_t> sizes = padded_sizes(samples, options);
  const auto shapes = shapes_of(sizes, std::ssize(samples), options);
  require_output("pad", "data", outputs.data, samples[first_present(samples)]->type, shapes.data);
  require_output("pad", "lengths", outputs.lengths, Type::i64, shapes.lengths);
  require_output("pad", "mask", outputs.mask, Type::boolean, shapes.mask);

  PadJob job{samples, pad_value, options, sizes, outputs};
  job.options.time_first = options.time_first && !sizes.empty();
  (queue.is_cuda ? pad_on_cuda : pad_on_cpu)(job, queue);
}

}  // namespace sf::kernel
