#include "fuzz/engine/chance.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace sf::engine {
namespace {

constexpr int64_t longest_bound_reached = int64_t{1} << 20;
constexpr int64_t longest_list_reached = 512;

int log2_of(int64_t value) { return std::bit_width(static_cast<uint64_t>(value)) - 1; }

}  // namespace

Chance::Chance(uint64_t seed, int64_t index)
    : random_(combine(seed, index)), salt_(random_.bits()), index_(index) {
  // Most cases are tiny, because they are quick. A few are large enough to overflow a count.
  int64_t budget_bits = random_.between(5, 9);
  if (random_.percent(30)) budget_bits = random_.between(9, 12);
  if (random_.percent(3)) budget_bits = random_.between(13, 18);
  budget_bits = std::min(budget_bits, 3 + (index / 2));
  budget_ = int64_t{1} << budget_bits;
  wants_long_axes_ = budget_bits > 12;
  // Not at once: a fault that small cases show is shrunk sooner from one of them.
  may_reach_bounds_ = index >= 8;
  max_depth_ = static_cast<size_t>(std::min<int64_t>(5 + budget_bits, 14));
  constexpr std::array levels = {15, 35, 60, 90};
  percent_enabled_ = random_.one_of(levels);
}

int Chance::case_roll(std::string_view name, uint64_t aspect) const {
  return static_cast<int>(scale_bits(combine(salt_ + aspect, name), 0, 99));
}

int64_t Chance::reach_bounds() {
  reaches_bounds_ = may_reach_bounds_ && case_roll("bounds") < 14;
  if (!reaches_bounds_) return max_elements();
  // The larger the cases, the fewer of them.
  const int roll = case_roll("bounds", 1);
  return std::max(max_elements(), int64_t{1} << (roll < 75 ? 16 : 18 + (roll < 90 ? 0 : 2)));
}

void Chance::favour_long_list() {
  // The first cases are still small, since those shrink soonest.
  long_list_ = std::min<int64_t>(4 + (6 * std::min<int64_t>(index_, 8)), 32);
  budget_ = std::max(budget_, long_list_ << std::min(4 + (2 * index_), random_.between(6, 12)));
}

std::optional<int64_t> Chance::near_bound(const Range& range) {
  if (!reaches_bounds_ || range.hi == default_max_size || random_.percent(15)) return std::nullopt;
  if (random_.percent(25)) return range.hi;
  return random_.between(range.lo + ((range.hi - range.lo) / 3), range.hi);
}

int64_t Chance::log_uniform(int64_t lo, int64_t hi) {
  const int64_t power = int64_t{1} << random_.between(log2_of(lo), log2_of(hi));
  return random_.between(std::max(lo, power), std::min(hi, power + (power - 1)));
}

/// A size in lo..top, for lo of 1 or more.
int64_t Chance::up_to(int64_t lo, int64_t top) {
  const int64_t roll = random_.between(0, 99);
  if (roll < 50) return random_.between(lo, std::min(top, saturating_add(lo, 3)));
  if (roll < 82) {
    const int64_t power = int64_t{1} << random_.between(std::min(2, log2_of(top)), log2_of(top));
    // One past an edge is where tails begin, so it comes twice as often.
    return std::clamp(power + std::min<int64_t>(random_.between(-1, 2), 1), lo, top);
  }
  return roll < 96 ? log_uniform(lo, top) : top;
}

int64_t Chance::size(const Range& range) {
  if (range.hi == 0 || (range.lo == 0 && case_roll("empty") < 25 && random_.percent(25))) return 0;
  const int64_t lo = std::max<int64_t>(range.lo, 1);
  // The first few sizes are never denied to a small case, whatever its budget.
  const int64_t slack = volume_ > std::max<int64_t>(budget_, 256) ? 1 : 2;
  const int64_t top =
      std::min(range.hi, std::max((budget_ / volume_) + 1, saturating_add(lo, slack)));
  int64_t value = 0;
  if (!sizes_.empty() && random_.percent(20)) {
    value = sizes_.any(random_);
    if (random_.percent(15)) value = saturating_add(value, random_.between(-1, 1));
  } else if (wants_long_axes_ && random_.percent(50)) {
    value = random_.percent(50) ? top : log_uniform(std::max(lo, top / 16), top);
  }
  if (value < lo || value > top) value = up_to(lo, top);
  if (range.hi <= longest_bound_reached) value = std::max(near_bound(range).value_or(value), lo);
  sizes_.add(value);
  volume_ = saturating_multiply(volume_, value);
  return value;
}

int64_t Chance::length(const Range& range) {
  if (const int64_t most = std::exchange(long_list_, 0))
    return std::clamp(random_.between(most / 2, most), range.lo, range.hi);
  if (const auto length = range.hi <= longest_list_reached ? near_bound(range) : std::nullopt) {
    return *length;
  }
  // An element costs far more than an array's does, so lists grow with the budget's square root.
  const int64_t room = 2 * (int64_t{1} << (log2_of((budget_ / volume_) + 1) / 2));
  const int64_t most = std::min(range.hi - range.lo, std::max<int64_t>(room, 5));
  if (most == 0 || random_.percent(60)) {
    return range.lo + random_.between(0, std::min<int64_t>(most, 5));
  }
  return std::max(range.lo, up_to(1, range.lo + most));
}

int64_t Chance::rank(const Range& range) {
  const int64_t any = random_.between(range.lo, range.hi);
  return random_.percent(50) ? any : std::clamp(random_.between(1, 3), range.lo, range.hi);
}

int64_t Chance::integer(const Range& range) {
  int64_t value = 0;
  if (!integers_.empty() && random_.percent(25)) {
    value = integers_.any(random_);
    if (random_.percent(50)) value = saturating_add(value, random_.between(-2, 2));
    if (!range.holds(value)) value = random_.between(range.lo, range.hi);
  } else {
    value = to_integer(element(range));
  }
  integers_.add(value);
  return value;
}

double Chance::real(const Range& range) { return to_real(element(range)); }

Number Chance::element(const Range& range) {
  constexpr std::array patterns = {Pattern::small, Pattern::eighths, Pattern::uniform,
                                   Pattern::edges};
  const Pattern pattern = random_.one_of(patterns);
  return pattern_value(pattern, range, random_.bits());
}

// Swarm testing: a feature that is off for a whole case cannot mask the others.
bool Chance::feature(std::string_view name) {
  return case_roll(name) < percent_enabled_ && random_.percent(case_roll(name, 1) < 40 ? 95 : 50);
}

int64_t Chance::choice(std::string_view name, int64_t count) {
  if (case_roll(name) >= 60 + (percent_enabled_ / 2)) return 0;
  // A case prefers a subset of the labels, so that the elements of a list often agree.
  int64_t index = 0;
  for (int attempt = 0; attempt < 4; ++attempt) {
    index = random_.between(0, count - 1);
    if (case_roll(name, 2 + index) < 55) break;
  }
  return index;
}

int64_t Chance::reference(std::string_view name, int64_t count) {
  // A case leans one way throughout, which makes chains and stars as well as bushes.
  const int lean = case_roll(name);
  if (lean < 35 && random_.percent(lean < 10 ? 100 : 70)) return count - 1;
  if (lean >= 85 && random_.percent(lean >= 95 ? 100 : 60)) return 0;
  return random_.between(0, count - 1);
}

std::vector<int64_t> Chance::permutation(std::string_view name, int64_t count) {
  std::vector<int64_t> order(static_cast<size_t>(count));
  std::iota(order.begin(), order.end(), 0);
  if (count < 2 || !feature(name)) return order;
  while (std::ranges::is_sorted(order)) {
    for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[random_.below(i)]);
  }
  return order;
}

Fill Chance::fill(const Shape& shape, const Range& range) {
  using enum Pattern;
  constexpr std::array patterns = {zeros,   ones,    max,     ramp,    constant, small,   small,
                                   sparse,  eighths, eighths, eighths, runs,     uniform, uniform,
                                   uniform, uniform, edges,   edges,   tiny,     tiny};
  Fill fill{.shape = shape, .range = range, .pattern = random_.one_of(patterns)};
  fill.seed = random_.between(0, max_fill_seed);
  // Equal values whose sums round are what makes a variance negative.
  if (fill.pattern == constant && range.is_real && fill.seed % 2 == 1) fill.pattern = level;
  const int64_t count = element_count(shape);
  while (count > 0 && random_.percent(15)) {
    const std::array<int64_t, 3> positions = {0, count - 1, random_.between(0, count - 1)};
    fill.set.push_back({random_.one_of(positions), element(range)});
  }
  if (count == 0 || !fill.set.empty()) return refit(fill, shape, range);
  if (!uses_seed(fill.pattern)) fill.seed = 0;
  return fill;
}

}  // namespace sf::engine
