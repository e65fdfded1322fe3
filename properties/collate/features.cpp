#include "properties/collate/features.h"

#include <algorithm>
#include <set>

#include "properties/collate/reference.h"

namespace sf::collation {
namespace {

/// The greatest value that each feature has in any field.
class Features {
 public:
  void raise(std::string_view name, int64_t value) {
    const auto found = std::ranges::find(values_, name, &Entry::first);
    if (found == values_.end()) {
      values_.emplace_back(name, value);
    } else {
      found->second = std::max(found->second, value);
    }
  }
  void mark(std::string_view name, bool present) { raise(name, present ? 1 : 0); }
  void note_in(Source& src) const {
    for (const auto& [name, value] : values_) src.note(name, value);
  }

 private:
  using Entry = std::pair<std::string_view, int64_t>;
  std::vector<Entry> values_;
};

void add_field(std::vector<Array> samples, Features& features) {
  features.mark("absent_field",
                std::erase_if(samples, [](const Array& one) { return !one.defined(); }) > 0);
  const Shape longest = longest_sizes(samples);
  std::set<Shape> shapes;
  std::set<size_t> ragged_axes;
  bool all_empty = true;
  for (const Array& sample : samples) {
    shapes.insert(sample.shape());
    for (size_t axis = 0; axis < longest.size(); ++axis) {
      if (sample.shape()[axis] != longest[axis]) ragged_axes.insert(axis);
    }
    all_empty = all_empty && sample.numel() == 0;
    features.mark("empty_sample", sample.numel() == 0);
    features.mark("size_1_axis", std::ranges::count(sample.shape(), 1) > 0);
    features.mark("view", !sample.is_contiguous() || sample.offset() != 0);
  }
  features.raise("distinct_shapes", std::ssize(shapes));
  features.raise("rank", std::ssize(longest));
  features.raise("longest", longest.empty() ? 0 : longest[0]);
  features.raise("ragged_axes", std::ssize(ragged_axes));
  features.mark("several_ragged_axes", ragged_axes.size() > 1);
  features.mark("ragged_later_axis", !ragged_axes.empty() && *ragged_axes.rbegin() > 0);
  features.mark("scalar", longest.empty());
  features.mark("rank_5", longest.size() == 5);
  features.mark("all_empty", all_empty);
}

}  // namespace

void note_features(Source& src, const Batch& batch) {
  Features features;
  features.raise("N", std::ssize(batch.samples));
  std::set<DType> dtypes;
  for (const auto& [key, pad_value] : batch.pad_values) {
    add_field(column(batch, key), features);
    dtypes.insert(pad_value.dtype());
    features.mark("integer", !is_floating(pad_value.dtype()));
    features.mark("nonzero_pad", pad_value.reals()[0] != 0);
  }
  features.mark("mixed_dtypes", dtypes.size() > 1);
  features.raise("multiple", batch.padding.multiple > 1 ? batch.padding.multiple : 0);
  features.note_in(src);
}

}  // namespace sf::collation
