// A measurement with its noise.
#pragma once

#include <vector>

namespace sf::bench {

struct Estimate {
  double value = 0;
  /// The relative standard error; 0 if it is not known.
  double noise = 0;
};

double median_of(std::vector<double> samples);

/// The median. Neither it nor its noise follows the odd run that another process held up.
Estimate estimate_of(std::vector<double> samples);

Estimate operator/(const Estimate& a, const Estimate& b);

}  // namespace sf::bench
