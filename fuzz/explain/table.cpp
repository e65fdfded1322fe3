#include "fuzz/explain/table.h"

#include <algorithm>
#include <map>

namespace sf::explain {
namespace {

/// The values that passing cases have most often and no failing case has, within the bounds.
std::vector<int64_t> holes(const Table::Column& column, std::vector<int64_t> values) {
  constexpr size_t most_holes = 3;
  std::ranges::sort(values);
  const bool is_plain =
      column.feature->dims.size() == 1 && column.feature->form != Form::divisibility;
  if (!is_plain)
    return std::ranges::binary_search(values, 0) ? std::vector<int64_t>{} : std::vector<int64_t>{0};
  std::map<int64_t, int64_t> counts;
  for (const int64_t value : column.passing) {
    const bool is_within = value > values.front() && value < values.back();
    if ((is_within || column.feature->is_remainder()) && !std::ranges::binary_search(values, value))
      ++counts[value];
  }
  std::vector<int64_t> found;
  found.reserve(counts.size());
  for (const auto& [value, count] : counts) found.push_back(value);
  std::ranges::stable_sort(found, std::greater(), [&](int64_t value) { return counts[value]; });
  found.resize(std::min(found.size(), most_holes));
  return found;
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

Table::Table(const Evidence& evidence, int limit) : evidence_(evidence) {
  for (Feature& feature : features_for(evidence, limit)) {
    const auto fill = [&](const std::vector<Point>& points, std::vector<int64_t>& values) {
      return std::ranges::all_of(points, [&](const Point& point) {
        const std::optional<int64_t> value = feature.at(point);
        values.push_back(value.value_or(0));
        return value.has_value();
      });
    };
    Column column;
    if (!fill(evidence.failing, column.failing) || !fill(evidence.passing, column.passing))
      continue;
    column.feature = std::make_shared<Feature>(std::move(feature));
    columns_.push_back(std::move(column));
  }
}

std::vector<Atom> Table::atoms_for(const Column& column, const std::vector<size_t>& failing) {
  const std::shared_ptr<const Feature>& feature = column.feature;
  std::vector<int64_t> values = column.values_of(failing);
  const auto [least, most] = std::ranges::minmax(values);
  std::vector<Atom> atoms;
  if (least == most) atoms.push_back({feature, Relation::equal, least});
  if (feature->form == Form::flag) return atoms;
  for (const int64_t hole : holes(column, std::move(values)))
    atoms.push_back({feature, Relation::unequal, hole});
  if (feature->form == Form::divisibility) return atoms;
  atoms.insert(atoms.end(),
               {{feature, Relation::at_least, least}, {feature, Relation::at_most, most}});
  if (feature->form != Form::difference) return atoms;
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
