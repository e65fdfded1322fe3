// The evidence, and the numbers that a rule may compute from its dims.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "fuzz/engine/expression.h"

namespace sf::explain {

/// The value of each dim, by its position among the names.
using Point = std::vector<int64_t>;
using Names = std::vector<std::string>;

enum class Form : uint8_t {
  /// 0 or 1: a dim such as `contiguous`, or a condition of the code's own.
  flag,
  number,
  /// How many of some sizes are above 1.
  count,
  /// One formula less another, which is written as a comparison of the two.
  difference,
  remainder,
  /// A remainder that is compared only for equality.
  divisibility
};

/// A formula over dims.
class Feature {
 public:
  /// Throws engine::ExpressionError. `names` must have all that the texts use.
  Feature(Form form, int cost, std::string left, std::string right, const Names& names);

  bool is_remainder() const { return form == Form::remainder || form == Form::divisibility; }
  /// Nothing where it divides by zero or overflows.
  std::optional<int64_t> at(const Point& point) const;

  Form form;
  /// How unlikely it is to fit by chance. A plain dim costs 20.
  int cost;
  std::string left;
  /// Only for a difference.
  std::string right;
  /// Only for a flag.
  std::string negation;
  /// In the order in which they are written.
  std::vector<size_t> dims;

 private:
  engine::Expression formula_;
  mutable engine::Dims values_;
};

/// A condition in the language of `when`. Nothing if it is malformed, or is not about these dims.
std::optional<Feature> condition_of(const std::string& text, const Names& names);

struct Evidence {
  Names names;
  /// The minimal case comes first.
  std::vector<Point> failing;
  std::vector<Point> passing;
  /// Or do not end in time. That may hide the failure, so a rule need not leave them out.
  std::vector<Point> failing_otherwise;
  /// Those on which the code under test is known to branch.
  std::vector<Feature> conditions;
};

/// Whether it has only been 0 or 1.
bool is_flag(const Evidence& evidence, size_t dim);

/// The dims that vary. Of those that are always equal, such as a list and its named length, only
/// the one with the shortest name.
std::vector<size_t> distinct_dims(const Evidence& evidence);

/// The conditions, each distinct dim, and formulas of those that tell most about failing. All cost
/// less than `limit`.
std::vector<Feature> features_for(const Evidence& evidence, int limit);

}  // namespace sf::explain
