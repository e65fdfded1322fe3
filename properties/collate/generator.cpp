// Batches of variable-length samples.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include <shapefuzz/large.h>

#include "properties/collate/contract.h"

namespace sf::collation {
namespace {

constexpr int64_t max_rank = 5;
constexpr int64_t max_size = 1 << 20;
constexpr int64_t max_samples = 4096;
constexpr std::array<const char*, 4> dict_keys = {"x", "y", "z", "w"};

/// Which axes differ between the samples of a field, of those that may.
struct Variation {
  enum class Axes : uint8_t { every, one, all_but_one, none };
  Axes axes = Axes::every;
  int64_t axis = 0;

  bool varies(int64_t index, int64_t rank) const {
    const bool is_chosen = index == axis % rank;
    return axes == Axes::every || (axes == Axes::one && is_chosen) ||
           (axes == Axes::all_but_one && !is_chosen);
  }
};

Variation draw_variation(Source& src, const Supports& supports) {
  using enum Variation::Axes;
  if (supports.ragged == Ragged::first_axis) {
    return {.axes = src.choice("ragged", {"first_axis", "none"}) == 0 ? one : none};
  }
  const auto axes = static_cast<Variation::Axes>(
      src.choice("ragged", {"every_axis", "one_axis", "all_but_one", "none"}));
  const bool picks_an_axis = axes == one || axes == all_but_one;
  return {.axes = axes, .axis = picks_an_axis ? src.integer("axis", 0, max_rank - 1) : 0};
}

Array draw_pad_value(Source& src, DType dtype, const Supports& supports) {
  const PadValues allowed = supports.pad_values;
  if (allowed == PadValues::zero) return Array::from_reals(dtype, {}, {&supports.pad_value, 1});
  const bool is_limited = allowed == PadValues::doubles && !is_floating(dtype);
  const Values values = is_limited ? Values::between(-0x1p53, 0x1p53) : Values::any();
  return src.array("pad", dtype, {}, src.flag("extreme_pad") ? values : Values::moderate());
}

int64_t real_elements(const std::vector<Array>& samples) {
  int64_t count = 0;
  for (const Array& sample : samples) count += sample.defined() ? sample.numel() : 0;
  return count;
}

struct Field {
  Array pad_value;
  std::vector<Array> samples;
};

/// What the samples of a field have in common.
struct FieldPlan {
  const Supports& supports;
  Array pad_value;
  Values values;
  Variation variation;
  bool may_be_absent = false;
  bool may_hold_pad_value = false;
  /// The first sample's, which sets the rank and the axes that do not vary.
  std::optional<Shape> first_shape;
};

Shape draw_shape(Source& src, FieldPlan& plan) {
  const int64_t least = plan.supports.empty_samples == EmptySamples::none ? 1 : 0;
  const auto any_size = [&](Source& size) { return dim_or_more(size, "", least, max_size); };
  if (!plan.first_shape) {
    const std::optional<int64_t> rank = plan.supports.rank;
    return plan.first_shape.emplace(src.axes("shape", rank.value_or(plan.supports.scalars ? 0 : 1),
                                             rank.value_or(max_rank), any_size));
  }
  const Shape& first = *plan.first_shape;
  const int64_t rank = std::ssize(first);
  return src.axes("shape", rank, rank, [&](Source& size, int64_t axis) {
    return plan.variation.varies(axis, rank) ? any_size(size)
                                             : size.dim("", first[axis], first[axis]);
  });
}

Array draw_sample(Source& src, FieldPlan& plan) {
  const Shape shape = draw_shape(src, plan);
  if (plan.may_be_absent && src.flag("absent")) return {};
  const Layout layout =
      plan.supports.layouts ? src.layout("layout", std::ssize(shape), Overlap::yes) : Layout{};
  Array sample = src.array("values", plan.pad_value.dtype(), shape, plan.values, layout);
  // Real data that looks like padding, and lies where padding would start.
  if (plan.may_hold_pad_value && src.flag("ends_in_pad_value") && sample.numel() > 0) {
    const Array end = shape.empty() ? sample : sample[shape[0] - 1];
    end.assign(plan.pad_value.expand(end.shape()));
  }
  return sample;
}

Field draw_field(Source& src, FieldPlan plan, bool extremes, std::optional<int64_t>& count) {
  const DType dtype = src.pick("dtype", plan.supports.dtypes);
  plan.pad_value = draw_pad_value(src, dtype, plan.supports);
  plan.may_hold_pad_value = extremes || std::abs(plan.pad_value.reals()[0]) <= 100;
  if (extremes && src.flag("extreme_values")) plan.values = Values::any();
  plan.variation = draw_variation(src, plan.supports);
  Field field{plan.pad_value, src.list("samples", count.value_or(1), count.value_or(max_samples),
                                       [&](Source& sample) { return draw_sample(sample, plan); })};
  count = std::ssize(field.samples);
  assume(pads_to_a_sane_size(field.samples));
  assume(plan.supports.empty_samples == EmptySamples::all || real_elements(field.samples) > 0);
  return field;
}

Padding draw_padding(Source& src, const Supports& supports) {
  Padding padding = supports.padding;
  if (supports.left_padding) padding.left = src.flag("left");
  if (supports.multiples) {
    const auto multiple = [](Source& value) { return value.integer("", 2, 64); };
    padding.multiple = src.option("multiple", multiple).value_or(1);
  }
  if (supports.time_first) padding.time_first = src.flag("time_first");
  return padding;
}

std::string key_of(Structure structure, size_t field) {
  if (structure == Structure::tensor) return "";
  return structure == Structure::tuple ? std::to_string(field) : dict_keys.at(field);
}

/// The fields, which were drawn one after another, as samples.
Batch zip(Structure structure, const std::vector<Field>& fields, bool reorder_keys) {
  Batch batch{.structure = structure};
  batch.samples.resize(fields[0].samples.size());
  for (size_t index = 0; index < fields.size(); ++index) {
    const std::string key = key_of(structure, index);
    for (size_t row = 0; row < batch.samples.size(); ++row) {
      const Array& value = fields[index].samples[row];
      if (!value.defined()) continue;
      Sample& sample = batch.samples[row];
      sample.emplace(reorder_keys && row % 2 == 1 ? sample.begin() : sample.end(), key, value);
      batch.pad_values[key] = fields[index].pad_value;
    }
  }
  return batch;
}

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

/// The dims of a batch, for `when` and `--stats`. docs/collate.md lists them.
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

}  // namespace

bool pads_to_a_sane_size(const std::vector<Array>& samples) {
  Shape padded = longest_sizes(samples);
  for (int64_t& size : padded) size = std::max<int64_t>(size, 1);
  padded.push_back(std::ssize(samples));
  return numel(padded) <= std::max<int64_t>(1 << 16, 16 * real_elements(samples));
}

Batch draw_batch(Source& src, const Supports& supports, bool extremes) {
  const auto structure = static_cast<Structure>(
      supports.fields ? src.choice("structure", {"tensor", "tuple", "dict"}) : 0);
  const bool is_dict = structure == Structure::dict;
  const Padding padding = draw_padding(src, supports);
  const bool reorder_keys = is_dict && src.flag("reorder_keys");

  const FieldPlan plan{.supports = supports, .may_be_absent = is_dict && supports.optional_fields};
  std::optional<int64_t> count;
  const std::vector<Field> fields =
      src.list("fields", 1, structure == Structure::tensor ? 1 : std::ssize(dict_keys),
               [&](Source& field) { return draw_field(field, plan, extremes, count); });

  Batch batch = zip(structure, fields, reorder_keys);
  batch.padding = padding;
  note_features(src, batch);
  return batch;
}

}  // namespace sf::collation
