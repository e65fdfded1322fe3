// The assertions on tensors, for the body of a user's property.
#include <shapefuzz/function.h>

#include "fuzz/property/failure.h"

namespace sf {
namespace {

Tolerance usual_tolerance(DType dtype) {
  switch (dtype) {
    case f16:
      return {.relative = 1e-3, .absolute = 1e-5};
    case bf16:
      return {.relative = 1.6e-2, .absolute = 1e-5};
    case f32:
      return {.relative = 1.3e-6, .absolute = 1e-5};
    case f64:
      return {.relative = 1e-7, .absolute = 1e-7};
    default:
      return {};
  }
}

template <class Assertion>
void at_line(std::source_location line, const Assertion& assertion) {
  try {
    assertion();
  } catch (const Mismatch& mismatch) {
    throw runner::MismatchAtLine{mismatch, line.file_name() + (":" + std::to_string(line.line()))};
  }
}

}  // namespace

void expect_finite(const at::Tensor& got, std::source_location line) {
  at_line(line, [&] { expect_finite("finite", to_array(got)); });
}

void expect_shape(const at::Tensor& got, at::IntArrayRef want, std::source_location line) {
  at_line(line, [&] { expect_shape("shape", to_array(got), want.vec()); });
}

void expect_equal(const at::Tensor& got, const at::Tensor& want, std::source_location line) {
  at_line(line, [&] { expect_equal("equal", to_array(got), to_array(want)); });
}

void expect_close(const at::Tensor& got, const at::Tensor& want, std::optional<Tolerance> tolerance,
                  std::source_location line) {
  const Array gots = to_array(got);
  const Array wants = to_array(want);
  const DType coarser =
      epsilon_of(gots.dtype()) > epsilon_of(wants.dtype()) ? gots.dtype() : wants.dtype();
  at_line(line, [&] {
    expect_close("close", gots, wants, tolerance.value_or(usual_tolerance(coarser)));
  });
}

}  // namespace sf
