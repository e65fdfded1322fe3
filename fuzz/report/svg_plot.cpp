#include "fuzz/report/svg_plot.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace sf::report::html {
namespace {

constexpr double plot_width = 360;
constexpr double plot_height = 180;
constexpr double plot_left = 50;
constexpr double plot_right = plot_width - 8;
constexpr double plot_top = 10;
constexpr double plot_bottom = plot_height - 26;
/// With more points than this, dots would hide the line.
constexpr size_t max_dots = 16;

/// Not NaN, nor so large that a range would overflow.
bool is_drawn(const Plot::Point& point) {
  return std::abs(point.x) < 1e100 && std::abs(point.y) < 1e100;
}

/// "0.25", "1200", "35k"
std::string short_number(double value) {
  const double size = std::abs(value);
  if (size >= 1e6 && size < 1e9) return fmt::format("{:.4g}M", value / 1e6);
  if (size >= 1e4 && size < 1e6) return fmt::format("{:.4g}k", value / 1e3);
  return fmt::format("{:.4g}", size == 0 ? 0 : value);
}

/// 1, 2 or 5 times a power of ten.
double round_step(double span) {
  constexpr double most_steps = 5;
  const double least = span / most_steps;
  const double power = std::pow(10.0, std::floor(std::log10(least)));
  for (const double factor : {1.0, 2.0, 5.0}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

struct Frame {
  double x_of(double value) const {
    return plot_left + (x.share(value) * (plot_right - plot_left));
  }
  double y_of(double value) const {
    return plot_bottom - (y.share(value) * (plot_bottom - plot_top));
  }

  Axis x;
  Axis y;
};

Frame frame_of(const Plot& plot, const std::vector<Plot::Point>& points) {
  const auto [first, last] = std::ranges::minmax(points, {}, &Plot::Point::x);
  const auto [lowest, highest] = std::ranges::minmax(points, {}, &Plot::Point::y);
  if (plot.x_names.empty()) {
    return {time_axis(first.x, last.x), value_axis(std::min(lowest.y, 0.0), highest.y)};
  }
  return {named_axis(first.x, last.x, plot.x_names), value_axis(lowest.y, highest.y)};
}

std::string axis_shapes(const Frame& frame) {
  std::string shapes;
  for (const Axis::Tick& tick : frame.y.ticks) {
    const double y = frame.y_of(tick.value);
    shapes += fmt::format(R"(<path class="rule" d="M{} {:.1f}H{}"/>)", plot_left, y, plot_right);
    shapes += Label(tick.name, 6).at(plot_left - 6, y, "end");
  }
  for (const Axis::Tick& tick : frame.x.ticks) {
    const double x = frame.x_of(tick.value);
    const Label label(tick.name, 12);
    shapes += fmt::format(R"(<path class="rule" d="M{:.1f} {}v5"/>)", x, plot_bottom);
    shapes += label.at(std::min(x, plot_width - (label.width / 2)), plot_bottom + 15, "middle");
  }
  return shapes;
}

/// A point that cannot be drawn leaves a gap in the line.
std::string series_shapes(const std::vector<Plot::Point>& points, const Frame& frame) {
  std::string line;
  std::string dots;
  for (size_t index = 0; index < points.size(); ++index) {
    if (!is_drawn(points[index])) continue;
    const double x = frame.x_of(points[index].x);
    const double y = frame.y_of(points[index].y);
    const bool starts = index == 0 || !is_drawn(points[index - 1]);
    const bool ends = index + 1 == points.size() || !is_drawn(points[index + 1]);
    line += fmt::format("{}{:.1f} {:.1f}", starts ? 'M' : 'L', x, y);
    if (ends || points.size() <= max_dots) {
      dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"/>)", x, y);
    }
  }
  return fmt::format(R"(<path d="{}"/>{})", line, dots);
}

}  // namespace

Axis value_axis(double lo, double hi) {
  // A range of at least a fifth of the values keeps noise from looking like a change.
  const double size = std::max(std::abs(lo), std::abs(hi));
  if (size < 1e-100) {
    lo = 0;
    hi = 1;
  }
  const double missing = std::max(0.0, (size / 5) - (hi - lo));
  lo -= missing / 2;
  hi += missing / 2;
  const double step = round_step(hi - lo);
  const auto first = static_cast<int64_t>(std::floor(lo / step));
  const auto last = static_cast<int64_t>(std::ceil(hi / step));
  Axis axis{.lo = step * static_cast<double>(first), .hi = step * static_cast<double>(last)};
  for (int64_t index = first; index <= last; ++index) {
    const double value = step * static_cast<double>(index);
    axis.ticks.push_back({value, short_number(value)});
  }
  return axis;
}

Axis time_axis(double lo, double hi) {
  const bool in_hours = hi >= 3 * 3600;
  const bool in_minutes = !in_hours && hi >= 3 * 60;
  const double unit = in_hours ? 3600 : (in_minutes ? 60 : 1);
  Axis axis = value_axis(std::min(lo, 0.0) / unit, hi / unit);
  axis.lo *= unit;
  axis.hi *= unit;
  for (Axis::Tick& tick : axis.ticks) {
    tick.value *= unit;
    if (tick.value != 0) tick.name += in_hours ? " h" : (in_minutes ? " min" : " s");
  }
  return axis;
}

Axis named_axis(double lo, double hi, const std::vector<std::string>& names) {
  const int64_t last = std::ssize(names) - 1;
  Axis axis{.lo = std::min(lo, 0.0), .hi = std::max(hi, static_cast<double>(last))};
  if (axis.hi - axis.lo < 1) axis = {.lo = axis.lo - 1, .hi = axis.hi + 1};
  // Three dates fit. Of four nights none is in the middle, and its date would touch the first.
  std::vector<int64_t> named = {0};
  if (last == 2 || last > 3) named.push_back(last / 2);
  if (last > 0) named.push_back(last);
  for (const int64_t index : named) {
    axis.ticks.push_back({static_cast<double>(index), names[index]});
  }
  return axis;
}

std::string last_value(const Plot::Series& series) {
  const bool has_value = !series.points.empty() && is_drawn(series.points.back());
  return has_value ? short_number(series.points.back().y) : "";
}

Drawing draw_plot(const Plot& plot) {
  std::vector<Plot::Point> points;
  for (const Plot::Series& series : plot.series) {
    std::ranges::copy_if(series.points, std::back_inserter(points), is_drawn);
  }
  if (points.empty()) return {.left_out = {"No measurements."}};
  const Frame frame = frame_of(plot, points);
  std::string shapes = axis_shapes(frame);
  for (int64_t index = 0; index < std::ssize(plot.series); ++index) {
    shapes += fmt::format(R"(<g class="series {}">{}</g>)", colour_of(index),
                          series_shapes(plot.series[index].points, frame));
  }
  return {svg_of(plot_width, plot_height, plot.title, shapes)};
}

}  // namespace sf::report::html
