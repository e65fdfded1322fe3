// What a collate function may declare, and what it is told and gives: docs/collate.md.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <shapefuzz/dtype.h>

namespace sf::collation {

/// Which axes of a field may differ in size between samples.
enum class Ragged : uint8_t { first_axis, any_axis };
enum class Structure : uint8_t { tensor, tuple, dict };
enum class EmptySamples : uint8_t {
  none,
  /// As long as each field has an element in some sample.
  some,
  all
};
enum class PadValues : uint8_t {
  zero,
  /// Every value of the dtype that a double holds exactly.
  doubles,
  any
};

/// How a batch is to be padded.
struct Padding {
  bool left = false;
  /// The padded size of each field's first axis is rounded up to a multiple of this.
  int64_t multiple = 1;
  /// The batch is the second axis of the data and the mask, not the first.
  bool time_first = false;
};

/// What a collate function takes and gives. Nothing else is drawn, except to be refused.
struct Supports {
  Ragged ragged = Ragged::first_axis;
  std::vector<DType> dtypes = {f32, f64, f16, bf16, i64, i32, i16, i8, u8, boolean};
  /// Tuples and dicts, beside bare tensors.
  bool fields = false;
  /// A dict may lack a key. Otherwise such a batch is one to refuse.
  bool optional_fields = false;
  /// Converting each sample to the first one's dtype is its documented rule.
  bool casts_to_first_dtype = false;
  bool layouts = true;
  bool scalars = false;
  EmptySamples empty_samples = EmptySamples::all;
  PadValues pad_values = PadValues::zero;
  bool left_padding = false;
  bool multiples = false;
  bool time_first = false;
  // What it returns beside the padded data.
  bool lengths = false;
  bool mask = false;
  /// Gradients reach floating samples through it.
  bool differentiable = true;
  /// The only rank that it takes.
  std::optional<int64_t> rank;
  /// What it always does, where it takes no option.
  Padding padding;
  /// What it always pads with, under `PadValues::zero`.
  double pad_value = 0;
};

/// A tuple's keys are "0", "1", ...; a bare tensor's is empty. A dict's may come in any order.
template <class Tensor>
using SampleOf = std::vector<std::pair<std::string, Tensor>>;

/// One field of a batch of N samples. A sample that lacks it is all padding, with sizes of 0.
template <class Tensor>
struct PaddedOf {
  /// [N, longest size of each axis...]
  Tensor data;
  /// i64. Under `first_axis` it is [N]; under `any_axis`, [N, rank].
  Tensor lengths;
  /// bool, and true at real elements. Under `first_axis` it is [N, longest]; else as `data`.
  Tensor mask;
};

}  // namespace sf::collation
