// Branch and prune: halve a variable's interval until the constraints are decided.
#include "fuzz/signature/solve.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "fuzz/signature/resolve.h"

namespace sf::signature {
namespace {

enum class Truth : uint8_t { never, maybe, always };
using Wide = __int128_t;

Interval hull(std::initializer_list<Wide> values) {
  const auto [lo, hi] = std::minmax(values);
  if (lo < all_integers.lo || hi > all_integers.hi) return all_integers;
  return {static_cast<int64_t>(lo), static_cast<int64_t>(hi)};
}

Truth truth_of(Interval value) {
  if (value.lo > 0 || value.hi < 0) return Truth::always;
  return value.lo == value.hi ? Truth::never : Truth::maybe;
}

Interval verdict(bool always, bool never) { return {always ? 1 : 0, never ? 0 : 1}; }

Wide floor_divide(Wide a, Wide b) { return (a / b) - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

Interval arithmetic(std::string_view op, Interval a, Interval b) {
  const Wide lo = a.lo;
  const Wide hi = a.hi;
  if (op == "+") return hull({lo + b.lo, hi + b.hi});
  if (op == "-") return hull({lo - b.hi, hi - b.lo});
  if (op == "*") return hull({lo * b.lo, lo * b.hi, hi * b.lo, hi * b.hi});
  if (truth_of(b) != Truth::always) return all_integers;
  const Interval quotient = hull({floor_divide(lo, b.lo), floor_divide(lo, b.hi),
                                  floor_divide(hi, b.lo), floor_divide(hi, b.hi)});
  if (op == "//") return quotient;
  if (quotient.lo == quotient.hi) return arithmetic("-", a, arithmetic("*", quotient, b));
  return b.lo > 0 ? Interval{0, b.hi - 1} : Interval{b.lo + 1, 0};
}

std::optional<Interval> comparison(std::string_view op, Interval a, Interval b) {
  if (op == "<") return verdict(a.hi < b.lo, a.lo >= b.hi);
  if (op == "<=") return verdict(a.hi <= b.lo, a.lo > b.hi);
  if (op == ">") return comparison("<", b, a);
  if (op == ">=") return comparison("<=", b, a);
  const bool same = a.lo == b.hi && a.hi == b.lo;
  const bool apart = a.hi < b.lo || b.hi < a.lo;
  if (op == "==") return verdict(same, apart);
  if (op == "!=") return verdict(apart, same);
  return std::nullopt;
}

/// As in Python, the result is one of the operands.
Interval logic(std::string_view op, Interval a, Interval b) {
  const Truth truth = truth_of(a);
  if (truth != Truth::maybe) return (truth == Truth::always) == (op == "and") ? b : a;
  if (op == "and") return hull({0, b.lo, b.hi});
  return hull({a.lo == 0 ? 1 : a.lo, a.hi, b.lo, b.hi});
}

Interval value_of(const Expression::Term& term, const Signature& signature, const Box& box) {
  if (term.operands.empty()) {
    const auto index = term.name.empty() ? std::nullopt : signature.variable(term.name);
    return index ? box[*index] : Interval{term.number, term.number};
  }
  Interval left = value_of(term.operands[0], signature, box);
  if (term.operands.size() == 1) {
    if (term.operators[0] != "not") return arithmetic(term.operators[0], {0, 0}, left);
    return verdict(truth_of(left) == Truth::never, truth_of(left) == Truth::always);
  }
  std::optional<Interval> chain;
  for (size_t i = 1; i < term.operands.size(); ++i) {
    const std::string_view op = term.operators[i - 1];
    const Interval right = value_of(term.operands[i], signature, box);
    if (op == "and" || op == "or") {
      left = logic(op, left, right);
    } else if (const auto link = comparison(op, left, right)) {
      chain = chain ? logic("and", *chain, *link) : *link;
      left = right;
    } else {
      left = arithmetic(op, left, right);
    }
  }
  return chain.value_or(left);
}

/// What a condition can be while its names are known only within bounds. Exact once each has one
/// value.
Truth truth_of(const Expression& condition, const Signature& signature, const Box& box) {
  const Truth truth = truth_of(value_of(condition.root(), signature, box));
  if (truth != Truth::maybe) return truth;
  engine::Dims dims;
  for (const std::string& name : condition.names()) {
    const Interval range = box[signature.variable(name).value_or(0)];
    if (range.lo != range.hi) return Truth::maybe;
    dims.emplace_back(name, range.lo);
  }
  return condition.holds(dims) ? Truth::always : Truth::never;
}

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
