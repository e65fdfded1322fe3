// How a finding shows a batch.
#include <fmt/format.h>

#include <algorithm>

#include "properties/collate/contract.h"

namespace sf::collation {
namespace {

constexpr int64_t max_grids = 4;
constexpr int64_t max_rows = 12;
constexpr int64_t max_cells = 24;
constexpr int64_t hollow = -1;

/// One field, seen along one axis.
struct View {
  std::string key;
  int64_t axis = 0;
  /// With the padding.
  int64_t length = 0;
  int64_t colour = 0;

  /// A long axis is scaled, since its start would not show where the samples end.
  int64_t positions_in_cell() const {
    return std::max<int64_t>(1, (length + max_cells - 1) / max_cells);
  }
  int64_t cells_for(int64_t positions) const {
    return (positions + positions_in_cell() - 1) / positions_in_cell();
  }
};

int64_t length_of(const Array& sample, int64_t axis) {
  if (!sample.defined()) return 0;
  return axis < sample.rank() ? sample.size(axis) : 1;
}

/// The axes on which the samples differ, or else the first.
std::vector<int64_t> ragged_axes(std::vector<Array> samples) {
  std::erase_if(samples, [](const Array& sample) { return !sample.defined(); });
  const Shape longest = longest_sizes(samples);
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < std::ssize(longest); ++axis) {
    const auto differs = [&](const Array& sample) {
      return length_of(sample, axis) != length_of(samples[0], axis);
    };
    if (std::ranges::any_of(samples, differs)) axes.push_back(axis);
  }
  if (axes.empty()) axes.push_back(0);
  return axes;
}

std::vector<View> views_of(const Batch& batch) {
  std::vector<View> views;
  int64_t field = 0;
  for (const auto& [key, unused] : batch.pad_values) {
    const std::vector<Array> samples = column(batch, key);
    for (const int64_t axis : ragged_axes(samples)) {
      int64_t length = 0;
      for (const Array& sample : samples) length = std::max(length, length_of(sample, axis));
      const bool is_rounded = axis == 0 && !longest_sizes(samples).empty();
      while (is_rounded && length % batch.padding.multiple != 0) ++length;
      views.push_back({key, axis, length, field});
    }
    ++field;
  }
  return views;
}

/// The first value of a slice.
std::string value_at(Array sample, int64_t axis, int64_t index) {
  if (sample.numel() == 0) return {};
  if (axis < sample.rank()) sample = sample.select(axis, index);
  while (sample.rank() > 0) sample = sample[0];
  return is_floating(sample.dtype()) ? fmt::format("{:.3g}", sample.reals()[0])
                                     : values_string(sample);
}

std::vector<Picture::Cell> cells_of(const Array& sample, const View& view, const Batch& batch) {
  const int64_t length = length_of(sample, view.axis);
  const int64_t total = view.cells_for(view.length);
  // However little padding there is, scaling must not hide it.
  const int64_t real = length == view.length ? total : std::min(view.cells_for(length), total - 1);
  const bool has_values = view.positions_in_cell() == 1;
  const std::string pad = has_values ? value_at(batch.pad_values.at(view.key), 0, 0) : "";
  std::vector<Picture::Cell> cells(total, {pad, hollow});
  const int64_t start = batch.padding.left ? total - real : 0;
  for (int64_t index = 0; index < real; ++index) {
    cells[start + index] = {has_values ? value_at(sample, view.axis, index) : "", view.colour};
  }
  return cells;
}

Picture::Grid grid_of(const View& view, const Batch& batch) {
  const std::vector<Array> samples = column(batch, view.key);
  Picture::Grid grid{.title = view.key.empty() ? "" : fmt::format("field {}: ", view.key)};
  grid.title += longest_sizes(samples).empty()
                    ? "scalars"
                    : fmt::format("axis {}, padded to {}", view.axis, view.length);
  if (view.positions_in_cell() > 1) {
    grid.title += fmt::format(", {} to a cell", view.positions_in_cell());
  }
  for (int64_t row = 0; row < std::min<int64_t>(std::ssize(samples), max_rows); ++row) {
    const Array& sample = samples[row];
    grid.rows.push_back(
        {fmt::format("{}: {}", row, sample.defined() ? to_string(sample.shape()) : "absent"),
         cells_of(sample, view, batch)});
  }
  return grid;
}

/// The samples as rows with their padding: a grid for each field and each axis that is ragged.
Picture picture_of(const Batch& batch) {
  if (batch.samples.empty()) return {};
  Picture picture{.caption = "A row is a sample. Hollow cells are padding."};
  std::vector<View> views = views_of(batch);
  if (std::ssize(batch.samples) > max_rows) {
    picture.caption += fmt::format(" The first {} of {} samples.", max_rows, batch.samples.size());
  }
  if (std::ssize(views) > max_grids) {
    picture.caption += fmt::format(" The first {} of {} axes.", max_grids, views.size());
    views.resize(max_grids);
  }
  for (const View& view : views) picture.grids.push_back(grid_of(view, batch));
  return picture;
}

}  // namespace

void describe(const Batch& batch, Description& description) {
  for (size_t row = 0; row < batch.samples.size(); ++row) {
    const std::string name = fmt::format("sample {}", row);
    if (batch.samples[row].empty()) description.text(name, "no fields");
    for (const auto& [key, value] : batch.samples[row]) {
      description.array(key.empty() ? name : fmt::format("{}[{}]", name, key), value);
    }
  }
  if (batch.samples.empty()) description.text("samples", "none");
  for (const auto& [key, value] : batch.pad_values) {
    if (value.reals()[0] != 0) description.array(key.empty() ? "pad" : "pad[" + key + "]", value);
  }
  if (batch.padding.left) description.text("side", "left");
  if (batch.padding.multiple > 1)
    description.text("multiple", std::to_string(batch.padding.multiple));
  if (batch.padding.time_first) description.text("output", "time first");
  description.draw(picture_of(batch));
}

void describe(const InvalidBatch& invalid, Description& description) {
  describe(invalid.batch, description);
}

}  // namespace sf::collation
