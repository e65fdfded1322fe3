#include "fuzz/explain/table.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace sf::explain {
namespace {

/// The values that passing cases have most often and no failing case has, within the bounds.
std::vector<int64_t> holes(const Table::Column& column, std::vector<int64_t> values) {
  constexpr size_t most_holes = 3;
  std::ranges::sort(values);
  const bool is_plain = column.feature.dims.size() == 1 && !column.feature.divisor;
  if (!is_plain)
    return std::ranges::binary_search(values, 0) ? std::vector<int64_t>{} : std::vector<int64_t>{0};
  std::map<int64_t, int64_t> counts;
  for (const int64_t value : column.passing) {
    const bool is_within = value > values.front() && value < values.back();
    if ((is_within || column.feature.modulus != 0) && !std::ranges::binary_search(values, value))
      ++counts[value];
  }
  std::vector<int64_t> found;
  found.reserve(counts.size());
  for (const auto& [value, count] : counts) found.push_back(value);
  std::ranges::stable_sort(found, std::greater(), [&](int64_t value) { return counts[value]; });
  found.resize(std::min(found.size(), most_holes));
  return found;
}

/// The formulas grow with the cube of it.
constexpr size_t most_combined_dims = 6;
constexpr std::array<int64_t, 22> moduli = {2,  3,  4,  5,  6,  7,  8,   9,   10,  12,  14,
                                            16, 20, 24, 32, 48, 64, 100, 128, 256, 512, 1024};
constexpr std::array<int64_t, 7> moduli_of_formulas = {2, 3, 4, 8, 16, 32, 64};

std::vector<int64_t> values_of_dim(const Evidence& evidence, size_t dim) {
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
double separation(const Evidence& evidence, size_t dim) {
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

/// Each dim that varies, and small formulas of those that tell most about failing.
std::vector<Feature> features_for(const Evidence& evidence) {
  std::vector<std::vector<int64_t>> columns;
  columns.reserve(evidence.names.size());
  for (size_t dim = 0; dim < evidence.names.size(); ++dim)
    columns.push_back(values_of_dim(evidence, dim));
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
                           [&](size_t dim) { return separation(evidence, dim); });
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

}  // namespace

size_t Set::count_with(const Set& other) const {
  size_t count = 0;
  for (size_t word = 0; word < words_.size(); ++word)
    count += std::popcount(words_[word] & other.words_[word]);
  return count;
}

bool Set::meets(const Set& other) const {
  for (size_t word = 0; word < words_.size(); ++word) {
    if ((words_[word] & other.words_[word]) != 0) return true;
  }
  return false;
}

Set Set::operator&(Set other) const {
  for (size_t word = 0; word < words_.size(); ++word) other.words_[word] &= words_[word];
  return other;
}

Set Set::without(Set other) const {
  for (size_t word = 0; word < words_.size(); ++word)
    other.words_[word] = words_[word] & ~other.words_[word];
  return other;
}

std::vector<size_t> Set::members() const {
  std::vector<size_t> all;
  for (size_t word = 0; word < words_.size(); ++word) {
    for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1)
      all.push_back((word * 64) + std::countr_zero(bits));
  }
  return all;
}

Table::Table(const Evidence& evidence) : evidence_(evidence) {
  for (const Feature& feature : features_for(evidence)) {
    Column& column = columns_.emplace_back(Column{.feature = feature});
    for (const Point& point : evidence.failing) column.failing.push_back(feature.at(point));
    for (const Point& point : evidence.passing) column.passing.push_back(feature.at(point));
  }
}

std::vector<Atom> Table::atoms_for(const Column& column, const std::vector<size_t>& failing) {
  const Feature& feature = column.feature;
  std::vector<int64_t> values = column.values_of(failing);
  const auto [least, most] = std::ranges::minmax(values);
  std::vector<Atom> atoms;
  if (least == most) atoms.push_back({feature, Relation::equal, least});
  if (feature.form == Form::flag) return atoms;
  for (const int64_t hole : holes(column, std::move(values)))
    atoms.push_back({feature, Relation::unequal, hole});
  if (feature.is_remainder() && feature.dims.size() > 1) return atoms;
  atoms.insert(atoms.end(),
               {{feature, Relation::at_least, least}, {feature, Relation::at_most, most}});
  if (feature.form != Form::difference) return atoms;
  // Other atoms may keep the two further apart than the fault asks.
  for (const int64_t gap : {0, 1}) {
    if (least > gap) atoms.push_back({feature, Relation::at_least, gap});
    if (most < -gap) atoms.push_back({feature, Relation::at_most, -gap});
  }
  return atoms;
}

Set where(const Atom& atom, const std::vector<int64_t>& values) {
  Set set(values.size());
  for (size_t index = 0; index < values.size(); ++index) {
    if (atom.holds_for(values[index])) set.add(index);
  }
  return set;
}

Set where(const Clause& clause, const std::vector<Point>& points) {
  Set set(points.size());
  for (size_t index = 0; index < points.size(); ++index) {
    if (holds(clause, points[index])) set.add(index);
  }
  return set;
}

}  // namespace sf::explain
