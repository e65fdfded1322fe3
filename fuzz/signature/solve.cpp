// Branch and prune: halve a variable's interval until the constraints are decided.
#include "fuzz/signature/solve.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "fuzz/signature/resolve.h"

namespace sf::signature {
namespace {

constexpr int steps_in_a_draw = 5'000;
constexpr int steps_in_a_parse = 100'000;

class Solver {
 public:
  Solver(const Signature& signature, std::span<const Formula> constraints, Box box, int steps)
      : signature_(signature), constraints_(constraints), box_(std::move(box)), steps_(steps) {}

  bool has_solution() { return search(); }

  std::optional<int64_t> extreme(size_t variable, bool greatest) {
    target_ = variable;
    greatest_ = greatest;
    return search() ? std::optional(extreme_) : std::nullopt;
  }

 private:
  bool is_open(size_t variable) const { return box_[variable].lo != box_[variable].hi; }

  bool search() {
    const Formula* undecided = nullptr;
    for (const Formula& constraint : constraints_) {
      const Truth truth = truth_of(constraint.expression, signature_, box_);
      if (truth == Truth::never) return false;
      if (truth == Truth::maybe && undecided == nullptr) undecided = &constraint;
    }
    if (undecided == nullptr || --steps_ < 0) {
      if (target_) extreme_ = greatest_ ? box_[*target_].hi : box_[*target_].lo;
      return true;
    }
    if (target_ && is_open(*target_)) return halve(*target_, greatest_);
    for (const std::string& name : undecided->expression.names()) {
      const size_t variable = signature_.variable(name).value_or(0);
      if (is_open(variable)) return halve(variable, false);
    }
    return false;
  }

  bool halve(size_t variable, bool upper_first) {
    const Interval whole = box_[variable];
    const int64_t middle = std::midpoint(whole.lo, whole.hi);
    const Interval lower{whole.lo, middle};
    const Interval upper{middle + 1, whole.hi};
    box_[variable] = upper_first ? upper : lower;
    bool found = search();
    if (!found) {
      box_[variable] = upper_first ? lower : upper;
      found = search();
    }
    box_[variable] = whole;
    return found;
  }

  const Signature& signature_;
  std::span<const Formula> constraints_;
  Box box_;
  int steps_;
  std::optional<size_t> target_;
  bool greatest_ = false;
  int64_t extreme_ = 0;
};

std::optional<Interval> extremes(const Signature& signature, const Box& box, size_t variable,
                                 int steps) {
  const auto lo = Solver(signature, signature.constraints, box, steps).extreme(variable, false);
  if (!lo) return std::nullopt;
  const auto hi = Solver(signature, signature.constraints, box, steps).extreme(variable, true);
  if (!hi || *hi < *lo) return std::nullopt;
  return Interval{*lo, *hi};
}

[[noreturn]] void reject(const Signature& signature, const Formula& constraint, bool alone) {
  std::string cause = "nothing satisfies " + constraint.expression.text();
  std::string_view joint = " with ";
  for (const Variable& variable : signature.variables) {
    if (!mentions(constraint, variable.name)) continue;
    cause +=
        fmt::format("{}{} in {}..{}", joint, variable.name, variable.range.lo, variable.range.hi);
    joint = ", ";
  }
  throw SignatureError(signature.text, constraint.place,
                       alone ? cause : cause + ", given the other bounds and conditions");
}

}  // namespace

Box box_of(const Signature& signature) {
  Box box;
  box.reserve(signature.variables.size());
  for (const Variable& variable : signature.variables) box.push_back(variable.range);
  return box;
}

bool can_be_met(const Signature& signature, const Box& box) {
  return Solver(signature, signature.constraints, box, steps_in_a_draw).has_solution();
}

std::optional<Interval> range_within(const Signature& signature, const Box& box, size_t variable) {
  if (!signature.variables[variable].is_constrained) return box[variable];
  return extremes(signature, box, variable, steps_in_a_draw);
}

void settle_constraints(Signature& signature) {
  Box box = box_of(signature);
  std::ranges::stable_sort(signature.constraints, {}, &Formula::place);
  const std::span<const Formula> all = signature.constraints;
  for (size_t last = 0; last < all.size(); ++last) {
    for (const size_t first : {last, size_t{0}}) {
      const auto some = all.subspan(first, last - first + 1);
      if (!Solver(signature, some, box, steps_in_a_parse).has_solution()) {
        reject(signature, all[last], first == last);
      }
    }
  }
  const auto is_mentioned = [&](const Variable& variable) {
    return std::ranges::any_of(signature.constraints,
                               [&](const Formula& one) { return mentions(one, variable.name); });
  };
  for (size_t index = 0; index < box.size(); ++index) {
    if (!is_mentioned(signature.variables[index])) continue;
    box[index] = extremes(signature, box, index, steps_in_a_parse).value_or(box[index]);
    signature.variables[index].range = box[index];
  }
  std::erase_if(signature.constraints, [&](const Formula& constraint) {
    return truth_of(constraint.expression, signature, box) == Truth::always;
  });
  for (Variable& variable : signature.variables) variable.is_constrained = is_mentioned(variable);
}

}  // namespace sf::signature
