// The formulas from which a rule is made.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <set>

#include "fuzz/explain/features.h"

namespace sf::explain {
namespace {

/// `a` to `d` stand for different dims, and `k` for each of the constants.
struct Template {
  Form form;
  int cost;
  std::string_view left;
  std::string_view right;
  /// Pairs of letters whose dims come in this order only, since the other gives the same formula.
  std::string_view ordered;
  std::vector<int64_t> constants = {0};
};

const std::vector<Template>& templates() {
  using enum Form;
  static const std::vector<int64_t> widths = {2, 3, 4, 8, 16, 32, 64, 128, 256};
  static const std::vector<Template> all = {
      // Comparisons.
      {difference, 22, "a", "b", "ab"},
      {difference, 34, "a", "k * b", "", {2, 3, 4, 8, 16, 32}},
      {difference, 34, "a", "b * c", "bc"},
      {difference, 34, "a", "b + c", "bc"},
      {difference, 44, "a * b", "c * d", "ab cd ac"},
      {difference, 44, "a + b", "c + d", "ab cd ac"},
      {difference, 38, "a", "b * b"},
      {difference, 42, "2 * a", "3 * b"},
      {difference, 40, "a // k", "b", "", {2, 4, 8}},
      {difference, 42, "a // b", "c"},
      {difference, 46, "a * b", "k * c", "ab", {2, 4}},
      // Counts of elements, of blocks, and of the axes that have a stride to speak of.
      {number, 30, "a * b", "", "ab"},
      {number, 34, "a + b", "", "ab"},
      {number, 35, "a * b * c", "", "ab bc"},
      {number, 40, "a * b * c * d", "", "ab bc cd"},
      {number, 41, "a + b + c", "", "ab bc"},
      {number, 42, "a * a * b"},
      {number, 38, "(a - 1) * b"},
      {number, 40, "(a + 1) * b"},
      {number, 48, "a * (b + c)", "", "bc"},
      {number, 35, "a // b"},
      {number, 40, "(a - 1) // b"},
      {count, 42, "(a > 1) + (b > 1) + (c > 1)", "", "ab bc"},
      {count, 44, "(a > 1) + (b > 1) + (c > 1) + (d > 1)", "", "ab bc cd"},
      // Tiles, groups and heads.
      {remainder, 28, "a % b"},
      {remainder, 36, "(a - 1) % k", "", "", {4, 8, 16, 32, 64, 128, 256}},
      {divisibility, 34, "k % a", "", "", {32, 64, 128, 256, 512, 1024, 4096, 1 << 16, 1 << 30}},
      {divisibility, 36, "(a * b) % k", "", "ab", widths},
      {divisibility, 38, "(a - b) % k", "", "ab", widths},
      {divisibility, 40, "(a + b) % k", "", "ab", widths},
      {divisibility, 41, "(a * b * c) % k", "", "ab bc", widths},
      {divisibility, 37, "(a - 1) % b"},
      {divisibility, 37, "(a + 1) % b"},
      {divisibility, 38, "a % (k * b)", "", "", {2, 3, 4, 8}},
      {divisibility, 43, "(2 * a) % b"},
      {divisibility, 38, "a % (b * c)", "", "bc"},
      {divisibility, 38, "(a // b) % k", "", "", {2, 4, 8, 16}},
      {divisibility, 44, "((a - 1) // b) % 2"},
      {divisibility, 42, "(a // b) % c"},
      {divisibility, 38, "(a * b) % c", "", "ab"},
      {divisibility, 42, "(a + b) % c", "", "ab"},
      {difference, 44, "a % b", "c"},
      {difference, 46, "2 * (a % b)", "b"},
      {difference, 50, "a % b + c", "b"},
      {difference, 44, "a // k", "b // k", "ab", widths},
      {difference, 48, "(a - 1) // k", "(b - 1) // k", "ab", widths},
      // `chunk` makes fewer than b chunks where this is 0 or less.
      {difference, 52, "a", "((a - 1) // b + 1) * (b - 1)"},
      // Windows, with their padding, dilation and stride.
      {divisibility, 38, "(a - b) % c", "", "ab"},
      {divisibility, 52, "(a + 2 * b - c) % d"},
      {difference, 40, "a + 2 * b", "c"},
      {difference, 40, "a", "b * (c - 1)"},
      {difference, 52, "a", "b * (c - 1) + d"},
      {difference, 54, "a + 2 * b", "c * (d - 1)"}};
  return all;
}

bool is_placeholder(char letter) { return letter >= 'a' && letter <= 'd'; }

size_t arity_of(const Template& shape) {
  size_t arity = 0;
  for (const std::string_view text : {shape.left, shape.right}) {
    for (const char letter : text) {
      if (is_placeholder(letter)) arity = std::max<size_t>(arity, letter - 'a' + 1);
    }
  }
  return arity;
}

/// Every way to go on from `chosen` with some of `dims`.
void instantiate(const Template& shape, const std::vector<size_t>& dims, std::vector<size_t> chosen,
                 const Names& names, std::vector<Feature>& features) {
  if (chosen.size() < arity_of(shape)) {
    for (const size_t dim : dims) {
      if (std::ranges::count(chosen, dim) > 0) continue;
      chosen.push_back(dim);
      instantiate(shape, dims, chosen, names, features);
      chosen.pop_back();
    }
    return;
  }
  for (size_t pair = 0; pair < shape.ordered.size(); pair += 3) {
    if (chosen[shape.ordered[pair] - 'a'] > chosen[shape.ordered[pair + 1] - 'a']) return;
  }
  for (const int64_t constant : shape.constants) {
    const auto filled = [&](std::string_view text) {
      std::string result;
      for (const char letter : text) {
        if (is_placeholder(letter)) {
          result += names[chosen[letter - 'a']];
        } else {
          result += letter == 'k' ? std::to_string(constant) : std::string(1, letter);
        }
      }
      return result;
    };
    features.emplace_back(shape.form, shape.cost, filled(shape.left), filled(shape.right), names);
  }
}

/// The usual ones, and the period that the failing values of this dim show.
std::set<int64_t> moduli_of(const Evidence& evidence, size_t dim) {
  std::set<int64_t> moduli = {2,  3,  4,  5,  6,  7,  8,   9,   10,  12,  14,   16,
                              20, 24, 32, 48, 64, 96, 100, 128, 256, 512, 1024, 2048};
  for (const auto* points : {&evidence.failing, &evidence.passing}) {
    int64_t period = 0;
    for (const Point& point : *points) {
      const int64_t step =
          engine::saturating_add(point[dim], engine::saturating_multiply(points->front()[dim], -1));
      if (step != INT64_MIN) period = std::gcd(period, step);
    }
    if (period > 1) moduli.insert(period);
  }
  return moduli;
}

/// How far apart the failing and the passing cases lie along it.
double separation(const Evidence& evidence, size_t dim) {
  const auto mean = [&](const std::vector<Point>& points) {
    double sum = 0;
    for (const Point& point : points) sum += std::asinh(static_cast<double>(point[dim]));
    return sum / static_cast<double>(std::max<size_t>(points.size(), 1));
  };
  return std::abs(mean(evidence.failing) - mean(evidence.passing));
}

int64_t greatest_of(const Evidence& evidence, size_t dim) {
  int64_t greatest = 0;
  for (const auto* points : {&evidence.failing, &evidence.passing}) {
    for (const Point& point : *points) greatest = std::max(greatest, point[dim]);
  }
  return greatest;
}

}  // namespace

std::vector<Feature> features_for(const Evidence& evidence, int limit) {
  const Names& names = evidence.names;
  std::vector<Feature> features = evidence.conditions;
  const std::vector<size_t> distinct = distinct_dims(evidence);
  // A guard calls a list's length by the list. If the user named it, a formula of that name wins.
  for (Feature& condition : features) {
    const auto is_distinct = [&](size_t dim) { return std::ranges::count(distinct, dim) > 0; };
    if (!std::ranges::all_of(condition.dims, is_distinct)) condition.cost *= 2;
  }
  std::vector<size_t> numbers;
  for (const size_t dim : distinct) {
    if (is_flag(evidence, dim)) {
      features.emplace_back(Form::flag, 14, names[dim], "", names);
      continue;
    }
    features.emplace_back(Form::number, 20, names[dim], "", names);
    numbers.push_back(dim);
    for (const int64_t modulus : moduli_of(evidence, dim)) {
      const int cost = std::has_single_bit(static_cast<uint64_t>(modulus)) ? 26 : 29;
      if (modulus <= greatest_of(evidence, dim) / 2)
        features.emplace_back(Form::remainder, cost, fmt::format("{} % {}", names[dim], modulus),
                              "", names);
    }
  }
  std::ranges::stable_sort(numbers, std::greater(),
                           [&](size_t dim) { return separation(evidence, dim); });
  for (const Template& shape : templates()) {
    // The formulas grow with the third or the fourth power of it.
    const size_t most_dims = arity_of(shape) < 3 ? 8 : 6;
    std::vector<size_t> dims = numbers;
    dims.resize(std::min(dims.size(), most_dims));
    std::ranges::sort(dims);
    if (shape.cost < limit) instantiate(shape, dims, {}, names, features);
  }
  return features;
}

}  // namespace sf::explain
