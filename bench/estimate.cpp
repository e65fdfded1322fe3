#include "bench/estimate.h"

#include <algorithm>
#include <cmath>

namespace sf::bench {

double median_of(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

Estimate estimate_of(std::vector<double> samples) {
  const double median = median_of(samples);
  for (double& sample : samples) sample = std::abs(sample - median);
  // For normal noise: a standard deviation is 1.483 median deviations, and a median's error is
  // 1.253 times a mean's.
  const double error = 1.483 * 1.253 * median_of(samples) / std::sqrt(samples.size());
  return {median, error / median};
}

Estimate operator/(const Estimate& a, const Estimate& b) {
  return {a.value / b.value, std::hypot(a.noise, b.noise)};
}

}  // namespace sf::bench
