// Pictures as inline SVG. Their titles and legends are in page.html, where they can wrap.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <shapefuzz/picture.h>

namespace sf::report::html {

struct Drawing {
  /// Empty if there is nothing to draw.
  std::string svg;
  /// Such as "34 more rows". Some may be empty.
  std::vector<std::string> left_out;
};

Drawing draw_grid(const Picture::Grid& grid);
Drawing draw_graph(const Picture& picture);

/// Printable, and safe in an element or a quoted attribute. No text reaches the page another way.
std::string escaped(std::string_view text);

/// Text in a drawing, where it cannot wrap.
struct Label {
  /// Cut to `max_letters`.
  Label(std::string_view text, int64_t max_letters);

  /// `anchor` is "start", "middle" or "end". `y` is the middle of the line.
  std::string at(double x, double y, std::string_view anchor) const;

  /// If the text was cut, it has the whole as a tooltip.
  std::string markup;
  /// In pixels.
  double width = 0;
};

/// A rounded rectangle from (x, y), with the label in its middle.
std::string box(std::string_view classes, double x, double y, double width, double height,
                int radius, const Label& label);

/// An `<svg>` that shrinks a little where there is no room, and beyond that scrolls.
std::string svg_of(double width, double height, std::string_view name, std::string_view shapes);

/// The class of the style sheet that colours a group or a series.
inline std::string colour_of(int64_t index) { return "c" + std::to_string(index % 8); }

/// "34 more rows", or nothing for none.
inline std::string more(size_t count, const std::string& things) {
  return count == 0 ? "" : std::to_string(count) + " more " + things;
}

template <class Item>
std::span<const Item> at_most(const std::vector<Item>& items, size_t count) {
  return std::span(items).first(std::min(items.size(), count));
}

}  // namespace sf::report::html
