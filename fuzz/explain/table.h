// The evidence as columns, in which an atom is the set of the cases for which it holds.
#pragma once

#include <bit>
#include <ranges>

#include "fuzz/explain/rule.h"

namespace sf::explain {

/// Of cases, by their position.
class Set {
 public:
  explicit Set(size_t size, bool is_full = false) : words_((size + 63) / 64) {
    for (size_t member = 0; is_full && member < size; ++member) add(member);
  }

  void add(size_t member) { words_[member / 64] |= uint64_t{1} << (member % 64); }
  bool has(size_t member) const { return ((words_[member / 64] >> (member % 64)) & 1U) != 0; }
  size_t count() const { return count_with(*this); }
  /// The size of the intersection.
  size_t count_with(const Set& other) const;
  bool meets(const Set& other) const;
  Set operator&(Set other) const;
  Set without(Set other) const;
  std::vector<size_t> members() const;

  auto operator<=>(const Set&) const = default;

 private:
  std::vector<uint64_t> words_;
};

class Table {
 public:
  struct Column {
    std::shared_ptr<const Feature> feature;
    std::vector<int64_t> failing;
    std::vector<int64_t> passing;

    std::vector<int64_t> values_of(const std::vector<size_t>& failing_cases) const {
      const auto values =
          std::views::transform(failing_cases, [&](size_t i) { return failing[i]; });
      return {values.begin(), values.end()};
    }
  };

  /// With the features that cost less than `limit`, and have a value for every case.
  Table(const Evidence& evidence, int limit);

  const Evidence& evidence() const { return evidence_; }
  const std::vector<Column>& columns() const { return columns_; }

  /// The atoms of a column that hold for all of these failing cases, each as tight as it can be.
  static std::vector<Atom> atoms_for(const Column& column, const std::vector<size_t>& failing);

 private:
  const Evidence& evidence_;
  std::vector<Column> columns_;
};

Set where(const Atom& atom, const std::vector<int64_t>& values);
Set where(const Clause& clause, const std::vector<Point>& points);

}  // namespace sf::explain
