#include "fuzz/search/very_large_climb.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace sf::runner {

Rung least_cost(const std::vector<Rung>& smaller, int limit) {
  if (smaller.size() < 2) return {.limit = limit};
  const Rung& last = smaller.back();
  const Rung& before = smaller[smaller.size() - 2];
  // 2 where the ladder is one side of a square, and 0 while it is dwarfed by other arrays.
  const double power =
      std::round(std::log2(static_cast<double>(last.volume) / static_cast<double>(before.volume)) /
                 (last.limit - before.limit));
  const double growth = std::exp2(std::max(power, 0.0) * (limit - last.limit));
  // What any call takes, such as compiling, does not grow. Nor does the noise of a busy machine.
  const Seconds time = last.time - std::ranges::min(smaller, {}, &Rung::time).time - Seconds(0.1);
  const int64_t memory = last.memory - before.memory - (int64_t{16} << 20);
  return {.limit = limit,
          .time = std::max(time, Seconds(0)) * growth,
          .memory = engine::to_integer(static_cast<double>(std::max<int64_t>(memory, 0)) * growth)};
}

std::vector<std::string> summary_of(const std::vector<Climb>& climbs) {
  struct Line {
    std::string names;
    std::string outcome;
  };
  std::vector<Line> lines;
  for (auto next = climbs.begin(); next != climbs.end();) {
    const std::string& name = next->ladder.name;
    const auto end =
        std::find_if(next, climbs.end(), [&](const Climb& one) { return one.ladder.name != name; });
    // A limit counts as passed only if it was in each style.
    const Climb& lowest = *std::ranges::min_element(next, end, {}, &Climb::passed);
    next = end;
    std::string outcome = lowest.rungs.empty() ? "" : fmt::format("passed 2^{}", lowest.passed());
    if (!lowest.idle_checks.empty())
      outcome += fmt::format(", where {} compared nothing", lowest.idle_checks);
    if (!lowest.end.empty()) outcome += (outcome.empty() ? "" : "; ") + lowest.end;
    if (const auto same = std::ranges::find(lines, outcome, &Line::outcome); same != lines.end()) {
      same->names += ", " + name;
    } else {
      lines.push_back({name, outcome});
    }
  }
  std::vector<std::string> texts;
  texts.reserve(lines.size());
  for (const Line& line : lines) texts.push_back(line.names + ": " + line.outcome);
  return texts;
}

}  // namespace sf::runner
