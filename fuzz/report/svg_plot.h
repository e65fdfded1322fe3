// A line chart as inline SVG, and the ranges and ticks of its axes.
#pragma once

#include <string>
#include <vector>

#include "fuzz/report/digest.h"
#include "fuzz/report/svg.h"

namespace sf::report::html {

Drawing draw_plot(const Plot& plot);
/// For the legend. Empty if it cannot be drawn.
std::string last_value(const Plot::Series& series);

struct Axis {
  struct Tick {
    double value = 0;
    std::string name;
  };

  /// From 0 at `lo` to 1 at `hi`.
  double share(double value) const { return (value - lo) / (hi - lo); }

  double lo = 0;
  /// Always above `lo`.
  double hi = 1;
  std::vector<Tick> ticks;
};

/// Each of these covers `lo` to `hi`, which may be equal.
Axis value_axis(double lo, double hi);
Axis time_axis(double lo, double hi);
/// `names` are those of 0, 1, 2 and so on.
Axis named_axis(double lo, double hi, const std::vector<std::string>& names);

}  // namespace sf::report::html
