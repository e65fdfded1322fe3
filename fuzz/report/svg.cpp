#include "fuzz/report/svg.h"

#include <fmt/format.h>

#include <bit>

#include "fuzz/corpus/escape.h"

namespace sf::report::html {
namespace {

/// Of a monospace font of 12 pixels.
constexpr double letter_width = 7.3;

bool starts_a_letter(char byte) { return std::countl_one(static_cast<uint8_t>(byte)) != 1; }

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  std::string markup;
  for (const char letter : runner::printable(text)) {
    if (special.find(letter) == std::string_view::npos) {
      markup += letter;
    } else {
      markup += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return markup;
}

Label::Label(std::string_view text, int64_t max_letters) {
  const std::string whole = runner::printable(text);
  int64_t letters = 0;
  size_t last_start = 0;
  for (size_t index = 0; index < whole.size(); ++index) {
    if (!starts_a_letter(whole[index])) continue;
    if (letters == max_letters) {
      markup = escaped(whole.substr(0, last_start)) + "…<title>" + escaped(whole) + "</title>";
      break;
    }
    last_start = index;
    ++letters;
  }
  if (markup.empty()) markup = escaped(whole);
  width = letter_width * static_cast<double>(letters);
}

std::string Label::at(double x, double y, std::string_view anchor) const {
  if (markup.empty()) return {};
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y + 4, anchor,
                     markup);
}

std::string box(std::string_view classes, double x, double y, double width, double height,
                int radius, const Label& label) {
  return fmt::format(
      R"(<g class="{}"><rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" rx="{}"/>{}</g>)",
      classes, x, y, width, height, radius, label.at(x + (width / 2), y + (height / 2), "middle"));
}

std::string svg_of(double width, double height, std::string_view name, std::string_view shapes) {
  return fmt::format(R"(<div class="drawing"><svg role="img" aria-label="{3}" width="{0:.0f}" )"
                     R"(viewBox="0 0 {0:.0f} {1:.0f}" style="min-width:{2:.0f}px">{4}</svg></div>)",
                     width, height, 0.75 * width, escaped(name), shapes);
}

Drawing draw_grid(const Picture::Grid& grid) {
  constexpr size_t max_rows = 16;
  constexpr size_t max_cells = 32;
  constexpr int64_t max_label_letters = 24;
  constexpr int64_t max_cell_letters = 9;
  constexpr double row_pitch = 28;
  constexpr double cell_gap = 3;
  const std::span<const Picture::Row> rows = at_most(grid.rows, max_rows);
  if (rows.empty()) return {.left_out = {"empty"}};

  // Where the cells start, after the labels.
  double left = 1;
  double pitch = 12;
  for (const Picture::Row& row : rows) {
    if (!row.label.empty()) left = std::max(left, Label(row.label, max_label_letters).width + 9);
    for (const Picture::Cell& cell : at_most(row.cells, max_cells)) {
      if (cell.text.empty()) continue;
      pitch = std::max({pitch, row_pitch, Label(cell.text, max_cell_letters).width + 8 + cell_gap});
    }
  }

  std::string shapes;
  double width = left;
  double y = 1;
  for (const Picture::Row& row : rows) {
    const double middle = y + ((row_pitch - cell_gap) / 2);
    shapes += Label(row.label, max_label_letters).at(0, middle, "start");
    double x = left;
    for (const Picture::Cell& cell : at_most(row.cells, max_cells)) {
      shapes += box("cell " + (cell.group < 0 ? "hollow" : colour_of(cell.group)), x, y,
                    pitch - cell_gap, row_pitch - cell_gap, 3, Label(cell.text, max_cell_letters));
      x += pitch;
    }
    if (row.cells.size() > max_cells) {
      const Label rest(fmt::format("{} more", row.cells.size() - max_cells), max_label_letters);
      shapes += rest.at(x + cell_gap, middle, "start");
      x += rest.width + (2 * cell_gap);
    }
    width = std::max(width, x);
    y += row_pitch;
  }
  return {svg_of(width, y, grid.title, shapes), {more(grid.rows.size() - rows.size(), "rows")}};
}

}  // namespace sf::report::html
