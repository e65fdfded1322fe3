// Comparisons on raw memory, and which errors of torch's are refusals.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include <shapefuzz/expect.h>

#include "fuzz/tensor/element.h"
#include "fuzz/tensor/print.h"
#include "fuzz/tensor/tensor.h"

namespace sf {
namespace {

/// Fails unless `agrees(position)` for every element.
template <class Agrees>
void expect_all(std::string_view label, const Array& got, const Array& want, const Agrees& agrees) {
  const int64_t count = got.numel();
  int64_t first = 0;
  int64_t wrong = 0;
  for (int64_t position = 0; position < count; ++position) {
    if (!agrees(position) && wrong++ == 0) first = position;
  }
  if (wrong > 0) fail(label, tensor::difference_string(got, want, first, wrong));
}

template <class Bound>
void expect_within(std::string_view label, const Array& got, const Array& want,
                   const Bound& bound) {
  expect_shape(label, got, want.shape());
  const std::vector<double> gots = got.reals();
  const std::vector<double> wants = want.reals();
  expect_all(label, got, want, [&](int64_t position) {
    const double a = gots[position];
    const double b = wants[position];
    if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
    return std::abs(a - b) <= bound(position, b);
  });
}

void expect_defined(std::string_view label, const Array& got) {
  if (!got.defined()) fail(label, "got an undefined tensor");
}

void expect_same_memory(std::string_view label, const Array& now, const Array& before,
                        bool skip_view) {
  const Array after = now.storage();
  const Array original = before.storage();
  expect_shape(label, after, original.shape());
  const int64_t width = size_of(now.dtype());
  if (std::memcmp(after.data(), original.data(), after.numel() * width) == 0) return;
  std::vector<bool> in_view(static_cast<size_t>(after.numel()));
  tensor::walk(now, [&](int64_t, int64_t offset) { in_view[now.offset() + offset] = true; });
  for (int64_t index = 0; index < after.numel(); ++index) {
    const int64_t byte = index * width;
    if ((skip_view && in_view[index]) ||
        std::memcmp(after.data() + byte, original.data() + byte, width) == 0) {
      continue;
    }
    fail(label,
         fmt::format("element {} of the storage, {} the view, changed from {} to {}", index,
                     in_view[index] ? "inside" : "outside", tensor::element_string(original, index),
                     tensor::element_string(after, index)));
  }
}

}  // namespace

Tolerance tolerance_for(DType dtype, double magnitude, int64_t terms) {
  const double epsilon = epsilon_of(dtype);
  return {.relative = 2 * epsilon,
          .absolute = epsilon * static_cast<double>(terms) * std::max(magnitude, tiny_of(dtype))};
}

void fail(std::string_view label, std::string message) {
  throw Mismatch{.label = std::string(label), .message = std::move(message)};
}

void expect_shape(std::string_view label, const Array& got, const Shape& want) {
  expect_defined(label, got);
  if (got.shape() != want) {
    fail(label, fmt::format("got shape {}, want {}", to_string(got.shape()), to_string(want)));
  }
}

void expect_dtype(std::string_view label, const Array& got, DType want) {
  expect_defined(label, got);
  if (got.dtype() != want) {
    fail(label, fmt::format("got dtype {}, want {}", name_of(got.dtype()), name_of(want)));
  }
}

void expect_finite(std::string_view label, const Array& got) {
  expect_defined(label, got);
  const std::vector<double> values = got.reals();
  const auto position =
      std::ranges::find_if(values, [](double value) { return !std::isfinite(value); }) -
      values.begin();
  if (position < got.numel()) {
    fail(label, fmt::format("got {}{}, want a finite value", tensor::element_string(got, position),
                            tensor::place_string(got, position)));
  }
}

void expect_equal(std::string_view label, const Array& got, const Array& want) {
  if (is_floating(got.dtype()) || is_floating(want.dtype())) {
    expect_close(label, got, want, Tolerance{});
    return;
  }
  expect_shape(label, got, want.shape());
  const std::vector<int64_t> gots = got.integers();
  const std::vector<int64_t> wants = want.integers();
  expect_all(label, got, want, [&](int64_t position) { return gots[position] == wants[position]; });
}

void expect_close(std::string_view label, const Array& got, const Array& want,
                  Tolerance tolerance) {
  expect_within(label, got, want, [&](int64_t, double wanted) {
    return tolerance.absolute + (tolerance.relative * std::abs(wanted));
  });
}

void expect_close(std::string_view label, const Array& got, const Array& want,
                  std::span<const double> bounds) {
  if (std::ssize(bounds) != want.numel()) {
    throw std::invalid_argument(
        fmt::format("{}: {} bounds for {}", label, bounds.size(), to_string(want.shape())));
  }
  expect_within(label, got, want, [&](int64_t position, double) { return bounds[position]; });
}

void expect_unchanged(std::string_view label, const Array& now, const Array& before) {
  expect_same_memory(label, now, before, false);
}

void expect_unchanged_outside(std::string_view label, const Array& now, const Array& before) {
  expect_same_memory(label, now, before, true);
}

tensor::ErrorKind tensor::kind_of_error(std::string_view message, bool has_out_of_memory_type) {
  const auto mentions = [&](auto... phrases) {
    return ((message.find(phrases) != message.npos) || ...);
  };
  const bool is_out_of_memory = has_out_of_memory_type || mentions("DefaultCPUAllocator: ");
  const bool spoils_device = mentions("CUDA error", "CUDA driver error", "CUBLAS_STATUS",
                                      "CUDNN_STATUS", "CUSOLVER_STATUS");
  const bool is_internal = mentions("INTERNAL ASSERT FAILED", "undefined Tensor",
                                    "undefined tensor", "UndefinedTensorImpl",
                                    "tensor does not have a device", "fork-based multiprocessing");
  return {!is_out_of_memory && !spoils_device && !is_internal, is_out_of_memory, spoils_device};
}

}  // namespace sf
