// What a check asserts with. A failure throws, and the runner turns it into a finding.
//
// The `label` names the check and goes into the fingerprint, so it holds no size or index.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include <shapefuzz/array.h>

namespace sf {

/// A wrong result. Not a std::exception, so that a target's own handlers let it through.
struct Mismatch {
  std::string label;
  std::string message;
};

/// Accepts `|got - want| <= absolute + relative * |want|`.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// The rounding error of summing `terms` values of up to `magnitude` in `dtype`.
Tolerance tolerance_for(DType dtype, double magnitude, int64_t terms = 1);

[[noreturn]] void fail(std::string_view label, std::string message);

void expect_shape(std::string_view label, const Array& got, const Shape& want);
void expect_dtype(std::string_view label, const Array& got, DType want);
void expect_finite(std::string_view label, const Array& got);

/// The same shape and exactly the same values, whatever the dtypes. NaN equals NaN.
void expect_equal(std::string_view label, const Array& got, const Array& want);
/// The same shape and close values. NaN and the infinities match only themselves.
void expect_close(std::string_view label, const Array& got, const Array& want, Tolerance tolerance);
/// The same, with an absolute bound for each element in row-major order.
void expect_close(std::string_view label, const Array& got, const Array& want,
                  std::span<const double> bounds);

/// No byte of `now`'s storage differs from that of `before`, an earlier clone of it.
void expect_unchanged(std::string_view label, const Array& now, const Array& before);
/// The same for the storage that lies outside the view.
void expect_unchanged_outside(std::string_view label, const Array& now, const Array& before);

/// Whether `call` throws an ordinary exception. An internal assert or an undefined-tensor error is
/// no refusal: it passes through and fails the case.
bool refuses(const std::function<void()>& call);
/// `call` must refuse its input, which `what` describes.
void expect_refusal(std::string_view label, std::string_view what,
                    const std::function<void()>& call);

}  // namespace sf
