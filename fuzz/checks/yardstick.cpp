#include "fuzz/checks/yardstick.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/checks/noise.h"

namespace sf::checks {
namespace {

/// The trials see only part of what rounding can do.
constexpr double noise_margin = 4;

/// The largest wanted value that `got` does not equal, since a mask's -1e9 says nothing of the
/// rest. At least 1: a small result is often the difference of terms near 1, as in `1 - cos(x)`.
double magnitude_of(const Array& want, const Array& got) {
  const std::vector<double> wants = want.reals();
  const std::vector<double> gots = got.reals();
  double most = 1;
  for (size_t position = 0; position < wants.size(); ++position) {
    const double value = wants[position];
    if (std::isfinite(value) && value != gots[position]) most = std::max(most, std::abs(value));
  }
  return most;
}

/// What a well-conditioned computation may lose, relative to its largest output.
double usual_error(DType precision, double terms) {
  const double epsilon = epsilon_of(precision);
  const double roundings = size_of(precision) == 2 ? 4 : 16;
  return (roundings * epsilon) + (terms / 4 * std::min(epsilon, epsilon_of(f32)));
}

/// What `got`'s dtype cannot hold is rightly infinite there.
Array overflowed(const Array& want, DType dtype) {
  if (!is_floating(dtype) || max_of(want.dtype()) <= max_of(dtype)) return want;
  std::vector<double> values = want.reals();
  for (double& value : values) {
    if (std::isinf(round_to(dtype, value))) value = round_to(dtype, value);
  }
  return Array::from_reals(f64, want.shape(), values);
}

/// `want`, with `got`'s own value wherever any is accepted.
Array with_excuses(const Array& want, const Array& got, const std::vector<double>& bounds) {
  if (std::ranges::count(bounds, HUGE_VAL) == 0) return want;
  std::vector<double> values = want.reals();
  const std::vector<double> gots = got.reals();
  for (size_t position = 0; position < values.size(); ++position) {
    if (bounds[position] == HUGE_VAL) values[position] = gots[position];
  }
  return Array::from_reals(is_floating(got.dtype()) ? f64 : i64, want.shape(), values);
}

}  // namespace

Yardstick::Scale Yardstick::scale_of(size_t output, const Array& got) const {
  // A result cannot excuse itself by having fewer digits than its inputs and the wanted one.
  const DType own = size_of(got.dtype()) == 2 ? f32 : got.dtype();
  const DType precision = coarsest(precision_, coarsest(own, outputs_[output].dtype()));
  const double magnitude = magnitude_of(outputs_[output], got);
  return {.usual = usual_error(precision, terms_of(arguments_)) * magnitude,
          .jump = std::cbrt(epsilon_of(precision)) * magnitude};
}

std::vector<double> Yardstick::noisy_bounds(size_t output, const Array& got, Jumps jumps) {
  if (noise_.empty()) noise_ = noise_of(function_, arguments_, outputs_, precision_);
  const auto [usual, jump] = scale_of(output, got);
  std::vector<double> bounds = noise_[output];
  for (double& bound : bounds) {
    if (!is_floating(got.dtype())) {
      bound = bound > 0 && jumps == Jumps::excused ? HUGE_VAL : 0;
    } else {
      bound = usual + (bound < jump || jumps == Jumps::excused ? noise_margin * bound : 0);
    }
  }
  return bounds;
}

std::optional<std::string> Yardstick::difference(size_t output, const Array& got, Jumps jumps) {
  if (!outputs_[output].defined()) {
    if (!got.defined()) return std::nullopt;
    return fmt::format("got {}, want an undefined tensor", type_string(got));
  }
  const Shape& shape = outputs_[output].shape();
  if (auto wrong = mismatch_of([&] { expect_shape("", got, shape); })) return wrong;
  const Array want = overflowed(outputs_[output], got.dtype());
  // No relative tolerance alone can be met by a sum that cancels, so it adds to the rounding.
  const double relative = tolerance_ ? tolerance_->relative : 0;
  if (tolerance_ && (relative == 0 || tolerance_->absolute != 0)) {
    return mismatch_of([&] { expect_close("", got, want, *tolerance_); });
  }

  const bool is_exact = !is_floating(got.dtype());
  std::optional<std::string> wrong = mismatch_of([&] {
    if (is_exact) {
      expect_equal("", got, want);
    } else {
      expect_close("", got, want,
                   Tolerance{.relative = relative, .absolute = scale_of(output, got).usual});
    }
  });
  if (!wrong) return std::nullopt;
  std::vector<double> bounds = noisy_bounds(output, got, jumps);
  const std::vector<double> wants = want.reals();
  for (size_t position = 0; position < wants.size(); ++position) {
    if (!is_exact && std::isfinite(wants[position]))
      bounds[position] += relative * std::abs(wants[position]);
  }
  if (std::ranges::count(bounds, 0.0) == std::ssize(bounds)) return wrong;
  return mismatch_of([&] { expect_close("", got, with_excuses(want, got, bounds), bounds); });
}

std::optional<std::string> Yardstick::difference(const Outputs& got, Jumps jumps) {
  if (got.size() != outputs_.size()) {
    return fmt::format("got {} outputs, want {}", got.size(), outputs_.size());
  }
  for (size_t output = 0; output < got.size(); ++output) {
    if (const auto wrong = difference(output, got[output], jumps)) {
      return output_prefix(output, got) + *wrong;
    }
  }
  return std::nullopt;
}

std::optional<std::string> mismatch_of(const std::function<void()>& expect) {
  try {
    expect();
    return std::nullopt;
  } catch (const Mismatch& mismatch) {
    return mismatch.message;
  }
}

}  // namespace sf::checks
