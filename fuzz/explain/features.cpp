#include "fuzz/explain/features.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace sf::explain {
namespace {

using Form = Feature::Form;

/// The formulas grow with the cube of it.
constexpr size_t most_combined_dims = 6;
constexpr std::array<int64_t, 22> moduli = {2,  3,  4,  5,  6,  7,  8,   9,   10,  12,  14,
                                            16, 20, 24, 32, 48, 64, 100, 128, 256, 512, 1024};
constexpr std::array<int64_t, 7> moduli_of_formulas = {2, 3, 4, 8, 16, 32, 64};

std::vector<int64_t> column(const Evidence& evidence, size_t dim) {
  std::vector<int64_t> values;
  for (const auto* points : {&evidence.failing, &evidence.passing}) {
    for (const Point& point : *points) values.push_back(point[dim]);
  }
  return values;
}

/// Of dims that are always equal, such as a list and its named length, the shortest name stays.
bool has_better_name(const Evidence& evidence, const std::vector<std::vector<int64_t>>& columns,
                     size_t dim) {
  for (size_t other = 0; other < columns.size(); ++other) {
    const auto rank = [&](size_t one) { return std::pair(evidence.names[one].size(), one); };
    if (rank(other) < rank(dim) && columns[other] == columns[dim]) return true;
  }
  return false;
}

/// How far apart the failing and the passing cases lie along it.
double telling(const Evidence& evidence, size_t dim) {
  const auto mean = [&](const std::vector<Point>& points) {
    double sum = 0;
    for (const Point& point : points) sum += std::asinh(static_cast<double>(point[dim]));
    return sum / static_cast<double>(std::max<size_t>(points.size(), 1));
  };
  return std::abs(mean(evidence.failing) - mean(evidence.passing));
}

void add_pair(std::vector<Feature>& features, size_t a, size_t b,
              const std::vector<size_t>& divisors) {
  for (const Form form : {Form::difference, Form::product, Form::sum}) {
    features.push_back({form, {a, b}});
    for (const int64_t modulus : moduli_of_formulas) features.push_back({form, {a, b}, 1, modulus});
    for (const size_t divisor : divisors) {
      if (divisor != a && divisor != b) features.push_back({form, {a, b}, 1, 0, divisor});
    }
  }
  for (const auto& [left, right] : {std::pair{a, b}, {b, a}}) {
    if (std::ranges::count(divisors, right) > 0)
      features.push_back({Form::product, {left}, 1, 0, right});
    for (const int64_t factor : {2, 3, 4, 8})
      features.push_back({Form::difference, {left, right}, factor});
  }
}

void add_triple(std::vector<Feature>& features, size_t a, size_t b, size_t c) {
  features.insert(features.end(), {{Form::product, {a, b, c}},
                                   {Form::sum, {a, b, c}},
                                   {Form::difference, {a, b, c}},
                                   {Form::difference, {b, a, c}},
                                   {Form::difference, {c, a, b}}});
  for (const int64_t modulus : moduli_of_formulas)
    features.push_back({Form::product, {a, b, c}, 1, modulus});
}

}  // namespace

std::vector<Feature> features_for(const Evidence& evidence) {
  std::vector<std::vector<int64_t>> columns;
  columns.reserve(evidence.names.size());
  for (size_t dim = 0; dim < evidence.names.size(); ++dim) columns.push_back(column(evidence, dim));
  std::vector<Feature> features;
  std::vector<size_t> numbers;

  for (size_t dim = 0; dim < columns.size(); ++dim) {
    const auto [least, most] = std::ranges::minmax(columns[dim]);
    if (least == most || has_better_name(evidence, columns, dim)) continue;
    const bool is_flag = least == 0 && most == 1;
    features.push_back({is_flag ? Form::flag : Form::product, {dim}});
    if (is_flag) continue;
    numbers.push_back(dim);

    for (const int64_t modulus : moduli) {
      if (modulus <= most / 2) features.push_back({Form::product, {dim}, 1, modulus});
    }
  }
  std::ranges::stable_sort(numbers, std::greater(),
                           [&](size_t dim) { return telling(evidence, dim); });
  numbers.resize(std::min(numbers.size(), most_combined_dims));
  std::ranges::sort(numbers);
  // The rule's own language gives no value for a division by zero.
  std::vector<size_t> divisors = numbers;
  std::erase_if(divisors, [&](size_t dim) { return std::ranges::min(columns[dim]) <= 0; });
  for (size_t a = 0; a < numbers.size(); ++a) {
    for (size_t b = a + 1; b < numbers.size(); ++b) {
      add_pair(features, numbers[a], numbers[b], divisors);
      for (size_t c = b + 1; c < numbers.size(); ++c)
        add_triple(features, numbers[a], numbers[b], numbers[c]);
    }
  }
  if (numbers.size() > 3) features.push_back({Form::product, numbers});
  return features;
}

}  // namespace sf::explain
