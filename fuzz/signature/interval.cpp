#include "fuzz/signature/interval.h"

#include <algorithm>
#include <limits>

namespace sf::signature {
namespace {

using Wide = __int128_t;

constexpr Interval anything{std::numeric_limits<int64_t>::min(),
                            std::numeric_limits<int64_t>::max()};

Interval hull(std::initializer_list<Wide> values) {
  const auto [lo, hi] = std::minmax(values);
  if (lo < anything.lo || hi > anything.hi) return anything;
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
  if (truth_of(b) != Truth::always) return anything;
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

}  // namespace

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

}  // namespace sf::signature
