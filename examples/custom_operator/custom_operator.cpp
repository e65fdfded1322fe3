// A custom operator that walks its input's memory as if it were contiguous.
#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/ops/empty.h>
#include <torch/library.h>

#include <shapefuzz/shapefuzz.h>

namespace {

at::Tensor faulty_row_sums(const at::Tensor& matrix) {
  const int64_t rows = matrix.size(0);
  const int64_t columns = matrix.size(1);
  at::Tensor sums = at::empty({rows}, matrix.options());
  const auto* values = matrix.const_data_ptr<float>();
  for (int64_t row = 0; row < rows; ++row) {
    float sum = 0;
    for (int64_t column = 0; column < columns; ++column) sum += values[(row * columns) + column];
    sums.mutable_data_ptr<float>()[row] = sum;
  }
  return sums;
}

at::Tensor fixed_row_sums(const at::Tensor& matrix) { return faulty_row_sums(matrix.contiguous()); }

TORCH_LIBRARY(example, library) {
  library.def("faulty_row_sums", faulty_row_sums);
  library.def("fixed_row_sums", fixed_row_sums);
}

/// Calls it through the dispatcher, as Python would.
auto registered(const char* name) {
  return [handle = c10::Dispatcher::singleton()
                       .findSchemaOrThrow(name, "")
                       .typed<at::Tensor(const at::Tensor&)>()](const at::Tensor& matrix) {
    return handle.call(matrix.cpu());
  };
}

SHAPEFUZZ_PROPERTY("row_sums/faulty/any_layout", "matrix: f32[R,C]",
                   registered("example::faulty_row_sums"), sf::layout_independent());
SHAPEFUZZ_PROPERTY("row_sums/fixed/any_layout", "matrix: f32[R,C]",
                   registered("example::fixed_row_sums"), sf::layout_independent(),
                   sf::matches([](const at::Tensor& matrix) { return matrix.sum(1); }));

}  // namespace
