// Compares a case's output with that of a call on changed arguments, whose axes may be read in
// several ways.
#pragma once

#include <algorithm>

#include "fuzz/checks/subject.h"

namespace sf::checks {

/// Measuring a wrong reading of an output would cost many calls, so each gets a glance first.
enum class Effort : uint8_t { glance, measure };

/// An output's axes have no names, so a check passes if one way to read them fits. Otherwise
/// this gives the difference under the first of `readings`, which is the likeliest.
template <class Reading, class Difference>
std::optional<std::string> unless_one_fits(const std::vector<Reading>& readings,
                                           const Difference& difference) {
  const auto fits = [&](const Reading& reading) { return !difference(reading, Effort::glance); };
  if (readings.size() > 1 && std::ranges::any_of(readings, fits)) return std::nullopt;
  std::optional<std::string> first;
  for (const Reading& reading : readings) {
    const std::optional<std::string> wrong = difference(reading, Effort::measure);
    if (!wrong) return std::nullopt;
    if (!first) first = wrong;
  }
  return first;
}

template <class Reading, class Difference>
void expect_one_fits(std::string_view label, const std::vector<Reading>& readings,
                     const Difference& difference) {
  if (const auto wrong = unless_one_fits(readings, difference)) fail(label, *wrong);
}

/// What a check makes of an output before it compares it.
using View = std::function<Array(const Array&)>;

/// An output of a call on changed arguments.
struct Variant {
  std::function<Arguments(const Arguments&)> change;
  size_t output = 0;
  Array result;
  View view = std::identity();
};

/// Between the `view` of the subject's `output` and that of the variant.
std::optional<std::string> difference(Subject& subject, size_t output, const View& view,
                                      const Variant& variant, Effort effort);

/// As many as the subject's. Otherwise, or if the call raises, it fails the check `label`.
Outputs outputs_for(Subject& subject, const Arguments& arguments, std::string_view label,
                    std::string_view when);

}  // namespace sf::checks
