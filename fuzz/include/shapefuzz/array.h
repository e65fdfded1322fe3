// Array: a strided view of plain memory, which is how contracts speak without LibTorch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <shapefuzz/dtype.h>

namespace sf {

using Shape = std::vector<int64_t>;

int64_t numel(const Shape& shape);
/// "[3,46]"
std::string to_string(const Shape& shape);

/// Where an array's elements lie in memory. The default is contiguous.
struct Layout {
  struct Axis {
    int64_t axis = 0;
    int64_t by = 0;
  };
  /// Axes from the outermost in memory to the innermost. Empty means in order.
  std::vector<int64_t> order;
  /// Every `by`-th element of a longer axis, as in `x[::2]`.
  std::optional<Axis> step;
  /// The start of an axis that is `by` longer, as in `x[:, :n]`.
  std::optional<Axis> gap;
  /// An axis with stride 0, as `expand` makes. It repeats the axis's first slice.
  std::optional<int64_t> expand;
  /// Unused elements before the first.
  int64_t offset = 0;
};

class Storage;

/// Like a tensor, an Array is a handle: copies and views share memory, and `const` does not
/// protect the elements. The memory lies between guard bytes, which the runner checks.
/// Negative axes count from the end; a bad axis or index throws std::out_of_range.
class Array {
 public:
  /// An undefined array, with no memory.
  Array() = default;
  /// Zeros. Memory that the layout skips holds a value other than zero.
  Array(DType dtype, Shape shape, const Layout& layout = {});

  /// A contiguous array of `values`, in row-major order, rounded to `dtype`.
  static Array from_reals(DType dtype, Shape shape, std::span<const double> values);
  static Array from_integers(DType dtype, Shape shape, std::span<const int64_t> values);

  bool defined() const { return storage_ != nullptr; }
  DType dtype() const { return dtype_; }
  const Shape& shape() const { return shape_; }
  /// In elements, as is `offset`.
  const Shape& strides() const { return strides_; }
  int64_t offset() const { return offset_; }
  int64_t rank() const { return static_cast<int64_t>(shape_.size()); }
  int64_t size(int64_t axis) const;
  int64_t numel() const { return sf::numel(shape_); }
  /// As LibTorch means it: axes of size 1 and the offset do not count.
  bool is_contiguous() const;

  /// The first element of the view.
  std::byte* data() const;
  /// The whole block of memory that this array views, as a contiguous 1-D array.
  Array storage() const;

  /// The elements in row-major order. `integers` is exact for i64, which `reals` is not.
  std::vector<double> reals() const;
  std::vector<int64_t> integers() const;

  /// Overwrite the elements, in row-major order.
  void assign(std::span<const double> values) const;
  void assign(std::span<const int64_t> values) const;
  /// Copies from an array of the same shape; bit for bit if the dtypes are the same.
  void assign(const Array& from) const;

  // Views.
  Array operator[](int64_t index) const { return select(0, index); }
  Array select(int64_t axis, int64_t index) const;
  Array narrow(int64_t axis, int64_t start, int64_t length) const;
  Array permute(const std::vector<int64_t>& axes) const;
  Array move_axis(int64_t from, int64_t to) const;
  Array unsqueeze(int64_t axis) const;
  /// Repeats axes of size 1 with stride 0.
  Array expand(const Shape& shape) const;
  /// Any view of the same storage. Throws std::out_of_range if it would reach outside.
  Array as_strided(Shape shape, Shape strides, int64_t offset) const;

  // Copies.
  /// The same strides and offset over a copy of the whole storage.
  Array clone() const;
  /// The same values in another layout; contiguous by default.
  Array copy(const Layout& layout = {}) const;
  Array to(DType dtype) const;
  Array reshape(Shape shape) const;

 private:
  size_t checked_axis(int64_t axis) const;

  std::shared_ptr<Storage> storage_;
  DType dtype_ = f32;
  Shape shape_;
  Shape strides_;
  int64_t offset_ = 0;
};

/// "f32[2,3]", or "f32[B=2, C=3]" given `axes` "B C".
std::string type_string(const Array& array, std::string_view axes = {});
/// The elements in nested brackets, cut short when there are many.
std::string values_string(const Array& array);

}  // namespace sf
