#include "fuzz/tensor/picture.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "fuzz/engine/fill.h"

namespace sf::tensor {
namespace {

constexpr int64_t max_arrays = 4;
constexpr int64_t max_rows = 8;
constexpr int64_t max_cells = 12;

/// Zeros, other numbers and what is no number each have a colour.
Picture::Cell cell_of(const Array& element) {
  const double value = element.reals()[0];
  const int64_t group = std::isfinite(value) ? (value == 0 ? 0 : 1) : 3;
  return {is_floating(element.dtype()) ? fmt::format("{:.3g}", value) : values_string(element),
          group};
}

/// The last axis runs along a row, and the others count the rows.
Picture::Grid grid_of(const detail::InputRow& described, std::vector<std::string>& cuts) {
  Picture::Grid grid{.title = described.name + " " + type_string(described.array, described.text)};
  if (described.array.numel() == 0) return grid;
  const Array array = described.array.rank() == 0 ? described.array.unsqueeze(0) : described.array;
  const Shape outer(array.shape().begin(), array.shape().end() - 1);
  const int64_t rows = std::min(numel(outer), max_rows);
  const int64_t cells = std::min(array.size(-1), max_cells);
  for (int64_t position = 0; position < rows; ++position) {
    const auto indices = engine::coordinates_of(position, outer);
    Array line = array;
    for (const int64_t index : indices) line = line[index];
    Picture::Row& row = grid.rows.emplace_back();
    row.label = fmt::to_string(fmt::join(indices, ","));
    for (int64_t index = 0; index < cells; ++index) row.cells.push_back(cell_of(line[index]));
  }
  if (rows * cells < array.numel()) {
    cuts.push_back(
        fmt::format("{}: {} of {} values.", described.name, rows * cells, array.numel()));
  }
  return grid;
}

}  // namespace

Picture picture_of_arrays(const std::vector<detail::InputRow>& rows) {
  Picture picture;
  std::vector<std::string> cuts;
  int64_t arrays = 0;
  for (const detail::InputRow& row : rows) {
    if (!row.array.defined()) continue;
    if (arrays < max_arrays) picture.grids.push_back(grid_of(row, cuts));
    ++arrays;
  }
  if (arrays > max_arrays) {
    cuts.push_back(fmt::format("The first {} of {} arrays.", max_arrays, arrays));
  }
  picture.caption = fmt::to_string(fmt::join(cuts, " "));
  return picture;
}

}  // namespace sf::tensor
